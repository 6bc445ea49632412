package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var profileShadowed = Rule{
	ID: "profile-shadowed", Severity: Warning, traits: saysWhoLoses,
	Summary: "Every pod that a profile matches goes to a profile with an earlier name",
	Explanation: `A profile with an earlier name takes every pod that this one matches, so its subnets and role are never used. Rename it, narrow the other, or name it in the pod label eks.amazonaws.com/fargate-profile.

Profiles with equal selectors, such as one for each zone, share one finding. Ignoring it also silences their profile-overlap and an add-on's profile-conflict.`,
	Evidence:     "EKS User Guide (fargate-profile).",
	checkCluster: checkShadowedProfiles,
}

func checkShadowedProfiles(s *scope) {
	for i, profile := range s.cluster.Profiles {
		var earlier []*policy.Selector
		owners := map[*policy.Selector]*policy.Profile{}
		for _, other := range s.cluster.Profiles[:i] {
			if other.Uncertain != nil || other.Name.Text == profile.Name.Text || !policy.SortsBefore(other.Name, profile.Name) {
				continue
			}
			for j := range other.Selectors {
				earlier, owners[&other.Selectors[j]] = append(earlier, &other.Selectors[j]), other
			}
		}
		reachable := len(earlier) == 0 || len(profile.Selectors) == 0
		for j := 0; j < len(profile.Selectors) && !reachable; j++ {
			reachable = !s.search.Covered(&profile.Selectors[j], earlier)
		}
		if reachable || s.isPinnedTo(profile) {
			continue
		}
		f := Finding{
			Message: "gets no pod: each one that it matches goes to a profile whose name sorts earlier",
			Fix:     "rename it to sort first, narrow the other profile, or give its pods the label " + policy.ProfileLabel + ": " + profile.Name.String(),
			At:      Place{profile.Selectors[0].Locate(), "this selector"},
		}
		var takers []*policy.Profile
		for _, other := range earlier {
			if slices.ContainsFunc(profile.Selectors, func(own policy.Selector) bool { _, found := s.search.Overlap(&own, other); return found }) {
				f.Related = append(f.Related, Place{other.Locate(), s.nameOfProfile(owners[other]) + " takes them"})
				takers = slices.Compact(append(takers, owners[other]))
			}
		}
		if first := s.twinOf(profile); first != profile {
			f.merging.twin = first
			f.Message = "gets no pod: it has the same selectors as " + s.nameOfProfile(first) + ", whose name sorts earlier"
			f.Fix = "to spread pods over zones, give each copy of a workload the label " + policy.ProfileLabel + " with the name of its profile; otherwise use one profile with all the subnets"
		}
		if len(takers) == 1 {
			s.duringReplacement(&f, takers[0], profile)
		}
		s.reportProfile(profile, f)
	}
}

func (s *scope) isPinnedTo(profile *policy.Profile) bool {
	return slices.ContainsFunc(s.workloads, func(p placed) bool {
		return p.Class == policy.OnFargate && policy.Equal(p.Pin, profile.Name) != policy.No
	})
}
