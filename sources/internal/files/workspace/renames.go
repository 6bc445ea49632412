package workspace

import (
	"cmp"
	"context"
	"path"
	"strings"
)

// readRenames asks git what the index has renamed since the commit. It does not
// ask about the working tree, which would run the repository's filters.
func (r *Revision) readRenames(ctx context.Context, commit string) error {
	r.earlier, r.later = map[string]string{}, map[string]string{}
	output, err := git(ctx, r.disk.Root, "diff-index", "--cached", "--find-renames", "--name-status", "-z", commit)
	if err != nil {
		return err
	}
	for fields := strings.Split(output, "\x00"); len(fields) > 2; fields = fields[2:] {
		delete(r.submodules, fields[1])
		if !strings.HasPrefix(fields[0], "R") {
			continue
		}
		for was, is := fields[1], fields[2]; was != is && was != "." && is != "."; was, is = path.Dir(was), path.Dir(is) {
			if r.entries[is] == nil {
				r.earlier[is] = cmp.Or(r.earlier[is], was)
			}
			if _, err := r.disk.Stat(was); err != nil {
				r.later[was] = cmp.Or(r.later[was], is)
			}
		}
		fields = fields[1:]
	}
	return nil
}

// EarlierName returns what a file or directory of the working tree was called in the revision.
func (r *Revision) EarlierName(name string) string { return cmp.Or(r.earlier[name], name) }

// LaterName is the inverse of [Revision.EarlierName].
func (r *Revision) LaterName(name string) string { return cmp.Or(r.later[name], name) }
