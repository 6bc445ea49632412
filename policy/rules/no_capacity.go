package rules

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var noCapacity = Rule{
	ID: "no-capacity", Severity: Error,
	Summary: "No profile takes a workload, and it has no node to run on",
	Explanation: `No profile takes the pods and no node can, so they stay Pending with "0/N nodes are available". That happens in a cluster with only Fargate, to a pod that asks for a Fargate node, and to Karpenter if it has only its own nodes. Add a new profile, since editing one deletes its pods. If the nodes are declared elsewhere, name that path or pass --fargate-only=false.

It is one warning for the cluster if the inputs leave open whether it has nodes. A DaemonSet in a cluster with only Fargate gets a warning, unless it only serves nodes, as kube-proxy does.`,
	Evidence:      "EKS User Guide (fargate), and the node affinity of Karpenter's chart.",
	checkWorkload: checkNoCapacity,
	checkCluster:  checkDoubtfulCapacity,
}

func checkNoCapacity(s *scope, p *placed) {
	if p.Class != policy.Unmatched || s.cluster.HasNodeFor(p.Workload) != policy.No {
		return
	}
	switch {
	case p.IsDaemon():
		checkIdleDaemonSet(s, p)
	case p.Pod.FargateNodeDemand() != nil && !s.cluster.HasOnlyFargate():
		reportFargateNodeDemand(s, p)
	case isStrandingOpen(s.cluster, p.Workload), p.IsAddon() && p.IsCoreDNS() && p.Exemption == "":
		// The first is listed as not checked, and coredns-stranded says the second better.
	default:
		reportStranded(s, p)
	}
}

// isStrandingOpen reports whether a workload has nowhere to run only if two guesses both hold: that of the nodes, and that of its own place.
func isStrandingOpen(cluster *policy.Cluster, w *policy.Workload) bool {
	return !cluster.Nodes.IsStated && (hasNoNamespace(w) || w.Doubts.Has(policy.GuessedCluster) || w.Doubts.Has(policy.SetAside))
}

// hasNoNamespace reports whether nothing gives a workload its namespace. Any other than "default" is one that the user gave.
func hasNoNamespace(w *policy.Workload) bool {
	return w.Doubts.Has(policy.GuessedNamespace) && w.Namespace.Is("default")
}

func reportStranded(s *scope, p *placed) {
	lack := "the cluster has no other nodes"
	if s.cluster.Nodes.Kind == policy.KarpenterNodes {
		lack = "the cluster's only nodes are those that it would launch itself"
	}
	f := Finding{
		Message: "has nowhere to run: no profile selects it, and " + lack,
		At:      Place{p.Locate(), "no profile selects this"},
		doubts:  weakIf(p.Unread() != nil),
	}
	if p.Exemption == "" {
		s.adviseProfile(&f, p.Namespace, nil)
		f.Fix += "; or give the pod the namespace and labels that one selects"
	} else {
		f.Message = "has nowhere to run: " + p.Exemption + ", and " + lack
		f.Fix = "remove the annotation" + p.inValue("metadata", "annotations", policy.ComputeType)
		f.At = Place{p.LocateInPod("metadata", "annotations", policy.ComputeType), "this keeps it off Fargate"}
	}
	s.explainNodes(&f)
	s.reportWorkload(p, f)
}

// explainNodes says what the conclusion about the cluster's nodes rests on, and how to correct it.
func (s *scope) explainNodes(f *Finding) {
	nodes := s.cluster.Nodes
	if nodes.IsStated {
		return
	}
	because := "this creates the cluster, and no input gives it nodes"
	switch nodes.Kind {
	case policy.KarpenterNodes:
		because = "this creates the cluster, and no input gives it a node group or Auto Mode"
	case policy.NoNodesInferred:
		because += "; CoreDNS has a profile"
	}
	f.Related = append(f.Related, Place{policy.Locate(nodes.Declared), because})
	f.Fix += `. If the cluster gets nodes elsewhere, name that path too, or say so with --fargate-only=false or "fargate-only: false"`
}

func reportFargateNodeDemand(s *scope, p *placed) {
	f := Finding{
		Message: "has nowhere to run: it asks for a Fargate node, and " + cmp.Or(p.Exemption, "no profile selects it") + ", so it gets none",
		Fix:     "to run it on nodes, remove the demand for " + policy.ComputeType + ": fargate; otherwise have a profile take it",
		At:      Place{p.LocateInPod(p.Pod.FargateNodeDemand().Path...), "this admits only Fargate's nodes"},
		doubts:  weakIf(hasNoNamespace(p.Workload) && p.Exemption == ""),
	}
	s.reportWorkload(p, f)
}

// nodePlumbing finds the DaemonSets that serve a node itself, and so are missed by no one where there is none.
var nodePlumbing = regexp.MustCompile(`aws-node|kube-proxy|csi|cni|device-plugin|pod-identity|termination-handler|node-exporter|node-local-dns|node-problem|calico|cilium`)

func checkIdleDaemonSet(s *scope, p *placed) {
	if p.Kind != "DaemonSet" || p.FromCluster || p.IsAddon() || nodePlumbing.MatchString(p.Name.Text) || p.Doubts.Has(policy.GuessedCluster) {
		return
	}
	if fits, _ := p.Pod.FitsFargateNode(); p.Pod.ToleratesFargate != nil && fits != policy.No {
		return // daemonset-on-fargate reports its Pending pods
	}
	// A chart's node plugin comes with a controller, which is what was wanted.
	isOfItsRelease := func(other placed) bool {
		release, found := p.Pod.Labels.Get("app.kubernetes.io/instance")
		return found && !other.IsDaemon() && other.Origin == p.Origin && other.Pod.Labels.Has("app.kubernetes.io/instance", release.Value.Text) == policy.Yes
	}
	if slices.ContainsFunc(s.workloads, isOfItsRelease) {
		return
	}
	f := Finding{
		Message: "never runs: Fargate takes no DaemonSet, and the cluster has no other nodes",
		Fix:     "run it as a sidecar of the pods that need it, or remove it; for logs, use Fargate's own router (the ConfigMap aws-logging)",
		At:      Place{p.Locate(), "this has no node"},
		doubts:  weak,
	}
	s.explainNodes(&f)
	s.reportWorkload(p, f)
}

// checkDoubtfulCapacity gives one warning to a cluster that may have no nodes, unless coredns-stranded has given it.
func checkDoubtfulCapacity(s *scope) {
	if s.cluster.Nodes.Kind != policy.MaybeNoNodes || len(s.cluster.Profiles) == 0 || s.mayStrandCoreDNS() {
		return
	}
	stranded := s.maybeStranded()
	if len(stranded) == 0 {
		return
	}
	first := stranded[0]
	f := Finding{
		cause: "cluster", Subject: first.Subject(), doubts: weak,
		Message: listed(namesOf(stranded), "and") + " may have nowhere to run: no profile selects them, and the inputs create the cluster with no nodes",
		At:      Place{first.Locate(), "no profile selects this"},
		merging: merging{sameAs: strings.Join(namesOf(stranded), ",")},
	}
	s.adviseProfile(&f, first.Namespace, nil)
	if why := s.cluster.Nodes.Unread; why != nil {
		f.Related = append(f.Related, Place{policy.Locate(why.Origin), "this may add nodes: " + why.Cause})
	}
	s.explainNodes(&f)
	s.report(f)
}

// maybeStranded returns the workloads that are certainly in the cluster, and that would need a node.
func (s *scope) maybeStranded() (stranded []*policy.Workload) {
	for _, p := range s.workloads {
		if p.Class == policy.Unmatched && !p.IsDaemon() && !isStrandingOpen(s.cluster, p.Workload) && !p.Doubts.Has(policy.MayNotExist) {
			stranded = append(stranded, p.Workload)
		}
	}
	return stranded
}

// namesOf returns each controller once, as in "Deployment shop/api".
func namesOf(workloads []*policy.Workload) (names []string) {
	for _, w := range workloads {
		names = append(names, strings.Replace(w.OwnerSubject(), "/", " ", 1))
	}
	slices.Sort(names)
	return slices.Compact(names)
}
