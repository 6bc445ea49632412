// Package eksapi reads Fargate profiles from the EKS API, and from saved output
// of the AWS CLI.
package eksapi

import (
	"github.com/aws/aws-sdk-go-v2/service/eks/types"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// Markers are substrings of which saved output holds at least one.
var Markers = []string{"fargateProfileName"}

const describeCommand = "aws eks describe-fargate-profile --cluster-name CLUSTER --fargate-profile-name NAME"

// Format reads saved replies of the EKS API.
var Format = input.Format{Read: Read, Markers: Markers, HoldsProfiles: true}

// Read reads the output of "aws eks describe-fargate-profile", also after
// "--query fargateProfile", and a list of either. It leaves out a profile that
// is failed or on its way out.
func Read(doc input.Document) (input.Result, bool) {
	var result input.Result
	if names := doc.Root.Get("fargateProfileNames"); names.Is(doctree.List) && isWholeReply(doc.Root) {
		result.Invalidf(names, "save the output of "+describeCommand+" for each name, or pass --eks-cluster CLUSTER",
			"this is the output of aws eks list-fargate-profiles, which has no selectors")
		// It is only a mistake when named: it is often kept beside the descriptions.
		result.Snapshot = true
		return result, true
	}
	replies := []*doctree.Node{doc.Root}
	if doc.Root.Is(doctree.List) {
		replies = doc.Root.Items()
	}
	if len(replies) == 0 || description(replies[0]) == nil {
		return result, false
	}
	for _, reply := range replies {
		if described := description(reply); described != nil {
			readDescription(&result, doctree.Placeholders(described))
			continue
		}
		result.Invalidf(reply, "list only the output of "+describeCommand, "this item does not describe a Fargate profile")
		result.Clusters = append(result.Clusters, input.Cluster{MoreProfiles: []*policy.Doubt{policy.Malformed}})
	}
	return result, true
}

// isWholeReply tells a reply from Helm values or the like that use the same key.
func isWholeReply(root *doctree.Node) bool {
	for _, member := range root.Items() {
		switch member.Key {
		case "fargateProfile", "fargateProfileNames", "nextToken", "NextToken", "ResponseMetadata":
		default:
			return false
		}
	}
	return true
}

// description returns the profile that reply describes, or nil.
func description(reply *doctree.Node) *doctree.Node {
	hasARN := func(n *doctree.Node) bool { return n.Get("fargateProfileArn").Is(doctree.String) }
	wrapped := reply.Get("fargateProfile")
	switch {
	case wrapped.Is(doctree.Map) && wrapped.Get("fargateProfileName") != nil && (hasARN(wrapped) || isWholeReply(reply)):
		return wrapped
	case reply.Is(doctree.Map) && reply.Get("fargateProfileName") != nil && reply.Get("selectors") != nil && hasARN(reply):
		return reply
	}
	return nil
}

func readDescription(result *input.Result, described *doctree.Node) {
	profile := &policy.Profile{
		Name:     result.Text(described.Get("fargateProfileName"), "a profile's name"),
		Settings: input.ProfileSettings(described.Get("podExecutionRoleArn"), described.Get("subnets")),
		Origin:   described.Get("fargateProfileName"),
	}
	selectors := described.Get("selectors")
	if selectors.Is(doctree.Null) {
		// EKS never describes a profile without them, so they were cut out.
		result.Invalidf(described, "save the whole output of "+describeCommand, "the description of profile %q has no selectors", profile.Name)
		selectors = doctree.NewUnknown(policy.Malformed, described.Span)
	}
	profile.Selectors = result.Selectors(selectors, input.SelectorKeys{Namespace: "namespace", Labels: "labels"})

	status := result.Text(described.Get("status"), "a status")
	profile.Uncertain = status.Unknown
	if status.IsKnown() {
		profile.Status = status.Text
	}
	cluster := input.Cluster{Name: result.Text(described.Get("clusterName"), "a cluster's name"), Region: input.RegionOf(described.Scalar("fargateProfileArn"))}
	switch types.FargateProfileStatus(profile.Status) {
	case "", types.FargateProfileStatusActive, types.FargateProfileStatusCreating:
		cluster.Profiles = []*policy.Profile{profile}
	}
	result.Clusters = append(result.Clusters, cluster)
}
