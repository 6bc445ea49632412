package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// A labelInNamespace with no key stands for the whole namespace.
type labelInNamespace struct{ namespace, key, value string }

// A labelIndex keeps a selector from being held against every workload of its namespace.
type labelIndex struct {
	byLabel map[labelInNamespace][]*placed
	// byOpenKey holds the workloads by each label whose value is not known, such as pod-template-hash.
	byOpenKey map[string][]*placed
	// open holds those whose namespace or label keys are not all known, which any selector may select.
	open []*placed
}

func newLabelIndex() *labelIndex {
	return &labelIndex{byLabel: map[labelInNamespace][]*placed{}, byOpenKey: map[string][]*placed{}}
}

func (s *scope) indexLabels() *labelIndex {
	if s.labels == nil {
		s.labels = newLabelIndex()
		for i := range s.workloads {
			s.labels.add(&s.workloads[i])
		}
	}
	return s.labels
}

func (index *labelIndex) add(p *placed) {
	isOpen := !p.Namespace.IsKnown() || p.Pod.Labels.More != nil
	for _, label := range append(slices.Clip(p.Pod.Labels.Items), policy.Label{}) {
		key := labelInNamespace{p.Namespace.Text, label.Key.Text, label.Value.Text}
		index.byLabel[key] = append(index.byLabel[key], p)
		if !label.Value.IsKnown() {
			index.byOpenKey[key.key] = append(index.byOpenKey[key.key], p)
		}
		isOpen = isOpen || !label.Key.IsKnown()
	}
	if isOpen {
		index.open = append(index.open, p)
	}
}

// mayBeSelectedBy returns the workloads that a Service in a known namespace selects or may select. One may be listed twice.
func (index *labelIndex) mayBeSelectedBy(service *policy.Object) []*placed {
	// Only the workloads that may have the rarest label are tried.
	labelled := index.byLabel[labelInNamespace{namespace: service.Namespace.Text}]
	var withOpenValue []*placed
	for _, label := range exactLabelsOf(service) {
		if len(index.byLabel[label])+len(index.byOpenKey[label.key]) < len(labelled)+len(withOpenValue) {
			labelled, withOpenValue = index.byLabel[label], index.byOpenKey[label.key]
		}
	}
	candidates := slices.Concat(labelled, withOpenValue, index.open)
	return slices.DeleteFunc(candidates, func(p *placed) bool { return selects(service, p.Workload) == policy.No })
}
