package input

import "github.com/fargatelint/fargatelint/policy"

// A SignKind is a way in which the inputs show that a cluster has nodes.
type SignKind int

// The kinds of sign.
const (
	// NodeGroupSign is a managed or self-managed group, or anything else that stands for ordinary nodes.
	NodeGroupSign SignKind = iota
	AutoModeSign
	KarpenterSign
	// NodeRoleSign is a role for nodes, which may be those of Karpenter.
	NodeRoleSign
	// UnreadSign is something unread that is given the cluster, and so may add nodes to it.
	UnreadSign
)

// A NodeSign shows that a cluster has nodes besides Fargate's, or that it may.
type NodeSign struct {
	Kind SignKind
	// In is the cluster that it names. If it is zero, the sign goes where its input does.
	In ClusterRef
	// Why is set for an [UnreadSign].
	Why *policy.Doubt
}

// AnyCluster is for a sign that does not tell which cluster it is for. It then counts for all.
var AnyCluster = ClusterRef{Name: policy.Value{Unknown: &policy.Doubt{Kind: policy.Unset, Ref: "the cluster of some nodes"}}}
