package cloudformation

import (
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

const autoScalingGroupType = "AWS::AutoScaling::AutoScalingGroup"

// addNodeSign records a node group, or an Auto Scaling group, which may be a self-managed one.
func (t *template) addNodeSign(resource *doctree.Node) {
	kind := resource.Scalar("Type")
	if kind != nodeGroupType && kind != autoScalingGroupType {
		return
	}
	if exists, _ := t.exists(resource); !exists {
		return
	}
	sign := input.NodeSign{Kind: input.NodeGroupSign}
	if kind == nodeGroupType {
		sign.In = t.clusterOf(resource, "ClusterName")
	}
	t.NodeSigns = append(t.NodeSigns, sign)
}

// Nodes reads a template of self-managed nodes, which has no resource of EKS to tell which cluster they join.
var Nodes = input.Format{Read: readNodes, Markers: nodeMarkers}

// nodeMarkers are the policy of a node's role, and the two ways in which a node joins a cluster.
var nodeMarkers = []string{"AmazonEKSWorkerNode", "/etc/eks/bootstrap.sh", "node.eks.aws"}

func readNodes(doc input.Document) (input.Result, bool) {
	resources := doc.Root.Get("Resources")
	if !resources.Is(doctree.Map) || !declares(resources, autoScalingGroupType, "AWS::EC2::Instance", "AWS::EC2::SpotFleet") {
		return input.Result{}, false
	}
	return input.Result{NodeSigns: []input.NodeSign{{Kind: input.NodeGroupSign, In: input.AnyCluster}}}, true
}
