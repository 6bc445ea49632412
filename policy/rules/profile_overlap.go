package rules

import (
	"fmt"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
)

var profileOverlap = Rule{
	ID: "profile-overlap", Severity: Warning, traits: onEitherSide,
	Summary:      "Two profiles can match the same pod",
	Explanation:  `A pod that two profiles match goes to the one whose name sorts first. The finding shows such a pod, whether or not you have one. Narrow a selector, or ignore the rule on either profile. It is not reported if that pod would need unrelated label keys from both selectors.`,
	Evidence:     "EKS User Guide (fargate-profile).",
	checkCluster: checkProfileOverlaps,
}

func checkProfileOverlaps(s *scope) {
	const mostForAProfile = 10
	for i, later := range s.cluster.Profiles {
		before := len(s.findings)
		for _, earlier := range s.cluster.Profiles[:i] {
			if s.search.Exhausted() || len(s.findings)-before == mostForAProfile {
				break
			}
			// The first of some equal profiles stands for the others.
			isStoodFor := s.twinOf(earlier) != earlier && s.twinOf(earlier).Uncertain == nil
			if !isStoodFor && later.Uncertain == nil && earlier.Uncertain == nil && policy.Equal(earlier.Name, later.Name) != policy.Yes {
				checkOverlap(s, earlier, later)
			}
		}
	}
}

func checkOverlap(s *scope, earlier, later *policy.Profile) {
	for i := range later.Selectors {
		for j := range earlier.Selectors {
			pod, found := s.search.Overlap(&later.Selectors[i], &earlier.Selectors[j])
			if !found {
				continue
			}
			example := fmt.Sprintf("any pod in namespace %q", pod.Namespace)
			if len(pod.Labels.Items) > 0 {
				example = fmt.Sprintf("a pod in namespace %q with the labels %s", pod.Namespace, pod.Labels)
			}
			outcome := "the name that sorts first wins"
			if policy.SortsBefore(earlier.Name, later.Name) {
				outcome = s.nameOfProfile(earlier) + " wins unless the pod names the other in its label"
			}
			cause, other := strconv.Quote(earlier.Name.String()), s.nameOfProfile(earlier)
			if !earlier.Name.IsKnown() && earlier.Address != "" {
				cause += " (" + earlier.Address + ")"
			}
			f := Finding{
				cause:   cause,
				Message: fmt.Sprintf("overlaps %s: both match %s, and %s", other, example, outcome),
				Fix:     "narrow one of the selectors, or if this is meant, add the comment # fargatelint:ignore profile-overlap",
				At:      Place{later.Selectors[i].Locate(), "this selector"},
				Related: []Place{{earlier.Selectors[j].Locate(), other + " matches the same pod"}},
			}
			f.merging.twin = s.twinOf(earlier, later)
			s.duringReplacement(&f, earlier, later)
			s.reportProfile(later, f)
			return
		}
	}
}
