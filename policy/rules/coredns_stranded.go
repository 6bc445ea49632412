package rules

import "github.com/fargatelint/fargatelint/policy"

var coreDNSStranded = Rule{
	ID: "coredns-stranded", Severity: Error,
	Summary:      "On a cluster with only Fargate, no profile takes CoreDNS",
	Explanation:  `EKS installs CoreDNS in kube-system, with the labels k8s-app=kube-dns and eks.amazonaws.com/component=coredns. With no profile for it and no other nodes, nothing in the cluster can resolve a name. This rule needs --fargate-only or "fargate-only" in .fargatelint.yaml.`,
	Evidence:     "Observed in public reports (eksctl-io/eksctl#2268, gruntwork-io/kubergrunt#221).",
	checkCluster: checkCoreDNS,
}

func isCoreDNS(w *policy.Workload) bool {
	return w.Namespace.Is("kube-system") && w.Pod.Labels.Has("k8s-app", "kube-dns") == policy.Yes
}

// coreDNS stands for the CoreDNS of a cluster that the inputs only refer to.
func coreDNS() *policy.Workload {
	return &policy.Workload{
		Kind: "Deployment", Namespace: policy.Known("kube-system"), Name: policy.Known("coredns"),
		Pod: &policy.Pod{Labels: policy.Labels{Items: []policy.Label{
			{Key: policy.Known("eks.amazonaws.com/component"), Value: policy.Known("coredns")},
			{Key: policy.Known("k8s-app"), Value: policy.Known("kube-dns")},
			{Key: policy.Known("pod-template-hash"), Value: policy.Value{Unknown: &policy.Doubt{}}},
		}}},
	}
}

func checkCoreDNS(s *scope) {
	dns := coreDNS()
	if !s.cluster.FargateOnly || s.cluster.Place(dns).Class != policy.Unmatched {
		return
	}
	for _, p := range s.workloads {
		// An add-on can give CoreDNS more labels, by which a selector may take it.
		if p.Class != policy.Unmatched && isCoreDNS(p.Workload) {
			return
		}
	}
	f := Finding{
		Subject: dns.Subject(),
		Message: "CoreDNS has nowhere to run: no profile selects it, and the cluster has no other nodes, so no pod will resolve a name",
		Fix:     "add a selector with the namespace kube-system and the label k8s-app=kube-dns",
	}
	if len(s.cluster.Profiles) > 0 {
		f.At = Place{policy.Locate(s.cluster.Profiles[0].Origin), "no profile of this cluster selects CoreDNS"}
	}
	s.report(f)
}
