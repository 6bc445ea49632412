package terraform

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/published"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
)

// nodeWords name a module that makes nodes, such as cloudposse/eks-node-group or terraform-aws-modules/autoscaling.
var nodeWords = []string{"asg", "autoscaling", "castai", "node", "nodegroup", "nodegroups", "nodepool", "nodes", "ocean", "worker", "workers"}

// noteNodesOf records the sign of nodes that a module which is not on disk gives, if any. name is what messages call it.
func (r *root) noteNodesOf(s *site, name string, call published.Call, isGivenCluster bool) {
	own, arguments := ownWords(call), envname.Words(strings.Join(call.Arguments, " "))
	isGivenName := slices.Contains(arguments, "cluster") && !isForAWSAlone(own) && !published.MakesNoProfiles(call.Source)
	switch {
	case hasAny(own, nodeWords):
		r.Found.NodeSigns = append(r.Found.NodeSigns, input.NodeSign{Kind: input.NodeGroupSign})
	case isGivenName || isGivenCluster:
		r.Found.NodeSigns = append(r.Found.NodeSigns, input.NodeSign{Kind: input.UnreadSign, Why: &policy.Doubt{
			Kind: policy.Remote, Ref: name, Cause: name + " is not on disk, and is given the cluster", Origin: s.at,
		}})
	}
}
