package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var nearMiss = Rule{
	ID: "near-miss", Severity: Warning,
	Summary:       "A workload misses a selector only by a misplaced label, letter case or a typo",
	Explanation:   `Selectors see only the pod's own labels, not those of its controller or Namespace, and they compare exactly. A workload that just misses one runs on EC2 unnoticed. Move the label to the pod template, or correct the spelling. Differences in digits or in words of under four letters, as in team-1 and team-2, are taken to be meant.`,
	Evidence:      "EKS User Guide (fargate-profile).",
	checkWorkload: checkNearMiss,
}

// A miss is one reason why a selector does not match.
type miss struct {
	says, fix string
	at        policy.Location
	spelling  bool
	// label is the one that the pod lacks, as another object has it: the selector's may hold wildcards.
	label policy.Label
}

func checkNearMiss(s *scope, p *placed) {
	if p.Class != policy.Unmatched || p.Exemption != "" {
		return
	}
	for _, profile := range s.cluster.Profiles {
		for i := range profile.Selectors {
			selector := &profile.Selectors[i]
			misses := s.explainMiss(selector, p.Workload)
			if len(misses) == 0 {
				continue
			}
			var says, fixes []string
			for _, m := range misses {
				says, fixes = append(says, m.says), append(fixes, m.fix)
			}
			s.reportWorkload(p, Finding{
				Message: fmt.Sprintf("will not run on Fargate, but only just misses profile %q: %s", profile.Name, strings.Join(says, ", and ")),
				Fix:     strings.Join(fixes, ", and ") + p.inValue("metadata", "labels") + "; or if EC2 is meant, say so with the pod annotation " + policy.ComputeType + ": ec2",
				At:      Place{misses[0].at, "this is the difference"},
				Related: []Place{{selector.Locate(), fmt.Sprintf("%q selects %s", profile.Name, selector)}},
				Repair:  p.copyLabelsRepair(misses),
			})
			return
		}
	}
}

// copyLabelsRepair gives the pod the labels that are on other objects. Of a misspelling, either side may be the wrong one.
func (p *placed) copyLabelsRepair(misses []miss) *policy.Repair {
	var labels []policy.Setting
	var names []string
	for _, m := range misses {
		if m.spelling || m.label.Key.Sensitive || m.label.Value.Sensitive || !m.label.Value.IsKnown() {
			return nil
		}
		labels, names = append(labels, policy.Setting{Key: m.label.Key.Text, Text: m.label.Value.Text}), append(names, m.label.String())
	}
	return p.podRepair("add "+listed(names, "and")+" to the pod's labels", true, []string{"metadata", "labels"}, labels...)
}

// explainMiss returns the misses, or none unless they explain everything with one misspelling at most.
func (s *scope) explainMiss(selector *policy.Selector, w *policy.Workload) []miss {
	var misses []miss
	if policy.MatchValue(selector.Namespace, w.Namespace) != policy.Yes {
		how := s.misspelledNamespace(selector, w.Namespace)
		if how == "" || w.Doubts.Has(policy.GuessedNamespace) {
			return nil
		}
		misses = append(misses, miss{
			says: fmt.Sprintf("its namespace %q differs from %q %s", w.Namespace, selector.Namespace, how), fix: "make the two agree",
			at: policy.Locate(w.Source, "metadata", "namespace"), spelling: true,
		})
	}
	for _, want := range selector.Labels.Items {
		if policy.MatchLabel(want, w.Pod.Labels) == policy.Yes {
			continue
		}
		m, explained := s.explainLabel(want, w)
		if !explained || m.spelling && slices.ContainsFunc(misses, func(other miss) bool { return other.spelling }) {
			return nil
		}
		misses = append(misses, m)
	}
	if len(selector.Unknowns()) > 0 {
		return nil
	}
	return misses
}

// misspelledNamespace remembers its answers, since many workloads share a few namespaces.
func (s *scope) misspelledNamespace(selector *policy.Selector, namespace policy.Value) string {
	namespace.Origin = nil
	key := selectorAndValue{selector, namespace}
	how, known := s.misspellings[key]
	if !known {
		if bothExist := len(s.objects.namespaces(selector.Namespace)) > 0 && len(s.objects.namespaces(namespace)) > 0; !bothExist {
			how = misspelling(selector.Namespace, namespace)
		}
		s.misspellings[key] = how
	}
	return how
}

type selectorAndValue struct {
	selector *policy.Selector
	value    policy.Value
}

func (s *scope) explainLabel(want policy.Label, w *policy.Workload) (miss, bool) {
	for _, have := range w.Pod.Labels.Items {
		how := ""
		switch {
		case policy.MatchValue(want.Key, have.Key) == policy.Yes:
			how = misspelling(want.Value, have.Value)
		case policy.MatchValue(want.Value, have.Value) == policy.Yes:
			how = misspelling(want.Key, have.Key)
		case strings.EqualFold(want.Key.Text, have.Key.Text) && strings.EqualFold(want.Value.Text, have.Value.Text):
			how = inLetterCase
		}
		if how != "" {
			return miss{
				says: fmt.Sprintf("its label %s differs from %s %s", have, want, how), fix: "make the two agree",
				at: w.LocateInPod("metadata", "labels", have.Key.Text), spelling: true,
			}, true
		}
	}
	if _, hasOwn := w.Pod.Labels.Get(want.Key.Text); hasOwn {
		return miss{}, false // the pod has another value on purpose
	}
	misplaced := func(kind string, source policy.Locator, labels policy.Labels) (miss, bool) {
		var written policy.Label
		for _, have := range labels.Items {
			if policy.MatchLabel(want, policy.Labels{Items: []policy.Label{have}}) == policy.Yes {
				written = have
			}
		}
		return miss{
			label: written,
			says:  fmt.Sprintf("the label %s is on the %s, and selectors see only the pod's own labels", want, kind),
			fix:   fmt.Sprintf("add %s to the pod template", want),
			at:    policy.Locate(source, "metadata", "labels", want.Key.Text),
		}, true
	}
	if policy.MatchLabel(want, w.ObjectLabels) == policy.Yes {
		return misplaced(w.Kind, w.Source, w.ObjectLabels)
	}
	for _, namespace := range s.objects.namespacesOf(w) {
		if policy.MatchLabel(want, labelsOf(namespace)) == policy.Yes {
			return misplaced("Namespace", namespace.Source, labelsOf(namespace))
		}
	}
	return miss{}, false
}
