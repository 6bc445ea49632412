package shell

import (
	"io/fs"
	"path"
	"slices"
	"strings"
)

// root stands for the absolute path of the tree, which differs from one machine to the next.
const root = "/\x01root"

// Absolute returns what a script would see as the absolute path of a name in the tree.
func Absolute(name string) string { return root + "/" + name }

// A Dir holds the directories of the tree that may be the working one, the likeliest first. It is empty if that is not known.
type Dir []string

// Around returns the directory of a script and those above it, since it may be started from any.
func Around(name string) (dir Dir) {
	for name != "." && path.Base(name) != ".." {
		name = path.Dir(name)
		dir = append(dir, name)
	}
	return dir
}

// Names returns the names in the tree that a path may stand for.
func (d Dir) Names(written string) (names []string) {
	if within, isInTree := strings.CutPrefix(written, root); isInTree {
		return []string{path.Clean("./" + within)}
	}
	if written == "" || path.IsAbs(written) {
		return nil
	}
	for _, dir := range d {
		names = append(names, path.Join(dir, written))
	}
	return names
}

// mostWildcards keeps a pattern from listing the whole tree.
const mostWildcards = 3

// Find returns the files and directories that a path names, from the first directory where it names any that
// fits. A hole counts as a wildcard, but a path that starts with one could be anywhere, and names nothing.
func (f *File) Find(dir Dir, written string, fits func(name string) bool) []string {
	pattern := f.Pattern(written)
	startsWithHole := strings.HasPrefix(pattern, "*") && !strings.HasPrefix(written, "*")
	if startsWithHole || strings.Count(pattern, "*") > mostWildcards {
		return nil
	}
	for _, name := range dir.Names(pattern) {
		found := []string{name}
		if _, err := fs.Stat(f.Tree.FS, name); err != nil {
			found, _ = fs.Glob(f.Tree.FS, name) // a malformed pattern matches nothing
		}
		found = slices.DeleteFunc(found, func(name string) bool { return !fits(name) })
		if len(found) > 0 && f.Spend(len(found)) {
			return found
		}
	}
	return nil
}

// IsDir reports whether a name in the tree is a directory.
func (f *File) IsDir(name string) bool {
	info, err := fs.Stat(f.Tree.FS, name)
	return err == nil && info.IsDir()
}

// IsFile reports whether a name in the tree is a regular file.
func (f *File) IsFile(name string) bool {
	info, err := fs.Stat(f.Tree.FS, name)
	return err == nil && info.Mode().IsRegular()
}

// Into returns the working directory after a "cd".
func (f *File) Into(dir Dir, written string) Dir {
	if f.Why(written) != nil {
		return nil
	}
	return slices.DeleteFunc(dir.Names(written), func(name string) bool { return !f.IsDir(name) })
}
