package rules

import (
	"fmt"

	"github.com/fargatelint/fargatelint/policy"
)

var staleProfile = Rule{
	ID: "stale-profile", Severity: Warning,
	Summary:       "A running pod's profile is gone, no longer matches it, or is no longer first",
	Explanation:   `A pod keeps the profile that it got when it was created. If the profiles have changed since, its replacement goes somewhere else, at a time that nobody chose. Restart it when it suits you, or make that profile select it again.`,
	Evidence:      "EKS User Guide (fargate-profile), and public reports.",
	checkWorkload: checkStaleProfile,
}

func checkStaleProfile(s *scope, p *placed) {
	if p.Class != policy.OnFargate || !p.Observed() || p.PinHolds == policy.Maybe {
		return
	}
	if p.PinHolds == policy.Yes && (p.First == nil || p.First == p.Taker()) {
		return
	}
	next := s.cluster.PlaceNext(p.Workload, s.pins)
	if name, known := next.ProfileName(); p.PinHolds == policy.Yes && (!known || name.Text == p.Pin.Text) {
		return
	}
	f := Finding{
		cause: p.Pin.String(), Related: relateSelector(next),
		At:  Place{p.LocateInPod("metadata", "labels", policy.ProfileLabel), "the profile that it runs under"},
		Fix: "restart it at a time of your choosing (" + RestartCommand(p.Workload) + "), or make that profile take it again",
	}
	why := "is no longer the first that matches it"
	if profile := s.cluster.Profile(p.Pin); profile == nil {
		why = "is not among the profiles"
	} else if p.PinHolds == policy.No {
		why = "no longer matches it"
		f.Related = append(f.Related, Place{policy.Locate(profile.Origin), fmt.Sprintf("%q as it is now", profile.Name)})
	}
	f.Message = fmt.Sprintf("runs under profile %q, which %s; its replacement will %s", p.Pin, why, s.whereTo(p.Workload, next))
	s.reportWorkload(p, f)
}

// whereTo ends the sentence "its pods will ...".
func (s *scope) whereTo(w *policy.Workload, p policy.Placement) string {
	switch {
	case p.Class == policy.Unmatched && s.cluster.HasOnlyFargate():
		return "stay Pending, as the cluster has no other nodes"
	case p.Class == policy.Unmatched && s.cluster.HasNodeFor(w) == policy.No:
		return "stay Pending, as they have no node to run on"
	case p.Class == policy.Unmatched && s.cluster.HasNodeFor(w) == policy.Maybe:
		return "stay Pending, unless the cluster has nodes that the inputs do not show"
	case p.Class == policy.Unmatched:
		return "go to EC2"
	case p.Class == policy.Undetermined:
		return "go to a place that cannot be known yet"
	case p.Class == policy.OnFargate && p.PinHolds == policy.No:
		return fmt.Sprintf("be pinned to %q, and not run under it", p.Pin)
	}
	return "go to " + describeProfile(p)
}
