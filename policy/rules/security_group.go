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
	Explanation: `Pods on Fargate get the cluster's primary security group. Nodes whose launch template names other groups do not, as with terraform-aws-modules/eks from version 18. With no rule between the two, DNS lookups fail for the pods on the other side from CoreDNS, and metrics-server logs "Failed to scrape node".

The module's cluster_security_group_id and source_cluster_security_group mean its extra group, which Fargate does not get. The primary one is cluster_primary_security_group_id.

It is also reported if the rules between the two leave UDP port 53 closed towards CoreDNS, and in three more cases:

- The groups of an ECR or STS endpoint with private DNS admit no pod on Fargate on port 443. Image pulls and calls to STS then time out.
- A database, cache or EFS mount target admits a group of the cluster, such as that of vpc_config, but no group that a pod has. Connections time out. It is not reported if some nodes may have that group.
- A SecurityGroupPolicy gives a pod groups that the control plane does not admit on port 443. They take the place of the primary group, so the pod's node never joins: "Pod provisioning timed out".

Nothing is reported if an ingress rule may let the traffic in: by a group, by any range of addresses, or by an unknown. Nor is it if one of the groups is declared elsewhere, or is given to a module that is not on disk. Egress rules are not looked at.`,
	Evidence: "Documented by AWS (EKS User Guide) and in the module's source, and seen in terraform-aws-modules/terraform-aws-eks#1900, #2990 and #3396. " +
		"The guide also states the needs of endpoints and of a SecurityGroupPolicy, which aws/amazon-vpc-cni-k8s#1695 shows. Closed DNS and the database are from public repairs.",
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
	for _, p := range s.inNamespace(policy.Known("kube-system")) {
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
