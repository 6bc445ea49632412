package input

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// SelectorKeys says how a format spells the parts of a selector. Labels are a
// map, or if Key and Value are set, a list of pairs.
type SelectorKeys struct {
	Namespace, Labels string
	Key, Value        string
}

// Selectors reads a list of selectors. What is malformed is recorded in r, and
// becomes unknown rather than empty, since an empty selector matches more.
func (r *Result) Selectors(list *doctree.Node, keys SelectorKeys) []policy.Selector {
	list = r.Expect(list, "the selectors", doctree.List)
	var selectors []policy.Selector
	for _, item := range list.Items() {
		item = r.Expect(item, "a selector", doctree.Map)
		if !item.Is(doctree.Null) {
			selectors = append(selectors, r.selector(item, keys))
		}
	}
	if list != nil && list.Unknown != nil {
		rest := r.selector(doctree.NewUnknown(list.Unknown, list.Span), keys)
		rest.Uncertain = list.Unknown
		selectors = append(selectors, rest)
	}
	return selectors
}

func (r *Result) selector(item *doctree.Node, keys SelectorKeys) policy.Selector {
	selector := policy.Selector{Namespace: r.Text(item.Get(keys.Namespace), "a namespace"), Uncertain: item.Uncertain, Origin: item}
	labels := item.Get(keys.Labels)
	if keys.Key == "" {
		labels = r.Expect(labels, "the labels", doctree.Map)
	} else {
		labels = r.Expect(labels, "the labels", doctree.List)
	}
	for _, entry := range labels.Items() {
		key := policy.Value{Text: entry.Key, Sensitive: labels.Sensitive, FromEnv: labels.FromEnv, Origin: entry}
		value := entry
		if keys.Key != "" {
			entry = r.Expect(entry, "a label", doctree.Map)
			key, value = r.Text(entry.Get(keys.Key), "a label key"), entry.Get(keys.Value)
		}
		if !value.Is(doctree.Null) {
			selector.Labels.Items = append(selector.Labels.Items, policy.Label{
				Key: key, Value: r.Text(value, "a label value"), Uncertain: cmp.Or(labels.Uncertain, entry.Uncertain, value.Uncertain),
			})
		}
	}
	if labels != nil {
		selector.Labels.More = labels.Unknown
	}
	SortLabels(selector.Labels.Items)
	return selector
}

// SortLabels puts labels in the order that [policy.Labels] promises.
func SortLabels(labels []policy.Label) {
	slices.SortStableFunc(labels, func(a, b policy.Label) int { return strings.Compare(a.Key.Text, b.Key.Text) })
}

// Expect returns n if it is absent, unknown or of one of the kinds. Otherwise it
// records that what, such as "the labels", is malformed, and returns an unknown.
func (r *Result) Expect(n *doctree.Node, what string, kinds ...doctree.Kind) *doctree.Node {
	if n.Is(doctree.Null) || n.Is(doctree.Unknown) || slices.Contains(kinds, n.Kind) {
		return n
	}
	r.Invalidf(n, "write "+kinds[0].String()+" here", "%s must be %s, not %s", what, kinds[0], n.Kind)
	return doctree.NewUnknown(policy.Malformed, n.Span)
}

// Text reads a name or a pattern. Numbers and booleans become their text.
func (r *Result) Text(n *doctree.Node, what string) policy.Value {
	n = r.Expect(n, what, doctree.String, doctree.Number, doctree.Bool)
	if n != nil && len(n.Text) > limits.PatternLength.Max {
		r.Problems = append(r.Problems, limits.PatternLength.Problem(n))
		n = doctree.NewUnknown(policy.Malformed, n.Span)
	}
	return n.Value()
}

// ProfileSettings returns the [policy.Profile.Settings] for a role and a list of
// subnets. A hole is compared by its doubt, so the same reference is no change.
func ProfileSettings(role, subnets *doctree.Node) map[string]policy.Value {
	settings := map[string]policy.Value{}
	for name, node := range map[string]*doctree.Node{policy.SettingRole: role, policy.SettingSubnets: subnets} {
		if node == nil {
			continue
		}
		var parts []string
		node.Walk(func(n *doctree.Node) {
			if n.Unknown != nil {
				parts = append(parts, n.Value().Spelling())
			} else if n.Text != "" {
				parts = append(parts, n.Text)
			}
		})
		slices.Sort(parts)
		settings[name] = policy.Value{Text: strings.Join(parts, ","), Unknown: node.FirstUnknown(), Sensitive: true, Origin: node}
	}
	return settings
}
