package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// A firewall holds the ingress rules of all security groups. The cluster's primary
// group is never declared, so any group that is not declared may be that one.
type firewall struct {
	*resourceIndex
	// rules are by the group that has them, with nil for the groups that are not declared.
	rules map[*policy.Object][]ingressRule
}

type ingressRule struct {
	// owner is the group or the rule resource in which it is written.
	owner *policy.Object
	*policy.Data
}

// A traffic is what a rule may let in. The zero one is any.
type traffic struct {
	// protocols are the name and the number of one protocol.
	protocols []string
	port      int
}

var (
	anyTraffic   = traffic{}
	dnsTraffic   = traffic{[]string{"udp", "17"}, 53}
	httpsTraffic = traffic{[]string{"tcp", "6"}, 443}
)

func readFirewall(x *resourceIndex) firewall {
	f := firewall{x, map[*policy.Object][]ingressRule{}}
	for _, group := range slices.Concat(x.byKind["aws_security_group"], x.byKind["aws_default_security_group"]) {
		for _, rule := range oneOrMany(group.Data.Get("ingress")) {
			f.rules[group] = append(f.rules[group], ingressRule{group, rule})
		}
	}
	for _, rule := range slices.Concat(x.byKind["aws_security_group_rule"], x.byKind["aws_vpc_security_group_ingress_rule"]) {
		if !rule.Data.Scalar("type").Is("egress") {
			group := x.groupIn(rule, rule.Data.Get("security_group_id"))
			f.rules[group] = append(f.rules[group], ingressRule{rule, rule.Data})
		}
	}
	return f
}

// groupIn returns the security group that a field of o certainly names, or nil.
func (x *resourceIndex) groupIn(o *policy.Object, field *policy.Data) *policy.Object {
	return cmp.Or(x.target(o, field, "aws_security_group"), x.target(o, field, "aws_default_security_group"))
}

// declaredGroups returns the groups in some fields of o. It is nil unless all are declared, and one is certain to be there.
func (x *resourceIndex) declaredGroups(o *policy.Object, fields []*policy.Data) (groups []*policy.Object) {
	if !slices.ContainsFunc(fields, func(field *policy.Data) bool { return field.Uncertain == nil }) {
		return nil
	}
	for _, field := range fields {
		group := x.groupIn(o, field)
		if group == nil {
			return nil
		}
		if !slices.Contains(groups, group) {
			groups = append(groups, group)
		}
	}
	return groups
}

func (r ingressRule) mayCarry(t traffic) bool {
	protocol := cmp.Or(r.Get("protocol"), r.Get("ip_protocol")).Scalar().Map(strings.ToLower)
	if t.port == 0 || !protocol.IsKnown() || slices.Contains([]string{"", "-1", "all"}, protocol.Text) {
		return true
	}
	from, to := r.Scalar("from_port"), r.Scalar("to_port")
	first, firstErr := strconv.Atoi(from.Text)
	last, lastErr := strconv.Atoi(to.Text)
	isRange := from.IsKnown() && to.IsKnown() && firstErr == nil && lastErr == nil && first >= 0
	return slices.Contains(t.protocols, protocol.Text) && (!isRange || first <= t.port && t.port <= last)
}

func (r ingressRule) hasAddresses() bool {
	return len(scalars(r.Data, "cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "cidr_ipv4", "cidr_ipv6", "prefix_list_id")) > 0
}

func (r ingressRule) sources() []*policy.Data {
	return scalars(r.Data, "security_groups", "source_security_group_id", "referenced_security_group_id")
}

// mayAdmit reports whether a rule may let traffic in from an address of the VPC, from a group that is not declared, or from one of some groups.
func (f firewall) mayAdmit(rule ingressRule, from []*policy.Object, t traffic) bool {
	mayBeFrom := func(source *policy.Data) bool {
		group := f.groupIn(rule.owner, source)
		return group == nil || slices.Contains(from, group)
	}
	return rule.mayCarry(t) && (rule.hasAddresses() || slices.ContainsFunc(rule.sources(), mayBeFrom))
}

// groupsMayAdmit reports whether one of some declared groups may let in traffic from the primary group, or from some others.
func (f firewall) groupsMayAdmit(groups, from []*policy.Object, t traffic) bool {
	admits := func(rule ingressRule) bool { return f.mayAdmit(rule, from, t) }
	// A rule for a group that is not declared may be for one of these, as from another root.
	return slices.ContainsFunc(f.rules[nil], admits) || slices.ContainsFunc(groups, func(group *policy.Object) bool {
		return f.mayBeUsedUnseen(group, policy.Value{}) || slices.ContainsFunc(f.rules[group], admits)
	})
}

func (f firewall) mayAdmitPrimary(groups []*policy.Object, t traffic) bool {
	return f.groupsMayAdmit(groups, nil, t)
}

func (f firewall) primaryMayAdmit(groups []*policy.Object, t traffic) bool {
	mayBeGivenARule := func(group *policy.Object) bool { return f.mayBeUsedUnseen(group, policy.Value{}) }
	return slices.ContainsFunc(groups, mayBeGivenARule) || f.groupsMayAdmit(nil, groups, t)
}
