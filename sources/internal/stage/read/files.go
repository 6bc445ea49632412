package read

import (
	"io"
	"maps"
	"slices"
	"sync"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// Stdin is the name of standard input in the tree.
const Stdin = "<stdin>"

// Files are those of one side of a change, and what has been read from them.
type Files struct {
	Tree   *filetext.Tree
	Status *workspace.Status
	Stdin  io.Reader
	// WorkingTree is set for a base, which takes from it the files that git does not hold.
	WorkingTree *Files
	// Plans are the files of the working tree that give the base what they start from, in place of what git holds.
	Plans map[string]bool
	// HasNoRevision is set for a base that has nothing but plans to go by, and so shares all other files.
	HasNoRevision bool

	mu sync.Mutex
	// contents holds each named file and each dump, which may be readable only once.
	contents map[string]*content
	memos    map[memoKey]memo
}

type memoKey struct {
	scope string
	kind  input.UnitKind
	name  string
	// variant tells apart the ways to read one name, such as the releases of a chart.
	variant string
}

// A memo is some units, and the view of the tree that knows which files went into them.
type memo struct {
	units []*Unit
	view  *filetext.Tree
}

// remember calls read, unless the units are there from before an edit, or from a working tree in which they are the same.
func (s *Scope) remember(key memoKey, read func(*filetext.Tree) []*Unit) []*Unit {
	kept, found := s.memo(key)
	if found && kept.holdsIn(s) {
		return kept.units
	}
	kept, found = s.unchangedMemo(key)
	if !found {
		kept.view = s.Tree.View()
		kept.units = read(kept.view)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.memos == nil {
		s.memos = map[memoKey]memo{}
	}
	s.memos[key] = kept
	return kept.units
}

func (f *Files) memo(key memoKey) (memo, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	kept, found := f.memos[key]
	return kept, found
}

// Edited returns the files with other contents for some. It keeps all that was read without those.
func (f *Files) Edited(edits map[string][]byte) *Files {
	edited := &Files{Tree: f.Tree.Edited(edits), Status: f.Status, contents: maps.Clone(f.contents), memos: maps.Clone(f.memos)}
	names := workspace.SetOf(slices.Collect(maps.Keys(edits)))
	maps.DeleteFunc(edited.contents, func(name string, _ *content) bool { return names[name] })
	edited.forget(names, f.Tree.DependsOn(names))
	return edited
}

// Without returns the same files, less the units of some formats, which will be read again.
func (f *Files) Without(drops func(input.UnitKind) bool) *Files {
	rest := f.Edited(nil)
	maps.DeleteFunc(rest.memos, func(key memoKey, _ memo) bool { return drops(key.kind) })
	return rest
}

// ForgetPastLimit drops what was read from the inputs that together passed a limit of the run,
// and reports whether there were any. They are all refused when they are read again.
func (f *Files) ForgetPastLimit() bool {
	names := f.Tree.Run.Restart()
	if len(names) > 0 {
		f.forget(names, f.Tree.DependsOn(names))
	}
	return len(names) > 0
}

// forget drops the units that used some files. If one was used outside any unit, as --values is, it may have gone into all.
func (f *Files) forget(names map[string]bool, all bool) {
	maps.DeleteFunc(f.memos, func(_ memoKey, m memo) bool { return all || m.view.DependsOn(names) })
}

// FromWorkingTree returns the names of the files that a base does not read for itself.
func (f *Files) FromWorkingTree() []string {
	if f.WorkingTree == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.WorkingTree.contents)), func(name string) bool { return f.sharedContent(name) == nil })
}

// sharedContent returns a file that a base takes from the working tree, or nil.
func (f *Files) sharedContent(name string) *content {
	if f.WorkingTree == nil || !f.HasNoRevision && !f.Plans[name] && !f.WorkingTree.Tree.IsUntracked(name) {
		return nil
	}
	return f.WorkingTree.kept(name)
}

func (f *Files) kept(name string) *content {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.contents[name]
}

func (f *Files) keep(name string, c *content) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.contents == nil {
		f.contents = map[string]*content{}
	}
	f.contents[name] = c
}
