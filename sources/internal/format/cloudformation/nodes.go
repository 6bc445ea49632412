package cloudformation

import (
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// addNodeSign records a node group, or an Auto Scaling group, which may be a self-managed one.
func (t *template) addNodeSign(resource *doctree.Node) {
	kind := resource.Scalar("Type")
	if kind != nodeGroupType && kind != "AWS::AutoScaling::AutoScalingGroup" {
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
