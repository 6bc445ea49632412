package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var profileQuota = Rule{
	ID: "profile-quota", Severity: Warning,
	Summary:      "There are more profiles, selectors or labels than the quota allows",
	Explanation:  `By default a cluster may have 10 profiles, a profile 5 selectors, and a selector 5 labels. If AWS has raised yours, state them under "quotas" in .fargatelint.yaml.`,
	Evidence:     "EKS service quotas.",
	checkCluster: checkProfileQuotas,
}

const defaultProfilesPerCluster = 10

func checkProfileQuotas(s *scope) {
	mostProfiles, mostSelectors, mostLabels := cmp.Or(s.Quotas.ProfilesPerCluster, defaultProfilesPerCluster), cmp.Or(s.Quotas.SelectorsPerProfile, 5), cmp.Or(s.Quotas.LabelsPerSelector, 5)
	var certain []*policy.Profile
	live := 0
	for _, profile := range s.cluster.Profiles {
		if profile.Status != "" {
			live++
		}
		if profile.Uncertain == nil {
			certain = append(certain, profile)
		}
	}
	past := func(profile *policy.Profile, key, says string, quota int, at policy.Location) {
		s.reportProfile(profile, Finding{
			cause: key, At: Place{Location: at},
			Message: fmt.Sprintf("%s, and EKS refuses more than %d unless the quota is raised", says, quota),
			Fix:     "use fewer, with wildcards if need be; or have the quota raised and set quotas." + key + " in .fargatelint.yaml",
		})
	}
	if len(certain) > max(mostProfiles, live) {
		last := certain[len(certain)-1]
		past(last, "profiles-per-cluster", fmt.Sprintf("is one of %d in its cluster", len(certain)), mostProfiles, policy.Locate(last.Origin))
	}
	for _, profile := range certain {
		if profile.Status != "" {
			continue // EKS has taken it, so the quota was raised
		}
		selectors := 0
		for i := range profile.Selectors {
			selector := &profile.Selectors[i]
			if selector.Uncertain != nil {
				continue
			}
			selectors++
			labels := slices.DeleteFunc(slices.Clone(selector.Labels.Items), func(l policy.Label) bool { return l.Uncertain != nil })
			if len(labels) > mostLabels {
				past(profile, "labels-per-selector", fmt.Sprintf("has a selector with %d labels", len(labels)), mostLabels, selector.Locate())
			}
		}
		if selectors > mostSelectors {
			past(profile, "selectors-per-profile", fmt.Sprintf("has %d selectors", selectors), mostSelectors, policy.Locate(profile.Origin))
		}
	}
}
