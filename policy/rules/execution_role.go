package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

const fargateService = "eks-fargate-pods.amazonaws.com"

var executionRole = Rule{
	ID: "execution-role", Severity: Error,
	Summary: "A profile's pod execution role cannot do its job",
	Explanation: `It is an error if the role does not trust ` + fargateService + `: creating the profile fails with "Misconfigured PodExecutionRole Trust Policy". It is also an error if a node group of the cluster has the same role: aws-auth maps a role to one user name, so the EC2 nodes go NotReady.

It is a warning if the role has no policy at all, since pods then cannot pull images from ECR, or if its ARN has a path. Which permissions a policy grants is not checked. A role that is declared elsewhere is checked only for its ARN. Nothing is said of a missing policy if a module that is not on disk is given the role, or if an attachment may name it.`,
	Evidence: "Documented by AWS (EKS User Guide). The message about trust is in the retry code of Terraform's AWS provider, and eksctl-io/eksctl#2290 implies the NotReady nodes. " +
		"No report was found of a role with no policy or with a path.",
	checkCluster: checkExecutionRoles,
}

func checkExecutionRoles(s *scope) {
	for _, p := range s.resources.profiles {
		field := p.Data.Get("pod_execution_role_arn")
		if field == nil || field.Value.Is("") {
			continue
		}
		r := s.resources.roleIn(p.Object, field)
		checkNodeRole(s, p, field, r)
		checkRolePath(s, p, field, r)
		// Every role has a trust policy. One that is given without it is known only by its address.
		if r.declared != nil && r.declared.Data.Get("assume_role_policy") != nil {
			checkTrust(s, p, field, r.declared)
			checkPolicies(s, p, field, r)
		}
	}
}

func checkTrust(s *scope, p profileResource, field *policy.Data, declared *policy.Object) {
	document := declared.Data.Get("assume_role_policy")
	if statements := oneOrMany(document.Get("Statement")); len(statements) > 0 && !slices.ContainsFunc(statements, mayTrustFargate) {
		s.reportProfile(p.profile, Finding{
			cause: "trust", At: placeOf(declared, document, "this trust policy"), Related: []Place{placeOf(p.Object, field, "the profile's role")},
			Message: "has the role " + declared.Address + ", which does not trust " + fargateService + `, so creating it fails with "Misconfigured PodExecutionRole Trust Policy"`,
			Fix:     "allow sts:AssumeRole to the service " + fargateService + " in the role's trust policy",
		})
	}
}

func mayTrustFargate(statement *policy.Data) bool {
	if statement.Scalar("Effect").Is("Deny") {
		return false
	}
	actions := scalars(statement, "Action")
	if len(actions) > 0 && !slices.ContainsFunc(actions, func(action *policy.Data) bool {
		pattern := action.Value.Map(strings.ToLower)
		return policy.MatchValue(pattern, policy.Known("sts:assumerole")) != policy.No
	}) {
		return false
	}
	// The service has other names in other partitions.
	return len(scalars(statement, "NotPrincipal")) > 0 || slices.ContainsFunc(scalars(statement, "Principal"), func(principal *policy.Data) bool {
		name := principal.Value.Map(strings.ToLower)
		return name.Is("*") || policy.MatchValue(policy.Known("eks-fargate-pods.*amazonaws.com*"), name) != policy.No ||
			policy.MatchValue(policy.Known("eks-fargate-pods.*.gov"), name) != policy.No
	})
}

func checkPolicies(s *scope, p profileResource, field *policy.Data, r role) {
	if len(scalars(r.declared.Data, "inline_policy", "managed_policy_arns")) > 0 || s.resources.mayBeUsedUnseen(r.declared, r.name) {
		return
	}
	for _, kind := range []string{"aws_iam_role_policy", "aws_iam_role_policy_attachment", "aws_iam_role_policy_attachments_exclusive", "aws_iam_policy_attachment"} {
		for _, attachment := range s.resources.byKind[kind] {
			if slices.ContainsFunc(scalars(attachment.Data, "role", "roles", "role_name"), func(named *policy.Data) bool {
				return s.resources.roleIn(attachment, named).mayBe(r)
			}) {
				return
			}
		}
	}
	s.reportProfile(p.profile, Finding{
		cause: "policy", Severity: Warning, At: placeOf(r.declared, nil, "this role"), Related: []Place{placeOf(p.Object, field, "the profile's role")},
		Message: "has the role " + r.declared.Address + ", which has no policy, so its pods cannot pull images from ECR (ImagePullBackOff)",
		Fix:     "attach AmazonEKSFargatePodExecutionRolePolicy to the role",
	})
}

func checkNodeRole(s *scope, p profileResource, field *policy.Data, r role) {
	for _, group := range slices.Concat(s.resources.byKind["aws_eks_node_group"], s.resources.byKind["aws_autoscaling_group"]) {
		own := cmp.Or(group.Data.Get("node_role_arn"), s.resources.instanceRoleOf(group))
		if own == nil || group.Uncertain != nil || !isSameCluster(p.Object, group) && !hasClusterTag(group, s.cluster.Name) {
			continue
		}
		if r.declared != nil && r.declared.Uncertain == nil && r.declared == s.resources.target(group, own, "aws_iam_role") ||
			strings.HasPrefix(field.Value.Text, "arn:") && policy.Equal(own.Value, field.Value) == policy.Yes {
			s.reportProfile(p.profile, Finding{
				cause: "nodes", At: placeOf(p.Object, field, "this role"), Related: []Place{placeOf(group, own, "the nodes have it too")},
				Message: "has the same role as " + group.Address + ", so those EC2 nodes go NotReady",
				Fix:     "give the profile a role of its own",
			})
			return
		}
	}
}

// instanceRoleOf returns the field that names the role of self-managed nodes, or nil.
func (x *resourceIndex) instanceRoleOf(nodes *policy.Object) *policy.Data {
	template := x.launchTemplateOf(nodes)
	if template == nil {
		return nil
	}
	for _, block := range oneOrMany(template.Data.Get("iam_instance_profile")) {
		profile := x.target(template, cmp.Or(block.Get("arn"), block.Get("name")), "aws_iam_instance_profile")
		if profile == nil || block.Uncertain != nil {
			continue
		}
		if roles := scalars(profile.Data, "role"); len(roles) == 1 && roles[0].Uncertain == nil {
			return roles[0]
		}
	}
	return nil
}

func checkRolePath(s *scope, p profileResource, field *policy.Data, r role) {
	at := placeOf(p.Object, field, "this role")
	var related []Place
	_, rest, _ := strings.Cut(field.Value.Text, ":role/")
	hasPath := strings.Contains(rest, "/")
	if path := cmp.Or(r.declared, &policy.Object{}).Data.Get("path"); path != nil && len(path.Value.Text) > 1 {
		hasPath, at, related = true, placeOf(r.declared, path, "this path"), []Place{placeOf(p.Object, field, "the profile's role")}
	}
	if hasPath {
		s.reportProfile(p.profile, Finding{
			cause: "path", Severity: Warning, At: at, Related: related,
			Message: `has a role whose ARN has a path, which EKS does not support: pods can stay Pending with "Pod execution role is not found in auth config"`,
			Fix:     "use a role whose path is /",
		})
	}
}
