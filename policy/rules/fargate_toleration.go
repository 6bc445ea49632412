package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var fargateToleration = Rule{
	ID: "fargate-toleration", Severity: Warning,
	Summary:       "A workload that no profile takes tolerates the Fargate taint",
	Explanation:   `A toleration does not send a pod to Fargate. It lets the default scheduler put the pod on another pod's Fargate node, which refuses it. A bare "operator: Exists" does that too. Narrow the toleration, or have a profile select the pod.`,
	Evidence:      "kubernetes-sigs/aws-ebs-csi-driver#672.",
	checkWorkload: checkFargateToleration,
}

func checkFargateToleration(s *scope, p *placed) {
	// Another lesson's cluster may have no Fargate nodes.
	if p.Pod.ToleratesFargate == nil || p.Class != policy.Unmatched || p.IsDaemon() || p.Doubts.Has(policy.SetAside) {
		return
	}
	fits, _ := p.Pod.FitsFargateNode()
	i := slices.IndexFunc(s.cluster.Profiles, func(profile *policy.Profile) bool { return profile.Uncertain == nil })
	if i < 0 || fits == policy.No || fits == policy.Maybe && len(unknownConstraints(p.Pod)) > 0 {
		return
	}
	f := Finding{
		Message: `tolerates the Fargate taint, but no profile takes it: it can be put on another pod's Fargate node, and fail there with "SchedulerName is not fargate-scheduler"`,
		Fix:     "remove or narrow the toleration" + p.inValue("spec", "tolerations") + ", or require the node affinity " + policy.ComputeType + " NotIn [fargate]; if Fargate is meant, have a profile take it",
		At:      Place{p.LocateInPod(p.Pod.ToleratesFargate...), "this tolerates the Fargate taint"},
		Related: []Place{{policy.Locate(s.cluster.Profiles[i].Origin), "this gives the cluster Fargate nodes"}},
	}
	f.doubt(described(p.Workload))
	s.reportWorkload(p, f)
}
