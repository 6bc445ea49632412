package tfplan

import (
	"maps"
	"slices"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// A mask marks parts of a value as unknown, or as sensitive. A nil mask marks none.
type mask struct {
	whole bool
	below map[string]*mask // by key, or by index in decimal
}

func (m *mask) isWhole() bool { return m != nil && m.whole }

func (m *mask) at(step string) *mask {
	if m == nil || m.whole {
		return m
	}
	return m.below[step]
}

// grow returns the mask one step below, which it adds if there is none.
func (m *mask) grow(step string) *mask {
	if m.below == nil {
		m.below = map[string]*mask{}
	}
	if m.below[step] == nil {
		m.below[step] = &mask{}
	}
	return m.below[step]
}

func step(parent *doctree.Node, index int) string {
	if parent.Is(doctree.List) {
		return strconv.Itoa(index)
	}
	return parent.Children[index].Key
}

// maskOf returns the union of trees such as after_unknown, which hold true
// at each marked place.
func maskOf(trees ...*doctree.Node) *mask {
	var fill func(*mask, *doctree.Node)
	fill = func(m *mask, tree *doctree.Node) {
		m.whole = m.whole || tree.Is(doctree.Bool) && tree.Text == "true"
		for i, child := range tree.Items() {
			fill(m.grow(step(tree, i)), child)
		}
	}
	union := &mask{}
	for _, tree := range trees {
		fill(union, tree)
	}
	return union
}

// maskOfPaths reads the sensitive_attributes of a state file.
func maskOfPaths(paths *doctree.Node) *mask {
	root := &mask{}
	for _, path := range paths.Items() {
		m := root
		for _, part := range path.Items() {
			key := part.Get("value")
			if key.Is(doctree.Map) {
				key = key.Get("value")
			}
			// The element of a set is its own key, so the whole set is marked.
			if !key.Is(doctree.String) && !key.Is(doctree.Number) {
				break
			}
			m = m.grow(key.Text)
		}
		m.whole = true
	}
	return root
}

// applyMasks returns a copy of the value called name, or nil if it is absent.
// A plan leaves unknown members out of their map, and only the mask has them.
func applyMasks(value *doctree.Node, unknown, sensitive *mask, name string, parent filetext.Span) *doctree.Node {
	if value == nil && !unknown.isWhole() {
		return nil
	}
	out := doctree.Node{Span: parent}
	if value != nil {
		out = *value
	}
	out.Sensitive, out.Children = sensitive.isWhole(), nil
	if unknown.isWhole() {
		out.Kind, out.Text, out.Unknown = doctree.Unknown, "", &policy.Doubt{
			Kind: policy.AfterApply, Ref: name,
			Cause:  name + " is known only after apply",
			Remedy: "build it from values that are known when planning, or apply what it depends on first",
			Origin: out.Span,
		}
		return &out
	}
	addChild := func(child *doctree.Node, key string) {
		child = applyMasks(child, unknown.at(key), sensitive.at(key), out.ChildName(name, key), out.Span)
		if child == nil {
			return
		}
		if value.Is(doctree.Map) {
			child.Key = key
		}
		if value.Key == "labels" && child.Is(doctree.Unknown) {
			child.Uncertain = child.Unknown // it may turn out to be null
		}
		out.Children = append(out.Children, child)
	}
	listed := map[string]bool{}
	for i, child := range value.Children {
		listed[step(value, i)] = true
		addChild(child, step(value, i))
	}
	if unknown != nil && value.Is(doctree.Map) {
		for _, key := range slices.Sorted(maps.Keys(unknown.below)) {
			if !listed[key] {
				addChild(nil, key)
			}
		}
	}
	return &out
}
