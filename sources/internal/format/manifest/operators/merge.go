package operators

import (
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// A merger lays one value over another, as a strategic merge patch does.
type merger struct {
	*evaluation
	// byPosition merges the items of every list by their index. Otherwise only [namedLists] are merged.
	byPosition bool
}

// namedLists are the lists of a pod whose items are merged by name.
var namedLists = []string{"containers", "initContainers", "volumes"}

func (m merger) all(layers []*doctree.Node) *doctree.Node {
	var merged *doctree.Node
	for _, layer := range layers {
		merged = m.merge(merged, m.expect(layer, doctree.Map))
	}
	return merged
}

func (m merger) merge(base, top *doctree.Node) *doctree.Node {
	switch {
	case top.Is(doctree.Null):
		return base
	case base.Is(doctree.Null):
		return top
	case top.Uncertain != nil, top.Is(doctree.Unknown) && len(base.Children) > 0:
		return overridden(base, doubtOf(top))
	case top.Is(doctree.Map) && (base.Is(doctree.Map) || base.Is(doctree.Unknown)):
		return m.mergeMaps(base, top)
	case top.Is(doctree.List) && (m.byPosition || slices.Contains(namedLists, top.Key)):
		return m.mergeLists(m.expect(base, doctree.List), top)
	case top.Is(doctree.Map):
		m.refuse(base, "a map")
	}
	return top
}

// overridden returns what is left of a value that something unknown may replace: a map still has its keys.
func overridden(base *doctree.Node, why *policy.Doubt) *doctree.Node {
	left := *base
	left.Unknown, left.Text, left.Rest, left.Children = why, "", nil, nil
	if !base.Is(doctree.Map) {
		left.Kind = doctree.Unknown
		return &left
	}
	for _, member := range base.Children {
		left.Children = append(left.Children, overridden(member, why))
	}
	return &left
}

// start returns the merged list or map with only the children of base, and the place of top if that is written.
func (m merger) start(base, top *doctree.Node) *doctree.Node {
	merged := *top
	merged.Unknown = cmp.Or(top.Unknown, base.Unknown)
	merged.Sensitive = top.Sensitive || base.Sensitive
	if top.Span.Source == nil {
		merged.Span = base.Span
	}
	merged.Children = make([]*doctree.Node, len(base.Children))
	for i, child := range base.Children {
		merged.Children[i] = uncertain(child, base.Uncertain)
	}
	m.work += len(base.Children) + len(top.Children)
	return &merged
}

func (m merger) mergeMaps(base, top *doctree.Node) *doctree.Node {
	merged := m.start(base, top)
	index := map[string]int{}
	for i, member := range merged.Children {
		index[member.Key] = i
		if top.Unknown != nil && top.Get(member.Key).Uncertain != nil {
			merged.Children[i] = overridden(member, top.Unknown)
		}
	}
	for _, member := range top.Children {
		if i, found := index[member.Key]; found {
			merged.Children[i] = m.merge(merged.Children[i], member)
		} else if base.Unknown != nil && (member.Is(doctree.Map) || member.Is(doctree.List)) {
			merged.Children = append(merged.Children, m.merge(base.Get(member.Key), member))
		} else {
			merged.Children = append(merged.Children, member)
		}
	}
	return merged
}

func (m merger) mergeLists(base, top *doctree.Node) *doctree.Node {
	if base == nil {
		return top
	}
	merged := m.start(base, top)
	byName := map[string]int{}
	for i, item := range base.Children {
		byName[item.Scalar("name")] = i
	}
	delete(byName, "")
	for position, item := range top.Children {
		i, found := byName[item.Scalar("name")]
		if m.byPosition {
			i, found = position, position < len(base.Children)
		}
		if found {
			merged.Children[i] = m.merge(merged.Children[i], item)
		} else {
			merged.Children = append(merged.Children, item)
		}
	}
	return merged
}
