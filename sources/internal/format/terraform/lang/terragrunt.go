package lang

import (
	"io/fs"
	"path"
)

// candidates returns the names that a path may stand for, the strongest first. With
// two directories, Terraform runs in a copy of the second, with the first laid over it.
func (e *Evaluator) candidates(written string) []string {
	name := e.TreeName(e.Dirs[0], written)
	if len(e.Dirs) == 1 {
		return []string{name}
	}
	if within := e.Relative(e.Dirs[1], name); fs.ValidPath(within) && !IsForbidden(within) {
		// The path came through path.module. The unit's file replaces the module's.
		over := path.Join(e.Dirs[0], within)
		if info, err := fs.Stat(e.Tree.FS, over); err == nil && !info.IsDir() {
			return []string{over}
		} else if err == nil {
			return []string{name, over}
		}
	}
	return []string{name, e.TreeName(e.Dirs[1], written)}
}

// Find returns the name in the tree of what a path leads to, as the file functions see it.
func (e *Evaluator) Find(written string) (name string, exists bool) {
	name, _, err := e.locate(written)
	return name, err == nil
}

// Parts returns a string as its known texts, and the unknowns between them.
func (v *Value) Parts() []*Value {
	var parts []*Value
	for _, p := range v.pieces() {
		if p.hole != nil {
			parts = append(parts, p.hole)
		} else {
			parts = append(parts, NewString(p.text))
		}
	}
	return parts
}

// MayBeLines reports whether an unknown part of a string stands for any number of lines.
func (v *Value) MayBeLines() bool { return v.composition != nil && v.composition.anyLines }
