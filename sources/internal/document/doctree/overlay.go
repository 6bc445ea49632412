package doctree

import (
	"cmp"
	"slices"
)

// Overlay returns the values of base with those of top over them, as Helm merges values files.
func Overlay(base, top *Node) *Node {
	if !top.Is(Map) || top.Unknown != nil || top.Uncertain != nil || base == nil {
		return top
	}
	merged := *top
	merged.Unknown = cmp.Or(base.Unknown, base.Uncertain)
	if !base.Is(Map) || base.Uncertain != nil {
		return &merged
	}
	merged.Sensitive = top.Sensitive || base.Sensitive
	merged.FromEnv = cmp.Or(top.FromEnv, base.FromEnv)
	merged.Children = slices.Clone(base.Children)
	index := make(map[string]int, len(base.Children))
	for i, member := range base.Children {
		index[member.Key] = i
	}
	for _, member := range top.Children {
		if i, found := index[member.Key]; found {
			merged.Children[i] = Overlay(base.Children[i], member)
		} else {
			merged.Children = append(merged.Children, member)
		}
	}
	return &merged
}
