package sources

import (
	"cmp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/rewrite"
)

// A Draft is a file with edits that have yet to be saved.
type Draft = rewrite.Draft

// Patches returns the edits that make each repair in the files as they are. It writes nothing.
func (in Inputs) Patches(repairs []*policy.Repair) []policy.Patch {
	return rewrite.Patches(in.head.files.Tree.View(), repairs)
}

// Selectors returns, for each repair that quotes a label, those that quote it in the selectors that use it.
func (in Inputs) Selectors(repairs []*policy.Repair) map[*policy.Repair][]*policy.Repair {
	return rewrite.Selectors(in.head.files.Tree.View(), repairs)
}

// Draft returns a file as it was read, for its patches to be applied to.
func (in Inputs) Draft(name string) (*Draft, error) {
	return rewrite.NewDraft(in.head.files.Tree.View(), name)
}

// Resolve returns the name of a file that was read, with the links on the way to it followed.
func (in Inputs) Resolve(name string) string { return cmp.Or(in.head.links()[name], name) }

// findLinks returns the real name of each file that was read through a link.
func (s *side) findLinks() map[string]string {
	links := map[string]string{}
	for _, name := range s.files.Tree.SourceNames() {
		if target, err := s.disk.Resolve(name); err == nil && target != name {
			links[name] = target
		}
	}
	return links
}
