package rules

import (
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var awsAuth = Rule{
	ID: "aws-auth", Severity: Warning,
	Summary: "Terraform writes mapRoles in aws-auth, and leaves out a pod execution role",
	Explanation: `EKS adds a profile's role to mapRoles in the ConfigMap aws-auth. If Terraform writes that key too, the next apply removes the entry, and new pods stay Pending with "Pod execution role is not found in auth config". Add the role to your mapRoles, or ignore changes to the data.

The rule applies to a cluster that the inputs create with the authentication mode CONFIG_MAP, the default of the EKS API and of the EKS module before version 20.`,
	Evidence:     "EKS User Guide, terraform-aws-modules/terraform-aws-eks#906, pulumi/pulumi-eks#807.",
	checkCluster: checkAWSAuth,
}

func checkAWSAuth(s *scope) {
	x := s.resources
	if clusters := x.byKind["aws_eks_cluster"]; len(clusters) != 1 || !usesOnlyConfigMap(clusters[0]) {
		return
	}
	// Nothing says which cluster a provider writes to, so of several maps any may be this one's.
	var first *policy.Object
	var mapped []role
	for _, o := range x.byKind["ConfigMap"] {
		roles := o.Data.Get("data", "mapRoles")
		if !o.Name.Is("aws-auth") || policy.Equal(o.Namespace, policy.Known("kube-system")) == policy.No || roles == nil {
			continue
		}
		// It is a text, and no list, unless Terraform writes it.
		if !roles.Value.Is("") || roles.Uncertain != nil {
			return
		}
		if o.Uncertain == nil && o.Namespace.IsKnown() && s.isOnlyClusterOf(o) {
			first = cmp.Or(first, o)
		}
		for _, entry := range roles.Items {
			for _, arn := range scalars(entry, "rolearn", "roleARN", "roleArn") {
				r := x.roleIn(o, arn)
				if name := entry.Get("rolename"); name != nil {
					r.name = name.Value
				}
				mapped = append(mapped, r)
			}
		}
	}
	for _, p := range x.profiles {
		field := p.Data.Get("pod_execution_role_arn")
		if first == nil || field == nil || field.Value.Is("") || slices.ContainsFunc(mapped, x.roleIn(p.Object, field).mayBe) {
			continue
		}
		s.reportProfile(p.profile, Finding{
			At: placeOf(first, first.Data.Get("data", "mapRoles"), "this replaces all of mapRoles"), Related: []Place{placeOf(p.Object, field, "the profile's role")},
			Message: `has a role that Terraform leaves out of aws-auth, so after an apply its pods stay Pending with "Pod execution role is not found in auth config"`,
			Fix:     "add the role to mapRoles with the username system:node:{{SessionName}} and the groups system:bootstrappers, system:nodes and system:node-proxier",
		})
	}
}

func usesOnlyConfigMap(cluster *policy.Object) bool {
	return !slices.ContainsFunc(oneOrMany(cluster.Data.Get("access_config")), func(config *policy.Data) bool {
		mode := config.Scalar("authentication_mode")
		return !mode.Is("") && !mode.Is("CONFIG_MAP")
	})
}

// isOnlyClusterOf reports whether no other cluster was given an object as well.
func (s *scope) isOnlyClusterOf(o *policy.Object) bool {
	return !slices.ContainsFunc(s.inventory.Clusters, func(other *policy.Cluster) bool {
		return other != s.cluster && slices.ContainsFunc(other.Objects, func(same *policy.Object) bool { return same.Data == o.Data })
	})
}
