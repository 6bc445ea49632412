package workspace

import (
	"cmp"
	"context"
	"path"
	"strings"
)

// A rename is a file's name in the revision, and its name now.
type rename struct{ was, is string }

// readStaged asks git what the index has changed since the commit. It does not
// ask about the working tree, which would run the repository's filters.
func (r *Revision) readStaged(ctx context.Context, commit string) (renames []rename, err error) {
	output, err := git(ctx, r.disk.Root, "diff-index", "--cached", "--find-renames", "--ignore-submodules=none", "--name-status", "-z", commit)
	r.staged = map[string]bool{}
	for fields := strings.Split(output, "\x00"); len(fields) > 2; fields = fields[2:] {
		r.staged[fields[1]] = true
		if strings.HasPrefix(fields[0], "R") {
			renames = append(renames, rename{fields[1], fields[2]})
			r.staged[fields[2]] = true
			fields = fields[1:]
		}
	}
	return renames, err
}

// followRenames maps the names of the files, and of the directories that moved with them.
func (r *Revision) followRenames(renames []rename) {
	r.earlier, r.later = map[string]string{}, map[string]string{}
	for _, file := range renames {
		for was, is := file.was, file.is; was != is && was != "." && is != "."; was, is = path.Dir(was), path.Dir(is) {
			if r.entries[is] == nil {
				r.earlier[is] = cmp.Or(r.earlier[is], was)
			}
			if _, err := r.disk.Stat(was); err != nil {
				r.later[was] = cmp.Or(r.later[was], is)
			}
		}
	}
}

// EarlierName returns what a file or directory of the working tree was called in the revision.
func (r *Revision) EarlierName(name string) string { return cmp.Or(r.earlier[name], name) }

// LaterName is the inverse of [Revision.EarlierName].
func (r *Revision) LaterName(name string) string { return cmp.Or(r.later[name], name) }
