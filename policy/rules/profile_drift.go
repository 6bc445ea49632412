package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var profileDrift = Rule{
	ID: "profile-drift", Severity: Warning, traits: needsDrift | ofOneProfile,
	Summary:      "A live profile differs from the declared one, is not declared, or is not ACTIVE",
	Explanation:  `Pods are checked against the declared profiles, so where --eks-cluster finds others, the cluster behaves differently until the next apply. Apply the configuration, or declare what is live.`,
	Evidence:     "The EKS API's answer.",
	checkCluster: checkProfileDrift,
}

func checkProfileDrift(s *scope) {
	drift := s.cluster.Drift
	if drift == nil {
		return
	}
	for _, live := range drift.Live {
		i := slices.IndexFunc(drift.Declared, func(p *policy.Profile) bool { return policy.Equal(p.Name, live.Name) == policy.Yes })
		subject, at := live, Place{}
		if i >= 0 {
			subject = drift.Declared[i]
			at = Place{policy.Locate(subject.Origin), "as declared"}
		}
		if live.Status != "ACTIVE" {
			s.reportProfile(subject, Finding{
				cause: "status", At: at,
				Message: "is " + live.Status + " in EKS, and takes pods only while it is ACTIVE",
				Fix:     "wait for the operation to end; if it failed, delete the profile and apply again",
			})
		}
		mayBeDeclared := len(s.cluster.MoreProfiles) > 0 ||
			slices.ContainsFunc(drift.Declared, func(p *policy.Profile) bool { return policy.Equal(p.Name, live.Name) != policy.No })
		switch {
		case i < 0 && !mayBeDeclared:
			s.reportProfile(live, Finding{
				cause:   "undeclared",
				Message: "is in EKS (" + spellSelectors(live) + "), but not declared",
				Fix:     "import it into the configuration, or delete it",
			})
		case i >= 0 && len(subject.Unknowns()) == 0 && !policy.SameSelectors(subject, live):
			differs := fmt.Sprintf("selects %s in EKS, but is declared to select %s", spellSelectors(live), spellSelectors(subject))
			if slices.ContainsFunc(subject.Selectors, holdsSecret) {
				differs = "has other selectors in EKS than are declared" // the live ones would give the secret away
			}
			s.reportProfile(subject, Finding{
				cause: "selectors", At: at, Message: differs,
				Fix: "apply the configuration, which replaces the profile and deletes its pods, or declare what is live",
			})
		}
	}
}

func holdsSecret(selector policy.Selector) bool {
	return selector.Namespace.Sensitive || slices.ContainsFunc(selector.Labels.Items, func(label policy.Label) bool {
		return label.Key.Sensitive || label.Value.Sensitive
	})
}

func spellSelectors(profile *policy.Profile) string {
	spelled := make([]string, len(profile.Selectors))
	for i := range profile.Selectors {
		spelled[i] = profile.Selectors[i].String()
	}
	slices.Sort(spelled)
	return strings.Join(spelled, " | ")
}
