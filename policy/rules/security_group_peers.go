package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// These are the parts of security-group about what pods on Fargate connect to, besides nodes.

const admitPrimary = "admit the cluster's primary group: vpc_config[0].cluster_security_group_id of aws_eks_cluster, or cluster_primary_security_group_id of the EKS module"

// checkEndpoints reports the first endpoint that pods cannot reach, since they most often share a group.
func (c groupCheck) checkEndpoints() {
	x := c.resources
	vpc := x.vpcOf(c.profile.Object)
	if vpc == nil {
		return
	}
	for _, endpoint := range x.byKind["aws_vpc_endpoint"] {
		service := serviceOf(endpoint)
		// With private DNS, the name of the service leads to the endpoint even if there is a NAT gateway.
		isUsed := slices.Contains([]string{"ecr.api", "ecr.dkr", "sts"}, service) && endpoint.Data.Scalar("private_dns_enabled").Is("true")
		if !isUsed || endpoint.Uncertain != nil || x.target(endpoint, endpoint.Data.Get("vpc_id"), "aws_vpc") != vpc {
			continue
		}
		groups := x.endpointGroups(endpoint, vpc)
		if groups == nil || c.firewall.mayAdmitPrimary(groups, httpsTraffic) {
			continue
		}
		c.report(Finding{
			cause: "endpoint " + groups[0].Address, At: placeOf(groups[0], nil, "this group"),
			Related: []Place{placeOf(endpoint, nil, "the endpoint has it"), c.relateProfile()},
			Message: fmt.Sprintf(`the security group %s of the %s endpoint admits no pod on Fargate on port 443, so calls to it time out: ImagePullBackOff, or "Pod provisioning timed out"`,
				listed(addresses(groups), "and"), service),
			Fix: "on port 443, admit the VPC's addresses, or " + admitPrimary,
		})
		return
	}
}

// serviceOf returns what follows the region in the service name of an endpoint, such as "ecr.api". It is "" if that is not known.
func serviceOf(endpoint *policy.Object) string {
	pieces := endpoint.Data.Scalar("service_name").Pieces()
	name := strings.Join(pieces, "*")
	_, name, _ = strings.Cut(name, "amazonaws.")
	_, service, _ := strings.Cut(name, ".")
	if strings.Contains(service, "*") {
		return ""
	}
	return service
}

// endpointGroups returns the groups of an endpoint, or nil unless all are declared. One with none has the VPC's default group.
func (x *resourceIndex) endpointGroups(endpoint, vpc *policy.Object) []*policy.Object {
	mayAddGroup := func(association *policy.Object) bool {
		to := x.target(association, association.Data.Get("vpc_endpoint_id"), "aws_vpc_endpoint")
		return to == nil || to == endpoint
	}
	if slices.ContainsFunc(x.byKind["aws_vpc_endpoint_security_group_association"], mayAddGroup) {
		return nil
	}
	if fields := scalars(endpoint.Data, "security_group_ids"); len(fields) > 0 {
		return x.declaredGroups(endpoint, fields)
	}
	return slices.DeleteFunc(slices.Clone(x.byKind["aws_default_security_group"]), func(group *policy.Object) bool {
		return x.target(group, group.Data.Get("vpc_id"), "aws_vpc") != vpc
	})
}

// checkStores reports the databases, caches and file systems that are open to the cluster, but to none of its pods.
func (c groupCheck) checkStores() {
	x := c.resources
	podless := c.podlessGroups()
	if len(podless) == 0 {
		return
	}
	reported := map[*policy.Object]bool{}
	for _, store := range slices.Concat(x.byKind["aws_db_instance"], x.byKind["aws_elasticache_replication_group"], x.byKind["aws_efs_mount_target"]) {
		groups := x.declaredGroups(store, scalars(store.Data, "vpc_security_group_ids", "security_group_ids", "security_groups"))
		if groups == nil || store.Uncertain != nil || reported[groups[0]] || c.firewall.mayAdmitPrimary(groups, anyTraffic) {
			continue
		}
		at, admitted := c.firewall.admission(groups, podless)
		if admitted == nil || c.firewall.groupsMayAdmit(groups, c.groupsOfPods(), anyTraffic) {
			continue
		}
		reported[groups[0]] = true
		c.report(Finding{
			cause: "store " + groups[0].Address, At: at, Related: []Place{placeOf(store, nil, "this has the group"), c.relateProfile()},
			Message: fmt.Sprintf("%s admits the security group %s, which pods on Fargate do not get, and not the cluster's primary one, so their connections time out",
				store.Address, admitted.Address),
			Fix: admitPrimary,
		})
	}
}

// admission returns a rule of some groups that admits one of some others, and that other.
func (f firewall) admission(groups, from []*policy.Object) (Place, *policy.Object) {
	for _, group := range groups {
		for _, rule := range f.rules[group] {
			for _, source := range rule.sources() {
				if admitted := f.groupIn(rule.owner, source); slices.Contains(from, admitted) {
					return placeOf(rule.owner, source, "no pod has this group"), admitted
				}
			}
		}
	}
	return Place{}, nil
}

// controlPlaneGroups returns those that the control plane has besides the primary one. known is false unless all are declared.
func (x *resourceIndex) controlPlaneGroups() (groups []*policy.Object, known bool) {
	clusters := x.byKind["aws_eks_cluster"]
	if len(clusters) != 1 {
		return nil, false
	}
	configs := oneOrMany(clusters[0].Data.Get("vpc_config"))
	if len(configs) != 1 {
		return nil, false
	}
	fields := scalars(configs[0], "security_group_ids")
	groups = x.declaredGroups(clusters[0], fields)
	return groups, groups != nil || len(fields) == 0
}

// podlessGroups returns the groups that look like the cluster's, but that no pod has: those of the control
// plane, and those that admit it on port 443 as a group for nodes does. It is nil if the groups of some nodes are not known.
func (c groupCheck) podlessGroups() []*policy.Object {
	x := c.resources
	controlPlane, _ := x.controlPlaneGroups()
	groups := slices.Clone(controlPlane)
	if controlPlane == nil || !c.areNodeGroupsKnown() {
		return nil
	}
	for _, group := range x.byKind["aws_security_group"] {
		isForNodes := slices.ContainsFunc(c.firewall.rules[group], func(rule ingressRule) bool {
			isControlPlane := func(source *policy.Data) bool { return slices.Contains(controlPlane, x.groupIn(rule.owner, source)) }
			return rule.mayCarry(httpsTraffic) && slices.ContainsFunc(rule.sources(), isControlPlane)
		})
		if isForNodes {
			groups = append(groups, group)
		}
	}
	return groups
}

// areNodeGroupsKnown reports whether the security groups of all the cluster's nodes, if it has any, can be told.
func (c groupCheck) areNodeGroupsKnown() bool {
	if c.hasNoNodes() {
		return c.cluster.MayHaveOnlyFargate()
	}
	x := c.resources
	isUnknown := func(nodes *policy.Object) bool {
		return len(oneOrMany(nodes.Data.Get("launch_template"))) > 0 && x.launchTemplateOf(nodes) == nil
	}
	managed := x.byKind["aws_eks_node_group"]
	hasLauncher := c.cluster.Nodes.HasAutoMode || slices.ContainsFunc(c.cluster.Workloads, (*policy.Workload).IsKarpenter)
	areOnlyManaged := len(managed) > 0 && len(x.byKind["aws_autoscaling_group"]) == 0 && !hasLauncher
	return areOnlyManaged && !slices.ContainsFunc(managed, isUnknown) && !x.mayBeUsedUnseen(x.byKind["aws_eks_cluster"][0], c.cluster.Name)
}

// groupsOfPods returns the declared groups that some pods may have, from their nodes or from a SecurityGroupPolicy.
func (c groupCheck) groupsOfPods() (groups []*policy.Object) {
	x := c.resources
	add := func(o *policy.Object, fields []*policy.Data) {
		for _, field := range fields {
			if group := x.groupIn(o, field); group != nil {
				groups = append(groups, group)
			} else if o.Kind == "SecurityGroupPolicy" {
				groups = append(groups, x.byKind["aws_security_group"]...) // a bare id may be any of them
			}
		}
	}
	for _, template := range x.byKind["aws_launch_template"] {
		add(template, groupFields(template))
	}
	for _, o := range c.cluster.Objects {
		if o.Kind == "SecurityGroupPolicy" {
			add(o, podGroupFields(o))
		}
	}
	return groups
}

func podGroupFields(o *policy.Object) []*policy.Data {
	return scalars(o.Data.Get("spec", "securityGroups"), "groupIds")
}

// checkPodGroups reports each SecurityGroupPolicy whose groups the control plane does not admit.
func (c groupCheck) checkPodGroups() {
	controlPlane, known := c.resources.controlPlaneGroups()
	policies := c.objects.byKind["SecurityGroupPolicy"]
	if !known {
		return
	}
	for _, o := range policies {
		if o.Data.Get("spec", "podSelector") == nil || o.Data.Get("spec", "serviceAccountSelector") != nil || !c.isCutOff(o, controlPlane) {
			continue
		}
		for _, p := range c.selectedBy(o.Namespace, o.Data.Get("spec", "podSelector")) {
			// A pod gets the groups of every policy that selects it.
			mayHelp := func(other *policy.Object) bool { return !c.isCutOff(other, controlPlane) && maySelect(other, p) }
			if !c.hasYetToStart(p) || slices.ContainsFunc(policies, mayHelp) {
				continue
			}
			c.reportWorkload(p, Finding{
				cause: "SecurityGroupPolicy/" + o.Name.String(), At: placeOf(o, podGroupFields(o)[0], "this takes the place of the primary group"),
				Message: fmt.Sprintf(`gets its security groups from the SecurityGroupPolicy %q, and the control plane admits none of them, so it stays Pending with "Pod provisioning timed out"`, o.Name),
				Fix:     "list the cluster's primary security group in groupIds too",
				Related: relateSelector(p.Placement),
			})
			break
		}
	}
}

// isCutOff reports whether the control plane is certain not to admit the groups of a SecurityGroupPolicy.
func (c groupCheck) isCutOff(o *policy.Object, controlPlane []*policy.Object) bool {
	groups := c.resources.declaredGroups(o, podGroupFields(o))
	isShared := slices.ContainsFunc(groups, func(group *policy.Object) bool { return slices.Contains(controlPlane, group) })
	return groups != nil && !isShared && !c.firewall.primaryMayAdmit(groups, httpsTraffic) && !c.firewall.groupsMayAdmit(controlPlane, groups, httpsTraffic)
}

// maySelect reports whether a SecurityGroupPolicy may apply to p, to judge by its namespace and its pod selector.
func maySelect(o *policy.Object, p *placed) bool {
	requirements, known := requirementsOf(o.Data.Get("spec", "podSelector"))
	isMissed := known && len(p.Pod.Labels.Unknowns()) == 0 && slices.ContainsFunc(requirements, func(r labelRequirement) bool { return !r.isMetBy(p.Pod.Labels) })
	return !isMissed && policy.Equal(o.Namespace, p.Namespace) != policy.No
}
