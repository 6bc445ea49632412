package patterns

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// An ExamplePod is a namespace and labels that show an overlap.
type ExamplePod struct {
	Namespace policy.Value
	Labels    policy.Labels
}

// Overlap returns a pod that both selectors match, and that has no label beyond
// those that one of them asks for. A pod that would need unrelated keys from
// both does not count, nor does a selector with an unknown.
func (s *Search) Overlap(a, b *policy.Selector) (ExamplePod, bool) {
	if !s.spend(1) || len(a.Unknowns())+len(b.Unknowns()) > 0 {
		return ExamplePod{}, false
	}
	namespace, found := namespaceSyntax.commonText([]string{a.Namespace.Text, b.Namespace.Text}, 'x', s)
	if !found {
		return ExamplePod{}, false
	}
	labels, found := sharedLabels(a.Labels.Items, b.Labels.Items, s)
	if !found {
		labels, found = sharedLabels(b.Labels.Items, a.Labels.Items, s)
	}
	slices.SortFunc(labels, func(x, y policy.Label) int { return strings.Compare(x.Key.Text, y.Key.Text) })
	return ExamplePod{policy.Value{Text: namespace, Sensitive: a.Namespace.Sensitive || b.Namespace.Sensitive}, policy.Labels{Items: labels}}, found
}

// sharedLabels returns labels that satisfy the patterns of both selectors, and
// no more of them than the first has.
func sharedLabels(first, second []policy.Label, work *Search) ([]policy.Label, bool) {
	all := slices.Concat(first, second)
	// Each group is the patterns that one label of the pod has to satisfy.
	var assign func(groups [][]policy.Label, next int) ([]policy.Label, bool)
	assign = func(groups [][]policy.Label, next int) ([]policy.Label, bool) {
		if !work.spend(1) {
			return nil, false
		}
		if next == len(all) {
			return distinctLabels(groups, work)
		}
		want := all[next]
		if next < len(first) && !keyIsTaken(groups, want.Key.Text) {
			if labels, found := assign(append(slices.Clip(groups), []policy.Label{want}), next+1); found {
				return labels, true
			}
		}
		for i, group := range groups {
			joined := append(slices.Clip(group), want)
			if _, possible := commonLabel(joined, 0, 'x', work); !possible {
				continue
			}
			tried := slices.Clone(groups)
			tried[i] = joined
			if labels, found := assign(tried, next+1); found {
				return labels, true
			}
		}
		return nil, false
	}
	return assign(nil, 0)
}

func keyIsTaken(groups [][]policy.Label, key string) bool {
	return isLiteral(key) && slices.ContainsFunc(groups, func(group []policy.Label) bool {
		return slices.ContainsFunc(group, func(l policy.Label) bool { return l.Key.Text == key })
	})
}

// distinctLabels gives each group a label, with no key used twice.
func distinctLabels(groups [][]policy.Label, work *Search) ([]policy.Label, bool) {
	const fillers = "xyzwvutsrq"
	labels := make([]policy.Label, len(groups))
	taken := map[string]bool{}
	// Keys of a fixed length go first. One with a star is then made longer until it is not taken.
	for _, grows := range []bool{false, true} {
		for i, group := range groups {
			if grows == slices.ContainsFunc(group, func(l policy.Label) bool { return !strings.Contains(l.Key.Text, "*") }) {
				continue
			}
			filler := fillers[i%len(fillers)]
			label, found := commonLabel(group, 0, filler, work)
			for found && taken[label.Key.Text] {
				label, found = commonLabel(group, len(label.Key.Text)+1, filler, work)
			}
			if !found {
				return nil, false
			}
			labels[i], taken[label.Key.Text] = label, true
		}
	}
	return labels, true
}

func commonLabel(group []policy.Label, minKeyLength int, filler byte, work *Search) (policy.Label, bool) {
	var label policy.Label
	var keys, values []string
	for _, want := range group {
		keys, values = append(keys, want.Key.Text), append(values, want.Value.Text)
		label.Key.Sensitive = label.Key.Sensitive || want.Key.Sensitive
		label.Value.Sensitive = label.Value.Sensitive || want.Value.Sensitive
	}
	if minKeyLength > 0 {
		keys = append(keys, strings.Repeat("?", minKeyLength)+"*")
	}
	var found bool
	label.Key.Text, found = labelKeySyntax.commonText(keys, filler, work)
	if found {
		label.Value.Text, found = labelValueSyntax.commonText(values, filler, work)
	}
	return label, work.spend(len(group)) && found
}
