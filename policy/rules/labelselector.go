package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// A labelRequirement is one condition of a Kubernetes label selector.
type labelRequirement struct {
	key, operator string
	values        []string
}

// requirementsOf returns the conditions of a label selector, and whether all of it is known.
func requirementsOf(selector *policy.Data) (requirements []labelRequirement, known bool) {
	for _, label := range selector.List("matchLabels") {
		requirements = append(requirements, labelRequirement{label.Key, "In", []string{label.Value.Text}})
	}
	for _, expression := range selector.List("matchExpressions") {
		r := labelRequirement{key: expression.Scalar("key").Text, operator: expression.Scalar("operator").Text}
		for _, value := range expression.List("values") {
			r.values = append(r.values, value.Value.Text)
		}
		requirements = append(requirements, r)
	}
	return requirements, selector == nil || !hasUnknown(selector)
}

func hasUnknown(d *policy.Data) bool {
	return !d.Value.IsKnown() || d.Uncertain != nil || slices.ContainsFunc(d.Items, hasUnknown)
}

// isMetBy reports whether labels are certain to meet the requirement.
func (r labelRequirement) isMetBy(labels policy.Labels) bool {
	label, present := labels.Get(r.key)
	if !present {
		return labels.More == nil && (r.operator == "NotIn" || r.operator == "DoesNotExist")
	}
	if label.Uncertain != nil {
		return false
	}
	isListed := slices.Contains(r.values, label.Value.Text)
	return r.operator == "Exists" || label.Value.IsKnown() && (r.operator == "In" && isListed || r.operator == "NotIn" && !isListed)
}

// selectedBy returns the workloads of a namespace that a label selector is certain to select. An absent one selects all.
func (s *scope) selectedBy(namespace policy.Value, selector *policy.Data) (selected []*placed) {
	requirements, known := requirementsOf(selector)
	if !known || !namespace.IsKnown() {
		return nil
	}
	index := s.indexLabels()
	// Only the workloads that have the rarest label are tried.
	candidates := index.byLabel[labelInNamespace{namespace: namespace.Text}]
	for _, r := range requirements {
		if r.operator != "In" || len(r.values) != 1 {
			continue
		}
		if labelled := index.byLabel[labelInNamespace{namespace.Text, r.key, r.values[0]}]; len(labelled) < len(candidates) {
			candidates = labelled
		}
	}
	for _, p := range candidates {
		if p.Namespace.IsKnown() && !slices.ContainsFunc(requirements, func(r labelRequirement) bool { return !r.isMetBy(p.Pod.Labels) }) {
			selected = append(selected, p)
		}
	}
	return selected
}
