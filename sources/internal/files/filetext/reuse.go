package filetext

import (
	"io/fs"
	"slices"
)

// A Comparison says what a change has left as it was.
type Comparison interface {
	// IsUnchanged holds for a file with the same content, for any directory that stays, and for a name that stays missing.
	IsUnchanged(name string) bool
	// HasSameEntries holds for a directory to which nothing is added, and from which nothing is removed.
	HasSameEntries(dir string) bool
}

// later is the working tree, as a base sees it.
type later struct {
	tree *Tree
	Comparison
}

// A question is something that a reader can ask about a name.
type question uint8

const (
	askedFile question = iota // what it is, or what it holds
	askedSource
	askedEntries
)

// A probe is a question that was asked. A reader that gets the same answers gives the same result.
type probe struct {
	name  string
	asked question
}

func (t *Tree) note(probes ...probe) {
	if t.whole == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.probes = append(t.probes, probes...)
}

func (t *Tree) asked() []probe {
	t.mu.Lock()
	defer t.mu.Unlock()
	return slices.Clip(t.probes)
}

// watched is the file system of a view, which notes what it is asked.
type watched struct{ view *Tree }

func (w watched) Open(name string) (fs.File, error) {
	w.view.note(probe{name, askedFile})
	return w.view.whole.FS.Open(name)
}

func (w watched) Stat(name string) (fs.FileInfo, error) {
	w.view.note(probe{name, askedFile})
	return fs.Stat(w.view.whole.FS, name)
}

func (w watched) ReadDir(name string) ([]fs.DirEntry, error) {
	w.view.note(probe{name, askedEntries})
	return fs.ReadDir(w.view.whole.FS, name)
}

// Precede makes t the base of another tree, which has been read. They share the sources of unchanged
// files, and so the limits that those are charged to. It must be called before t is read.
func (t *Tree) Precede(tree *Tree, comparison Comparison) {
	t.later, t.Run = &later{tree, comparison}, tree.Run
}

// Adopt reports whether all that was asked of a view of the later tree would get the same answers here.
// If so, the files that the view read count as read here, with the ignore comments in them.
func (t *Tree) Adopt(view *Tree) bool {
	probes := view.asked()
	if t.later == nil || !t.later.holds(view.Used(), probes) {
		return false
	}
	for _, p := range probes {
		if p.asked == askedSource {
			t.kept(p.name)
		}
	}
	return true
}

func (l *later) holds(used []string, probes []probe) bool {
	unchanged := map[string]bool{}
	isChanged := func(name string) bool {
		unchanged[name] = unchanged[name] || l.IsUnchanged(name)
		return !unchanged[name]
	}
	return !slices.ContainsFunc(used, isChanged) && !slices.ContainsFunc(probes, func(p probe) bool {
		if p.asked == askedEntries {
			return !l.HasSameEntries(p.name)
		}
		return isChanged(p.name)
	})
}
