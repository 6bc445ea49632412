package read

import (
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// A base takes a unit from the working tree if reading it again would give the same. A unit rests on
// the options, on what it asked of its view of the tree, and on what it got by [deployer.consult].

// Reuse lets a base take unchanged units from its working tree. Both must have the same options.
func (f *Files) Reuse(revision filetext.Comparison) {
	later, same := f.WorkingTree.Tree, comparison{revision, f}
	// A file that was used outside any unit, as --values is, may have gone into all.
	hasChanged := func(name string) bool { return !same.IsUnchanged(name) }
	if !later.Run.HasRefused() && !slices.ContainsFunc(later.Used(), hasChanged) {
		f.Tree.Precede(later, same)
	}
}

// comparison adds to that of a revision what git knows nothing of.
type comparison struct {
	revision filetext.Comparison
	base     *Files
}

// IsUnchanged does not hold for a shared file, since the base gets another reading of a plan.
func (c comparison) IsUnchanged(name string) bool {
	return remote.IsFetched(name) || c.base.sharedContent(name) == nil && c.revision.IsUnchanged(name)
}

func (c comparison) HasSameEntries(dir string) bool {
	return remote.IsFetched(dir) || c.revision.HasSameEntries(dir)
}

// consult returns some names that the scope as a whole has found, and notes that the unit rests on there being just those.
func (d *deployer) consult(names func(*Scope) []string) []string {
	found := names(d.Scope)
	d.unit.premises = append(d.unit.premises, func(other *Scope) bool { return slices.Equal(names(other), found) })
	return found
}

// unchangedMemo returns the units that the working tree has for a key, if they would be the same here.
func (s *Scope) unchangedMemo(key memoKey) (memo, bool) {
	if s.WorkingTree == nil {
		return memo{}, false
	}
	kept, found := s.WorkingTree.memo(key)
	return kept, found && kept.holdsIn(s) && s.Tree.Adopt(kept.view)
}

// holdsIn reports whether a scope has found all that the units consulted their own about.
func (m memo) holdsIn(s *Scope) bool {
	for _, u := range m.units {
		for _, holds := range u.premises {
			if !holds(s) {
				return false
			}
		}
	}
	return true
}
