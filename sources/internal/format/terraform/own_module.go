package terraform

import (
	"bytes"
	"io/fs"
	"net/url"
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
)

// ownModule returns the directory of a module that the repository calls by its own URL, as git holds it at the source's ref.
// It returns "" for any other source, and if the clone lacks the ref.
func (r *root) ownModule(source string) string {
	repository, dir := splitSource(source)
	_, query, _ := strings.Cut(source, "?")
	values, _ := url.ParseQuery(query) // what is malformed gives no ref
	if r.opts.OwnCommit == nil || dir == "" || values.Get("ref") == "" || strings.HasSuffix(source, unknownPart) {
		return ""
	}
	top, isBranch := r.opts.OwnCommit(repository, values.Get("ref"))
	if top == "" || isBranch && r.Tree.CanFetch() { // the server may have more of a branch than the clone
		return ""
	}
	return path.Join(top, dir)
}

// useOwnModule gives a site the module that [root.ownModule] finds, if there is one.
func (r *root) useOwnModule(s *site, source string) {
	if dir := r.ownModule(source); dir != "" {
		r.useDir(s, dir)
		s.isFromGit = s.module != nil
	}
}

// noteUnreleased lists the working tree's version of a module that was read from git, if that differs and could matter. No root may call it yet.
func (r *root) noteUnreleased(s *site) {
	if !s.isFromGit || r.localContents(s) == (contents{}) || r.hasSameModules(s.localCopy.dir, s.dir) {
		return
	}
	r.Found.Unchecked = append(r.Found.Unchecked, r.Doubt(policy.Remote, "the working tree's "+s.localCopy.dir,
		s.localCopy.title()+" differs from the version that is called, which was read from git", "to check it before its release, call it by its path", s.at))
}

// hasSameModules reports whether each Terraform file in or below a directory is the same in another.
func (r *root) hasSameModules(dir, other string) bool {
	entries, _ := fs.ReadDir(r.Tree.FS, dir) // discovery reports what cannot be listed
	for _, entry := range entries {
		own, theirs := path.Join(dir, entry.Name()), path.Join(other, entry.Name())
		if entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") && r.Spend(stepsForInstance) && !r.hasSameModules(own, theirs) {
			return false
		}
		if !entry.IsDir() && config.IsModuleFile(own) {
			a, errA := r.Tree.Source(own)
			b, errB := r.Tree.Source(theirs)
			if errA != nil || errB != nil || !bytes.Equal(unixLines(a.Text), unixLines(b.Text)) {
				return false
			}
		}
	}
	return r.files.module(dir).Files == r.files.module(other).Files
}

// unixLines undoes what git may do to line ends in a checkout.
func unixLines(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }
