package rules

import (
	"fmt"

	"github.com/fargatelint/fargatelint/policy"
)

var pinMismatch = Rule{
	ID: "pin-mismatch", Severity: Error,
	Summary:       "A workload's profile label names a profile that is missing or does not match it",
	Explanation:   `The label eks.amazonaws.com/fargate-profile only chooses among the profiles that select the pod. Name one of those, or remove the label.`,
	Evidence:      "EKS User Guide (fargate-profile), which does not say what happens to such a pod.",
	checkWorkload: checkPinMismatch,
}

func checkPinMismatch(s *scope, p *placed) {
	if p.Class != policy.OnFargate || p.Observed() || p.PinHolds != policy.No {
		return
	}
	f := Finding{At: Place{p.LocateInPod("metadata", "labels", policy.ProfileLabel), "this label names the profile"}, Fix: "remove the label, or add a profile of that name that selects the pod"}
	why := "there is no such profile"
	if profile := s.cluster.Profile(p.Pin); profile != nil {
		why, f.Fix = "none of its selectors matches the pod", "give the pod the namespace and labels of one of its selectors, or remove the label"
		for i := range profile.Selectors {
			f.Related = append(f.Related, Place{profile.Selectors[i].Locate(), fmt.Sprintf("%q selects %s", profile.Name, &profile.Selectors[i])})
		}
	} else if !p.Pin.IsKnown() {
		why = "no profile that it could name matches the pod"
	}
	if certain := p.Certain(); len(certain) > 0 {
		f.Fix = fmt.Sprintf("pin it to %q, which matches; or %s", certain[0].Profile.Name, f.Fix)
		f.Related = append(f.Related, relateSelector(p.Placement)...)
	}
	f.Message = fmt.Sprintf("is pinned to %q, but will not run under that profile: %s", p.Pin, why)
	s.reportWorkload(p, f)
}
