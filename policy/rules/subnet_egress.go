package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var subnetEgress = Rule{
	ID: "subnet-egress", Severity: Warning,
	Summary: "A profile's subnet has no route out, and lacks an endpoint that pods need",
	Explanation: `To start a pod, Fargate needs a NAT gateway, or VPC endpoints for ecr.api, ecr.dkr, s3 and sts. Without them pods fail with "Pod provisioning timed out" or ImagePullBackOff. In the VPC module, enable_nat_gateway is off by default.

It is reported only if the VPC, subnet and route table are in the inputs, the table has no route, and the cluster does not use IPv6.`,
	Evidence:     "EKS User Guide (fargate, private-clusters), awsdocs/amazon-eks-user-guide#119. The symptom is inferred from eksctl-io/eksctl#1774.",
	checkCluster: checkSubnetEgress,
}

// startupServices are those that Fargate calls in order to start a pod.
var startupServices = []string{"ecr.api", "ecr.dkr", "s3", "sts"}

func checkSubnetEgress(s *scope) {
	if s.resources.mayUseIPv6() {
		return
	}
	r := findRouting(s.resources)
	// One VPC is one matter, so all its profiles point at the same subnet.
	places := map[*policy.Object]Place{}
	for _, p := range r.profiles {
		field, subnet := r.firstIsolated(p.Object)
		if subnet == nil {
			continue
		}
		vpc := r.target(subnet, subnet.Data.Get("vpc_id"), "aws_vpc")
		missing := r.missingEndpoints(vpc)
		if len(missing) == 0 {
			continue
		}
		if _, found := places[vpc]; !found {
			places[vpc] = placeOf(subnet, nil, "this has no route out")
		}
		s.reportProfile(p.profile, Finding{
			At: places[vpc], Related: []Place{placeOf(p.Object, field, "the profile's subnet")},
			Message: "has the subnet " + subnet.Address + ", with no route out and no VPC endpoint for " + listed(missing, "or") +
				`, so its pods stay Pending with "Pod provisioning timed out"`,
			Fix: "route 0.0.0.0/0 to a NAT gateway (enable_nat_gateway in the VPC module), or add the endpoints",
		})
	}
}

func (x *resourceIndex) mayUseIPv6() bool {
	return slices.ContainsFunc(x.byKind["aws_eks_cluster"], func(cluster *policy.Object) bool {
		return slices.ContainsFunc(oneOrMany(cluster.Data.Get("kubernetes_network_config")), func(config *policy.Data) bool {
			return policy.Equal(config.Scalar("ip_family"), policy.Known("ipv6")) != policy.No
		})
	})
}

// firstIsolated returns a subnet of a profile that is certain to have no route, and the field that names it.
func (r routing) firstIsolated(profile *policy.Object) (*policy.Data, *policy.Object) {
	for _, field := range scalars(profile.Data, "subnet_ids") {
		subnet := r.target(profile, field, "aws_subnet")
		if subnet == nil || field.Uncertain != nil || subnet.Uncertain != nil || subnet.Data.Get("public") != nil {
			continue
		}
		vpc, table := r.target(subnet, subnet.Data.Get("vpc_id"), "aws_vpc"), r.tableOf(subnet)
		if vpc == nil || table == nil || table.Uncertain != nil || r.mayHaveRoute(table) {
			continue
		}
		if !slices.ContainsFunc([]*policy.Object{vpc, subnet, table}, func(o *policy.Object) bool { return r.mayBeUsedUnseen(o, policy.Value{}) }) {
			return field, subnet
		}
	}
	return nil, nil
}

// tableOf returns the route table that a subnet is certain to have, or nil. A VPC stands for its main table.
func (r routing) tableOf(subnet *policy.Object) *policy.Object {
	association := r.associations[addressOf(subnet)]
	if association != nil && association.Uncertain == nil {
		return r.byAddress[referenceIn(association, association.Data.Get("route_table_id"))]
	}
	// An association that names no declared subnet may be for this one.
	for of := range r.associations {
		if r.byAddress[of] == nil || of == addressOf(subnet) {
			return nil
		}
	}
	return r.byAddress[r.mainTable(subnet)]
}

// mayHaveRoute reports whether a table may lead anywhere outside its VPC. Even a private range may hold a proxy or shared endpoints.
func (r routing) mayHaveRoute(table *policy.Object) bool {
	// aws_default_route_table and its VPC are two names for one table.
	resolve := func(o *policy.Object) *policy.Object {
		if o != nil && o.Kind == "aws_default_route_table" {
			return r.byAddress[referenceIn(o, o.Data.Get("default_route_table_id"))]
		}
		return o
	}
	mayBeTable := func(other *policy.Object) bool {
		return resolve(other) == nil || resolve(table) == nil || resolve(other) == resolve(table)
	}
	for _, other := range slices.Concat(r.byKind["aws_route_table"], r.byKind["aws_default_route_table"]) {
		if mayBeTable(other) && len(scalars(other.Data, "route", "propagating_vgws")) > 0 {
			return true
		}
	}
	return slices.ContainsFunc(slices.Concat(r.byKind["aws_route"], r.byKind["aws_vpn_gateway_route_propagation"]), func(route *policy.Object) bool {
		return mayBeTable(r.byAddress[referenceIn(route, route.Data.Get("route_table_id"))])
	})
}

// missingEndpoints returns the startup services for which a VPC is certain to have no endpoint.
func (x *resourceIndex) missingEndpoints(vpc *policy.Object) []string {
	missing := slices.Clone(startupServices)
	for _, endpoint := range x.byKind["aws_vpc_endpoint"] {
		if in := x.target(endpoint, endpoint.Data.Get("vpc_id"), "aws_vpc"); in != nil && in != vpc {
			continue
		}
		service := serviceOf(endpoint)
		missing = slices.DeleteFunc(missing, func(needed string) bool { return service == "" || service == needed })
	}
	return missing
}
