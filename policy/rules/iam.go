package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// These find what a role is allowed to do.

var attachmentKinds = []string{"aws_iam_role_policy", "aws_iam_role_policy_attachment", "aws_iam_role_policy_attachments_exclusive", "aws_iam_policy_attachment"}

// policiesWithoutLogs are those of AWS that pod execution roles often have, and that allow no action of a log destination.
var policiesWithoutLogs = []string{
	"AmazonEKSFargatePodExecutionRolePolicy", "AmazonEKS_CNI_Policy", "AmazonEKSClusterPolicy", "AmazonEKSVPCResourceController",
	"AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryReadOnly", "AmazonEC2ContainerRegistryPullOnly",
}

// withoutLogs stands for the document of any of those.
var withoutLogs = &policy.Data{}

// policiesOf returns the documents of the policies that a role may have, with nil for one that
// was not read. known is false if the role may have others, as one from elsewhere does.
func (x *resourceIndex) policiesOf(r role) (documents []*policy.Data, known bool) {
	// A stand-in for a published module may give a role only an address.
	isDescribed := r.declared != nil && cmp.Or(r.declared.Data.Get("assume_role_policy"), r.declared.Data.Get("managed_policy_arns")) != nil
	if !isDescribed || x.mayBeUsedUnseen(r.declared, r.name) {
		return nil, false
	}
	for _, inline := range oneOrMany(r.declared.Data.Get("inline_policy")) {
		document := cmp.Or(inline.Get("policy"), inline.Get("PolicyDocument"))
		isSet := func(item *policy.Data) bool { return !item.Value.Is("") || len(item.Items) > 0 }
		if !inline.Value.Is("") || slices.ContainsFunc(inline.Items, isSet) { // state holds an empty one
			documents = append(documents, document)
		}
	}
	for _, arn := range scalars(r.declared.Data, "managed_policy_arns") {
		documents = append(documents, x.documentOf(r.declared, arn))
	}
	for _, kind := range attachmentKinds {
		for _, attachment := range x.byKind[kind] {
			namesRole := func(named *policy.Data) bool { return x.roleIn(attachment, named).mayBe(r) }
			if !slices.ContainsFunc(scalars(attachment.Data, "role", "roles", "role_name"), namesRole) {
				continue
			}
			arns := scalars(attachment.Data, "policy_arn", "policy_arns")
			for _, arn := range arns {
				documents = append(documents, x.documentOf(attachment, arn))
			}
			if len(arns) == 0 {
				documents = append(documents, attachment.Data.Get("policy"))
			}
		}
	}
	return documents, true
}

// documentOf returns the document of the policy whose ARN is in a field of o, or nil.
func (x *resourceIndex) documentOf(o *policy.Object, arn *policy.Data) *policy.Data {
	if declared := cmp.Or(x.target(o, arn, "aws_iam_policy"), x.target(o, arn, "aws_iam_policy_attachment")); declared != nil {
		return declared.Data.Get("policy")
	}
	pieces := arn.Value.Pieces()
	end := pieces[len(pieces)-1]
	if slices.Contains(policiesWithoutLogs, end[strings.LastIndex(end, "/")+1:]) {
		return withoutLogs
	}
	return nil
}

// mayAllow reports whether one of some policies may allow an action of a log destination, on any resource.
func mayAllow(documents []*policy.Data, action string) bool {
	covers := func(pattern *policy.Data) bool {
		return policy.MatchValue(pattern.Value.Map(strings.ToLower), policy.Known(strings.ToLower(action))) != policy.No
	}
	allows := func(statement *policy.Data) bool {
		mayCover := len(scalars(statement, "NotAction")) > 0 || slices.ContainsFunc(scalars(statement, "Action"), covers)
		return mayCover && !statement.Scalar("Effect").Is("Deny")
	}
	return slices.ContainsFunc(documents, func(document *policy.Data) bool {
		statements := oneOrMany(document.Get("Statement"))
		isUnread := len(statements) == 0 && document != withoutLogs
		return isUnread || slices.ContainsFunc(statements, allows)
	})
}

// someRoleMayAllow reports whether the role of any profile may allow an action.
func (x *resourceIndex) someRoleMayAllow(action string) bool {
	return slices.ContainsFunc(x.profiles, func(p profileResource) bool {
		field := p.Data.Get("pod_execution_role_arn")
		if field == nil {
			return true
		}
		documents, known := x.policiesOf(x.roleIn(p.Object, field))
		return !known || mayAllow(documents, action)
	})
}
