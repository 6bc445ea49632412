package rules

import (
	"fmt"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var unusedSelector = Rule{
	ID: "unused-selector", Severity: Notice, traits: NeedsEveryPod,
	Summary:      "A selector matches none of the workloads that were read",
	Explanation:  `The selector matches no workload that was read. It may hold a typo or be left over, or its workloads may be in another repository. It is not reported if it matches CoreDNS, or if only EKS add-ons were read.`,
	Evidence:     "The inputs.",
	checkCluster: checkUnusedSelectors,
}

func checkUnusedSelectors(s *scope) {
	if !slices.ContainsFunc(s.cluster.Workloads, func(w *policy.Workload) bool { return !w.IsAddon() }) {
		return
	}
	dns := policy.CoreDNS()
	for _, profile := range s.cluster.Profiles {
		for i := range profile.Selectors {
			selector := &profile.Selectors[i]
			mayMatch := func(w *policy.Workload) bool { return selector.Match(w.Namespace, w.Pod.Labels) != policy.No }
			_, fault, _ := selectorFault(selector) // invalid-profile says why this one matches nothing
			if selector.Namespace.Is("") || fault != "" || mayMatch(dns) || slices.ContainsFunc(s.cluster.Workloads, mayMatch) {
				continue
			}
			s.reportProfile(profile, Finding{
				cause: selector.String(), At: Place{Location: selector.Locate()},
				Message: fmt.Sprintf("selects %s, which matches none of the workloads read", selector),
				Fix:     "correct or remove it, or add the path that holds its workloads",
			})
		}
	}
}
