package rules

import "github.com/fargatelint/fargatelint/policy"

var noCapacity = Rule{
	ID: "no-capacity", Severity: Error,
	Summary:       "On a cluster with only Fargate, no profile takes a workload",
	Explanation:   `Its pods stay Pending, since there is no other node. This rule needs --fargate-only or "fargate-only" in .fargatelint.yaml: a cluster with no node group may still get nodes from Karpenter, so it is never inferred. DaemonSets are not reported. A remote Helm chart may have no pods, so it gets a warning.`,
	Evidence:      "Documented by AWS (EKS User Guide, fargate).",
	checkWorkload: checkNoCapacity,
}

func checkNoCapacity(s *scope, p *placed) {
	if !s.cluster.FargateOnly || p.Class != policy.Unmatched || p.IsDaemon() {
		return
	}
	if p.IsAddon() && isCoreDNS(p.Workload) && p.Exemption == "" {
		return // coredns-stranded says it better
	}
	f := Finding{
		Message: "has nowhere to run: no profile selects it, and the cluster has no other nodes",
		Fix:     "add a selector for namespace " + p.Namespace.String() + ", or give the pod the namespace and labels of one",
		At:      Place{p.Locate(), "no profile selects this"},
		doubts:  weakIf(p.Kind == "HelmRelease"),
	}
	if p.Exemption != "" {
		f.Message = "has nowhere to run: " + p.Exemption + ", and the cluster has no EC2 nodes"
		f.Fix, f.At = "remove the annotation"+p.inValue("metadata", "annotations", policy.ComputeType), Place{p.LocateInPod("metadata", "annotations", policy.ComputeType), "this keeps it off Fargate"}
	}
	s.reportWorkload(p, f)
}
