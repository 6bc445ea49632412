package policy

// A NodeKind says what could run a pod that no profile takes. Its text is "nodes" in JSON.
type NodeKind string

// The kinds. The zero value is taken as SomeNodes.
const (
	// SomeNodes is for a cluster with a sign of nodes, and for one that the inputs do not create.
	SomeNodes NodeKind = "some"
	// KarpenterNodes is for a cluster whose only nodes are those that Karpenter launches.
	KarpenterNodes NodeKind = "karpenter"
	// MaybeNoNodes is for a cluster that is created with no sign of nodes, where CoreDNS has
	// no profile or something unread is given the cluster. It is broken, or gets nodes elsewhere.
	MaybeNoNodes NodeKind = "maybe-none"
	// NoNodesInferred is for a cluster that is created with no sign of nodes, and with a profile for CoreDNS.
	NoNodesInferred NodeKind = "none-inferred"
	// NoNodesStated is for a cluster of which the user says "fargate-only".
	NoNodesStated NodeKind = "none"
)

// Nodes says what a cluster has besides Fargate, and what that conclusion rests on.
type Nodes struct {
	Kind NodeKind
	// IsStated is set if a flag or a configuration file says so.
	IsStated bool
	// HasAutoMode is set if some of them may be those of EKS Auto Mode.
	HasAutoMode bool
	// Declared is where the cluster is created. It may be nil.
	Declared Locator
	// Unread is what could add nodes out of sight, for [MaybeNoNodes]. It may be nil.
	Unread *Doubt
}

// HasOnlyFargate reports whether the cluster is said or seen to have no other nodes.
func (c *Cluster) HasOnlyFargate() bool {
	return c.Nodes.Kind == NoNodesStated || c.Nodes.Kind == NoNodesInferred
}

// MayHaveOnlyFargate reports whether nothing shows that the cluster has other nodes.
func (c *Cluster) MayHaveOnlyFargate() bool {
	return c.HasOnlyFargate() || c.Nodes.Kind == MaybeNoNodes
}

// HasNodeFor reports whether the pods of w have a node to run on, if no profile takes them.
func (c *Cluster) HasNodeFor(w *Workload) Match {
	switch {
	case w.Observed() && w.Phase == "Running" && !w.IsOnFargate():
		return Yes
	case c.HasOnlyFargate(), w.Pod.FargateNodeDemand() != nil && !w.IsDaemon(), c.Nodes.Kind == KarpenterNodes && w.IsKarpenter():
		return No
	case c.Nodes.Kind == MaybeNoNodes:
		return Maybe
	}
	return Yes
}

// IsOnFargate reports whether w is a pod that EKS has admitted to Fargate.
func (w *Workload) IsOnFargate() bool {
	_, isLabelled := w.Pod.Labels.Get(ProfileLabel)
	return w.Observed() && isLabelled
}

// IsKarpenter reports whether w is Karpenter's controller.
func (w *Workload) IsKarpenter() bool {
	return w.Owner().Kind == "Deployment" && w.Pod.Labels.Has("app.kubernetes.io/name", "karpenter") == Yes
}

// IsCoreDNS reports whether w is the cluster's DNS server.
func (w *Workload) IsCoreDNS() bool {
	return w.Namespace.Is("kube-system") && w.Pod.Labels.Has("k8s-app", "kube-dns") == Yes
}

// CoreDNS returns a workload that stands for the CoreDNS which EKS installs.
func CoreDNS() *Workload {
	return &Workload{
		Kind: "Deployment", Namespace: Known("kube-system"), Name: Known("coredns"),
		Pod: &Pod{Labels: Labels{Items: []Label{
			{Key: Known("eks.amazonaws.com/component"), Value: Known("coredns")},
			{Key: Known("k8s-app"), Value: Known("kube-dns")},
			{Key: Known("pod-template-hash"), Value: Value{Unknown: &Doubt{}}},
		}}},
	}
}

// TakesCoreDNS reports whether a profile selects CoreDNS. An add-on can give it more labels, by which a selector may take it.
func (c *Cluster) TakesCoreDNS() Match {
	takes := func(w *Workload) Match {
		return map[Class]Match{SelectorHit: Yes, OnFargate: Yes, Undetermined: Maybe}[c.Place(w).Class]
	}
	best := takes(CoreDNS())
	for _, w := range c.Workloads {
		if best != Yes && w.IsCoreDNS() {
			best = max(best, takes(w))
		}
	}
	return best
}

// FargateNodeDemand returns a requirement of the pod that is certain to admit only Fargate's nodes, or nil.
func (p *Pod) FargateNodeDemand() *NodeRequirement {
	demandIn := func(term []NodeRequirement) *NodeRequirement {
		for i, r := range term {
			if r.Key.Is(ComputeType) && r.Operator == "In" && len(r.Values) == 1 && r.Values[0].Is("fargate") {
				return &term[i]
			}
		}
		return nil
	}
	if demand := demandIn(p.NodeSelector); demand != nil || len(p.NodeAffinity) == 0 {
		return demand
	}
	for _, term := range p.NodeAffinity {
		if demandIn(term) == nil {
			return nil // a node need meet only one term
		}
	}
	return demandIn(p.NodeAffinity[0])
}
