package tfresource

import (
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// MakesNodes reports whether resources of a type are a cluster's nodes, or may be.
func MakesNodes(resourceType string) bool {
	row := kinds.InTerraform(resourceType)
	return row != nil && (row.Name == kinds.NodeGroup || row.Name == kinds.AutoScalingGroup) || slices.Contains(otherNodeMakers, resourceType)
}

// otherNodeMakers matter only in that they exist.
var otherNodeMakers = []string{"spotinst_ocean_aws", "spotinst_elastigroup_aws", "castai_eks_cluster", "aws_spot_fleet_request", "aws_ec2_fleet", "aws_cloudformation_stack"}

func (b *builder) addNodeSign(resource input.Resource) {
	b.NodeSigns = append(b.NodeSigns, input.NodeSign{Kind: input.NodeGroupSign, In: b.clusterOf(resource)})
}
