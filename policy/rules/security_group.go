package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var securityGroup = Rule{
	ID: "security-group", Severity: Warning,
	Summary: "Security groups cut pods on Fargate off from DNS, the control plane, an endpoint or a database",
	Explanation: `Pods on Fargate get the cluster's primary security group, and others have to admit it. In the EKS module that is cluster_primary_security_group_id, not cluster_security_group_id.

It is reported if:

- Nodes have other groups, as in the EKS module from version 18, and no rule joins the two sides or opens UDP port 53 towards CoreDNS. DNS lookups between them fail.
- An ECR or STS endpoint with private DNS does not admit the pods on port 443.
- A database, cache or EFS mount target admits a group of the cluster that no pod has.
- A SecurityGroupPolicy gives a pod only groups that the control plane does not admit on port 443, so it never starts.

Any ingress rule for a range of addresses is taken to admit the pods. Egress rules are not checked.`,
	Evidence:     "EKS User Guide, the module's source, terraform-aws-modules/terraform-aws-eks#1900, #2990 and #3396, aws/amazon-vpc-cni-k8s#1695. Closed DNS and the database are from public repairs.",
	checkCluster: checkSecurityGroups,
}

func checkSecurityGroups(s *scope) {
	i := slices.IndexFunc(s.resources.profiles, func(p profileResource) bool { return p.Uncertain == nil })
	if i < 0 {
		return
	}
	c := groupCheck{scope: s, firewall: readFirewall(s.resources), profile: s.resources.profiles[i]}
	c.checkNodes()
	c.checkEndpoints()
	c.checkStores()
	c.checkPodGroups()
}

// A groupCheck is the check of one cluster's security groups.
type groupCheck struct {
	*scope
	firewall firewall
	// profile is the first that is certain to exist.
	profile profileResource
}

func (c groupCheck) relateProfile() Place {
	return placeOf(c.profile.Object, nil, "the pods of this profile get the cluster's primary security group")
}

// checkNodes reports the first node group that is cut off, since one rule usually cures all.
func (c groupCheck) checkNodes() {
	x := c.resources
	var withoutDNS *policy.Object
	someHaveDNS, dns := false, c.whereIsDNS()
	checked := map[string]bool{}
	for _, nodes := range slices.Concat(x.byKind["aws_eks_node_group"], x.byKind["aws_autoscaling_group"]) {
		if nodes.Uncertain != nil || !isSameCluster(c.profile.Object, nodes) && !hasClusterTag(nodes, c.cluster.Name) {
			continue
		}
		groups := x.groupsOf(nodes)
		key := nodes.Origin + "\x00" + strings.Join(addresses(groups), "\x00")
		if checked[key] {
			continue
		}
		checked[key] = true
		switch {
		case groups != nil && !c.firewall.mayAdmitPrimary(groups, anyTraffic) && !c.firewall.primaryMayAdmit(groups, anyTraffic):
			c.reportNodes(nodes, "no rule joins the nodes' security group %s and the cluster's primary one, which pods on Fargate get, "+
				`so DNS lookups across the two fail, and metrics-server logs "Failed to scrape node"`)
			return
		case groups == nil,
			dns != policy.Yes && c.firewall.mayAdmitPrimary(groups, dnsTraffic),
			dns != policy.No && c.firewall.primaryMayAdmit(groups, dnsTraffic):
			someHaveDNS = true
		default:
			withoutDNS = cmp.Or(withoutDNS, nodes)
		}
	}
	// If CoreDNS is not on Fargate, it may be on the nodes that can be reached.
	if withoutDNS != nil && (dns == policy.Yes || !someHaveDNS) {
		c.reportNodes(withoutDNS, "the rules between the nodes' security group %s and the cluster's primary one, which pods on Fargate get, "+
			"leave UDP port 53 closed towards CoreDNS, so DNS lookups across the two time out")
	}
}

// reportNodes puts the names of the nodes' groups in the message.
func (c groupCheck) reportNodes(nodes *policy.Object, message string) {
	names := addresses(c.resources.groupsOf(nodes))
	c.report(Finding{
		cause: names[0], At: placeOf(nodes, nil, "these nodes"), Related: []Place{c.relateProfile()},
		Message: fmt.Sprintf(message, listed(names, "or")),
		Fix:     "give the nodes the primary group too (attach_cluster_primary_security_group in the EKS module), or add an ingress rule from each group to the other",
	})
}

// whereIsDNS reports whether CoreDNS is on Fargate. The one that comes with a cluster is older than its profile, so it may be on either side.
func (s *scope) whereIsDNS() policy.Match {
	for i := range s.workloads {
		p := &s.workloads[i]
		switch {
		case !p.IsCoreDNS():
		case p.Class == policy.Unmatched:
			return policy.No
		case p.isBound() && (p.Assumed == nil || !p.Assumed.Default):
			return policy.Yes
		}
	}
	return policy.Maybe
}

func addresses(objects []*policy.Object) (found []string) {
	for _, o := range objects {
		found = append(found, o.Address)
	}
	return found
}

func hasClusterTag(nodes *policy.Object, cluster policy.Value) bool {
	cluster.Text = "kubernetes.io/cluster/" + cluster.Text
	return slices.ContainsFunc(oneOrMany(nodes.Data.Get("tag")), func(tag *policy.Data) bool {
		return tag.Uncertain == nil && isWrittenAlike(tag.Scalar("key"), cluster)
	})
}

// groupsOf returns the security groups of some nodes, or nil unless all are declared in the input. The primary one never is.
func (x *resourceIndex) groupsOf(nodes *policy.Object) []*policy.Object {
	template := x.launchTemplateOf(nodes)
	if template == nil {
		return nil
	}
	return x.declaredGroups(template, groupFields(template))
}

func groupFields(template *policy.Object) []*policy.Data {
	fields := scalars(template.Data, "vpc_security_group_ids")
	for _, network := range oneOrMany(template.Data.Get("network_interfaces")) {
		fields = append(fields, scalars(network, "security_groups")...)
	}
	return fields
}
