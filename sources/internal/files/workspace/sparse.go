package workspace

import (
	"errors"
	"io/fs"
	"path"
	"slices"
)

// findAbsent finds the files that a sparse checkout leaves out. The change does not delete them.
func (r *Revision) findAbsent() {
	isAbsent := func(name string) bool {
		_, err := r.disk.Stat(name)
		return errors.Is(err, fs.ErrNotExist)
	}
	r.absent = map[string]bool{}
	leftOutOf := map[string]bool{}
	for _, name := range r.status.skipped {
		if isAbsent(name) {
			r.absent[name], leftOutOf[path.Dir(name)] = true, true
		}
	}
	// A file that the change does delete would be read without those beside it.
	for name := range r.staged {
		if leftOutOf[path.Dir(name)] && isAbsent(name) {
			r.absent[name] = true
		}
	}
}

// ChangedButAbsent returns the files outside a sparse checkout that the change touches. Neither side has them.
func (r *Revision) ChangedButAbsent() (names []string) {
	for name := range r.staged {
		if r.absent[name] {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
