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
	Explanation: `The pod execution role must trust eks-fargate-pods.amazonaws.com, or creating the profile fails with "Misconfigured PodExecutionRole Trust Policy". It must not be a node group's role too, or those nodes go NotReady.

It is a warning if:

- The trust policy's aws:SourceArn covers only another cluster or profile.
- The role has no policy, so pods cannot pull images from ECR.
- Its ARN has a path, and the cluster does not use access entries.
- No policy has the actions that aws-logging needs for CloudWatch Logs, Firehose or Kinesis, so no logs arrive. OpenSearch and outputs with a role_arn are not checked.`,
	Evidence:     "EKS User Guide (also fargate-logging), the source of Terraform's AWS provider, and two public reports on logs. NotReady is inferred from eksctl-io/eksctl#2290. No report was found for the first three warnings.",
	checkCluster: checkExecutionRoles,
}

func checkExecutionRoles(s *scope) {
	needs := s.loggingNeeds()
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
		}
		checkPolicies(s, p, field, r, needs)
	}
}

func checkTrust(s *scope, p profileResource, field *policy.Data, declared *policy.Object) {
	document := declared.Data.Get("assume_role_policy")
	statements := oneOrMany(document.Get("Statement"))
	trusting := slices.DeleteFunc(slices.Clone(statements), func(statement *policy.Data) bool { return !mayTrustFargate(statement) })
	mayCover := func(statement *policy.Data) bool {
		return otherSource(statement, s.cluster.Name, p.profile.Name) == nil
	}
	if len(trusting) > 0 && !slices.ContainsFunc(trusting, mayCover) {
		source := otherSource(trusting[0], s.cluster.Name, p.profile.Name)
		s.reportProfile(p.profile, Finding{
			cause: "source", doubts: weak, At: placeOf(declared, source, "this condition"), Related: []Place{placeOf(p.Object, field, "the profile's role")},
			Message: "has the role " + declared.Address + `, whose aws:SourceArn covers only another cluster or profile, so Fargate cannot assume it: "Misconfigured PodExecutionRole Trust Policy"`,
			Fix:     "let aws:SourceArn cover arn:aws:eks:REGION:ACCOUNT:fargateprofile/" + s.cluster.Name.String() + "/*",
		})
	}
	if len(statements) > 0 && len(trusting) == 0 {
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

// otherSource returns the condition on aws:SourceArn that a profile is certain not to meet, or nil.
func otherSource(statement *policy.Data, cluster, profile policy.Value) *policy.Data {
	// A profile's ARN ends in fargateprofile/CLUSTER/NAME/ID.
	end := policy.Value{Text: cluster.Text, Unknown: &policy.Doubt{Kind: policy.AfterApply}}
	if cluster.IsKnown() && cluster.Text != "" {
		end.Text += "/" + profile.Text
	}
	mayMatch := func(arn *policy.Data) bool {
		_, pattern, isProfile := strings.Cut(strings.Join(arn.Value.Pieces(), "*"), ":fargateprofile/")
		return !isProfile || strings.Contains(pattern, "$") || policy.MatchValue(policy.Known(pattern), end) != policy.No
	}
	for _, operator := range []string{"ArnLike", "ArnEquals", "StringLike", "StringEquals"} {
		for _, conditions := range oneOrMany(statement.Get("Condition", operator)) {
			for _, condition := range conditions.Items {
				arns := scalars(conditions, condition.Key)
				isCertain := conditions.Uncertain == nil && condition.Uncertain == nil && len(arns) > 0
				if strings.EqualFold(condition.Key, "aws:SourceArn") && isCertain && !slices.ContainsFunc(arns, mayMatch) {
					return arns[0]
				}
			}
		}
	}
	return nil
}

func checkPolicies(s *scope, p profileResource, field *policy.Data, r role, needs []loggingNeed) {
	documents, known := s.resources.policiesOf(r)
	if !known {
		return
	}
	at, related := placeOf(r.declared, nil, "this role"), []Place{placeOf(p.Object, field, "the profile's role")}
	if len(documents) == 0 {
		s.reportProfile(p.profile, Finding{
			cause: "policy", Severity: Warning, At: at, Related: related,
			Message: "has the role " + r.declared.Address + ", which has no policy, so its pods cannot pull images from ECR (ImagePullBackOff)",
			Fix:     "attach AmazonEKSFargatePodExecutionRolePolicy to the role",
		})
		return
	}
	lacking := slices.DeleteFunc(slices.Clone(needs), func(need loggingNeed) bool {
		return mayAllow(documents, need.action) || !need.isForEveryPod && s.resources.someRoleMayAllow(need.action)
	})
	if len(lacking) == 0 {
		return
	}
	var actions []string
	for _, need := range lacking {
		if !slices.Contains(actions, need.action) {
			actions = append(actions, need.action)
		}
	}
	s.reportProfile(p.profile, Finding{
		cause: "logs", Severity: Warning, At: at, Related: append(related, lacking[0].at),
		Message: "has the role " + r.declared.Address + ", which lacks " + listed(actions, "and") + ", so " + lacking[0].symptom + ", and CloudTrail shows AccessDenied",
		Fix:     "attach a policy that allows " + listed(actions, "and") + " to the role (iam_role_additional_policies in the EKS module)",
	})
}

// usesAccessEntries reports whether the cluster is certain to map its roles without aws-auth.
func (s *scope) usesAccessEntries() bool {
	clusters := s.resources.byKind["aws_eks_cluster"]
	return len(clusters) == 1 && slices.ContainsFunc(oneOrMany(clusters[0].Data.Get("access_config")), func(config *policy.Data) bool {
		return config.Uncertain == nil && strings.HasPrefix(config.Scalar("authentication_mode").Text, "API")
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
	if hasPath && !s.usesAccessEntries() {
		s.reportProfile(p.profile, Finding{
			cause: "path", Severity: Warning, At: at, Related: related,
			Message: `has a role whose ARN has a path, which EKS does not support: pods can stay Pending with "Pod execution role is not found in auth config"`,
			Fix:     "use a role whose path is /",
		})
	}
}
