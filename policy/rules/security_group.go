package rules

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var securityGroup = Rule{
	ID: "security-group", Severity: Warning,
	Summary: "No security group rule joins the pods on Fargate and the EC2 nodes",
	Explanation: `Pods on Fargate get the cluster's primary security group. Nodes whose launch template names other groups do not, as with terraform-aws-modules/eks from version 18. With no rule between the two, DNS lookups fail for the pods on the other side from CoreDNS, and metrics-server logs "Failed to scrape node".

The module's cluster_security_group_id and source_cluster_security_group mean its extra group, which Fargate does not get. The primary one is cluster_primary_security_group_id.

Nothing is reported if any ingress rule may join the two, in either direction and on any port: by a group, by a range of addresses, or by an unknown. Nor is it if one of the nodes' groups is declared elsewhere, or is given to a module that is not on disk.`,
	Evidence:     "Documented by AWS (EKS User Guide) and in the module's source, and seen in terraform-aws-modules/terraform-aws-eks#1900, #2990 and #3396.",
	checkCluster: checkSecurityGroups,
}

// checkSecurityGroups reports the first node group that is cut off, since one rule usually cures all.
func checkSecurityGroups(s *scope) {
	x := s.resources
	i := slices.IndexFunc(x.profiles, func(p profileResource) bool { return p.Uncertain == nil })
	if i < 0 {
		return
	}
	p := x.profiles[i]
	checked := map[string]bool{}
	for _, nodes := range slices.Concat(x.byKind["aws_eks_node_group"], x.byKind["aws_autoscaling_group"]) {
		if nodes.Uncertain != nil || !isSameCluster(p.Object, nodes) && !hasClusterTag(nodes, s.cluster.Name) {
			continue
		}
		groups := x.groupsOf(nodes)
		var names []string
		for _, group := range groups {
			names = append(names, group.Address)
		}
		key := nodes.Origin + "\x00" + strings.Join(names, "\x00")
		if groups == nil || checked[key] {
			continue
		}
		checked[key] = true
		if x.mayJoinPrimary(groups) {
			continue
		}
		s.report(Finding{
			cause: names[0], At: placeOf(nodes, nil, "these nodes"),
			Related: []Place{placeOf(p.Object, nil, "the pods of this profile get the cluster's primary security group")},
			Message: "no rule joins the nodes' security group " + listed(names, "or") + " and the cluster's primary one, which pods on Fargate get, " +
				`so DNS lookups across the two fail, and metrics-server logs "Failed to scrape node"`,
			Fix: "give the nodes the primary group too (attach_cluster_primary_security_group in the EKS module), or add an ingress rule from each group to the other",
		})
		return
	}
}

func hasClusterTag(nodes *policy.Object, cluster policy.Value) bool {
	cluster.Text = "kubernetes.io/cluster/" + cluster.Text
	return slices.ContainsFunc(oneOrMany(nodes.Data.Get("tag")), func(tag *policy.Data) bool {
		return tag.Uncertain == nil && isWrittenAlike(tag.Scalar("key"), cluster)
	})
}

// groupsOf returns the security groups of some nodes, or nil unless all are declared in the input. The primary one never is.
func (x *resourceIndex) groupsOf(nodes *policy.Object) (groups []*policy.Object) {
	template := x.launchTemplateOf(nodes)
	if template == nil {
		return nil
	}
	fields := scalars(template.Data, "vpc_security_group_ids")
	for _, network := range oneOrMany(template.Data.Get("network_interfaces")) {
		fields = append(fields, scalars(network, "security_groups")...)
	}
	// With none at all, EKS gives them the primary one.
	if !slices.ContainsFunc(fields, func(field *policy.Data) bool { return field.Uncertain == nil }) {
		return nil
	}
	for _, field := range fields {
		group := x.target(template, field, "aws_security_group")
		if group == nil {
			return nil
		}
		if !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	return groups
}

// mayJoinPrimary reports whether an ingress rule may let traffic pass between one of the groups and the cluster's primary one.
func (x *resourceIndex) mayJoinPrimary(groups []*policy.Object) bool {
	// to is nil for a group that is not declared, which may be the primary one or any other.
	mayJoin := func(o, to *policy.Object, rule *policy.Data) bool {
		if to != nil && !slices.Contains(groups, to) {
			return false
		}
		if len(scalars(rule, "cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "cidr_ipv4", "cidr_ipv6", "prefix_list_id")) > 0 {
			return true
		}
		return slices.ContainsFunc(scalars(rule, "security_groups", "source_security_group_id", "referenced_security_group_id"), func(source *policy.Data) bool {
			from := x.target(o, source, "aws_security_group")
			return from == nil || to == nil && slices.Contains(groups, from)
		})
	}
	for _, group := range groups {
		if x.mayBeUsedUnseen(group, policy.Value{}) || slices.ContainsFunc(oneOrMany(group.Data.Get("ingress")), func(rule *policy.Data) bool { return mayJoin(group, group, rule) }) {
			return true
		}
	}
	return slices.ContainsFunc(slices.Concat(x.byKind["aws_security_group_rule"], x.byKind["aws_vpc_security_group_ingress_rule"]), func(rule *policy.Object) bool {
		return !rule.Data.Scalar("type").Is("egress") && mayJoin(rule, x.target(rule, rule.Data.Get("security_group_id"), "aws_security_group"), rule.Data)
	})
}
