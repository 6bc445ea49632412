package terraform

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/published"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
)

// nodeWords name a module that makes nodes, such as cloudposse/eks-node-group or terraform-aws-modules/autoscaling.
var nodeWords = []string{"asg", "autoscaling", "castai", "node", "nodegroup", "nodegroups", "nodepool", "nodes", "ocean", "worker", "workers"}

// noteNodesOf records the sign of nodes that a module which is not on disk gives, if any.
func (r *root) noteNodesOf(s *site, call *config.Declaration, source string) {
	described := describeCall(call, source)
	own, arguments := ownWords(described), envname.Words(strings.Join(described.Arguments, " "))
	isGivenName := slices.Contains(arguments, "cluster") && !isForAWSAlone(own) && !published.MakesNoProfiles(source)
	switch {
	case hasAny(own, nodeWords):
		r.Found.NodeSigns = append(r.Found.NodeSigns, input.NodeSign{Kind: input.NodeGroupSign})
	case isGivenName || isGivenCluster(s.parent.module, call):
		r.Found.NodeSigns = append(r.Found.NodeSigns, input.NodeSign{Kind: input.UnreadSign, Why: &policy.Doubt{
			Kind: policy.Remote, Ref: call.Address, Cause: call.Address + " is not on disk, and is given the cluster", Origin: s.at,
		}})
	}
}
