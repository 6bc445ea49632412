package rules

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var coreDNSStranded = Rule{
	ID: "coredns-stranded", Severity: Error,
	Summary: "No profile takes CoreDNS, and it has no node to run on",
	Explanation: `With no profile and no node for CoreDNS, nothing in the cluster can resolve a name. Add a profile for the namespace kube-system and the label k8s-app=kube-dns.

It is a warning if the lack of nodes is only inferred. It is also a warning if Karpenter gives the only nodes and itself needs CoreDNS, as its chart does from 0.34: each then waits for the other.`,
	Evidence:     "Karpenter's troubleshooting guide, eksctl-io/eksctl#2268, gruntwork-io/kubergrunt#221, aws/karpenter-provider-aws#1835.",
	checkCluster: checkCoreDNS,
}

var coreDNSLabels = map[string]string{"k8s-app": "kube-dns"}

// mayStrandCoreDNS reports whether the cluster has a CoreDNS that no profile takes. One that the inputs create has it only if they install it.
func (s *scope) mayStrandCoreDNS() bool {
	isInstalled := s.cluster.Nodes.IsStated || !s.cluster.Created || slices.ContainsFunc(s.cluster.Workloads, (*policy.Workload).IsCoreDNS)
	return isInstalled && s.cluster.TakesCoreDNS() == policy.No
}

func checkCoreDNS(s *scope) {
	switch kind := s.cluster.Nodes.Kind; {
	case kind == policy.SomeNodes || kind == "" || !s.mayStrandCoreDNS():
	case kind == policy.KarpenterNodes:
		checkKarpenterWaits(s)
	case kind == policy.NoNodesStated || len(s.cluster.Profiles) > 0:
		reportStrandedCoreDNS(s)
	}
}

func reportStrandedCoreDNS(s *scope) {
	dns := policy.CoreDNS()
	f := Finding{
		Subject: dns.Subject(),
		Message: "CoreDNS has nowhere to run: no profile selects it, and the cluster has no other nodes, so no pod will resolve a name",
	}
	if !s.cluster.Nodes.IsStated {
		f.doubts = weak
		f.Message = "CoreDNS may have nowhere to run: no profile selects it, and the inputs create the cluster with no nodes; no pod would then resolve a name"
		if others := namesOf(slices.DeleteFunc(s.maybeStranded(), (*policy.Workload).IsCoreDNS)); len(others) > 0 {
			f.Message += ", and " + listed(others, "and") + " would stay Pending too"
			f.merging.sameAs = strings.Join(others, ",") // so one more is news
		}
	}
	if len(s.cluster.Profiles) > 0 {
		f.At = Place{policy.Locate(s.cluster.Profiles[0].Origin), "no profile of this cluster selects CoreDNS"}
	}
	if f.At.File == "" {
		f.At.Location = policy.Locate(s.cluster.Nodes.Declared)
	}
	s.adviseProfile(&f, dns.Namespace, coreDNSLabels)
	if why := s.cluster.Nodes.Unread; why != nil {
		f.Related = append(f.Related, Place{policy.Locate(why.Origin), "this may add nodes: " + why.Cause})
	}
	s.explainNodes(&f)
	s.report(f)
}

// waitsForCoreDNS reports whether a workload is a Karpenter that cannot start without CoreDNS.
func waitsForCoreDNS(w *policy.Workload) bool {
	return w.IsKarpenter() && !w.FromCluster && w.Pod.UsesClusterDNS == policy.Yes
}

func checkKarpenterWaits(s *scope) {
	for i := range s.workloads {
		p := &s.workloads[i]
		if !waitsForCoreDNS(p.Workload) || !p.isBound() {
			continue
		}
		f := Finding{
			Message: "resolves names through CoreDNS, which no profile selects and which waits for a node from Karpenter; in a new cluster neither starts",
			At:      Place{p.LocateInPod("spec", "dnsPolicy"), "its dnsPolicy is ClusterFirst"},
			doubts:  weak,
		}
		s.adviseProfile(&f, policy.Known("kube-system"), coreDNSLabels)
		f.Fix = "set Karpenter's dnsPolicy to Default; or " + f.Fix
		s.explainNodes(&f)
		s.reportWorkload(p, f)
	}
}
