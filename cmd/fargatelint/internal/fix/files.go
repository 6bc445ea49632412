package fix

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources"
)

// Files holds the edited files by name.
type Files map[string]*sources.Draft

// apply makes the edits of some fixes, which are all for the files as they now stand.
func (files Files) apply(fixes []*Fix) {
	edits := map[string][]policy.Edit{}
	for _, f := range fixes {
		if files[f.At.File] == nil {
			files[f.At.File] = f.file.Clone()
		}
		edits[f.At.File] = append(edits[f.At.File], f.Edits...)
	}
	for name, all := range edits {
		files[name].Apply(all)
	}
}

func (files Files) contents() map[string][]byte {
	contents := map[string][]byte{}
	for name, file := range files {
		contents[name] = file.Bytes()
	}
	return contents
}

// Sorted returns the files in the order of their names.
func (files Files) Sorted() (sorted []*sources.Draft) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		sorted = append(sorted, files[name])
	}
	return sorted
}

// copiedFolders hold what a package manager or a script has copied from elsewhere, and will copy again.
var copiedFolders = []string{".terraform", ".terragrunt-cache", "node_modules", "vendor", "vendored", "_vendor", ".vendor", "third_party", "third-party"}

// refuseFile says why a file is never edited, or returns "".
func (opts Options) refuseFile(name, resolved string) string {
	isNamed := slices.ContainsFunc(opts.Paths, func(path string) bool {
		return name == path || strings.HasPrefix(name, path+"/") || path == "." && filepath.IsLocal(name)
	})
	isCopy := slices.ContainsFunc(strings.Split(name, "/"), func(dir string) bool { return slices.Contains(copiedFolders, dir) })
	info, err := os.Lstat(filepath.Join(opts.Root, name))
	switch {
	case err != nil || isCopy:
		return "it is a copy of what is kept elsewhere"
	case opts.isInOtherRepository(name):
		return "it is in a submodule or another clone, so change it there"
	case !isNamed:
		return "it is outside the paths that were named, where others may use it"
	case !info.Mode().IsRegular() || resolved != name:
		return "it is a link, or no ordinary file"
	}
	return ""
}

func (opts Options) isInOtherRepository(name string) bool {
	for dir := path.Dir(name); dir != "." && filepath.IsLocal(dir); dir = path.Dir(dir) {
		if _, err := os.Lstat(filepath.Join(opts.Root, dir, ".git")); err == nil {
			return true
		}
	}
	return false
}
