package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var publicSubnet = Rule{
	ID: "public-subnet", Severity: Error,
	Summary: "A profile has a subnet with a route to an internet gateway",
	Explanation: `EKS refuses a profile if even one of its subnets is public. Give it only private ones. A subnet is public if it routes 0.0.0.0/0 to an internet gateway, or is listed as public in the VPC module or eksctl. Names and tags do not count. In the EKS module, a profile with no subnet_ids takes the module's.

It is a warning if only another range, such as ::/0, goes to the gateway, or if the subnet is public only through the VPC's main route table.`,
	Evidence:     "EKS User Guide, awslabs/eks-perf-tests#195, terraform-aws-modules/terraform-aws-eks#1170. No report was found for other ranges.",
	checkCluster: checkPublicSubnets,
}

// An exposure is why a subnet is public.
type exposure struct {
	name  string
	route Place
	// doubt says why it may not be.
	doubt *policy.Doubt
}

type routing struct {
	*resourceIndex
	// public holds the route of each table that has one to an internet gateway. A VPC stands for its main table.
	public map[reference]exposure
	// associations holds that of each subnet, and at the zero reference one whose subnet is not known.
	associations map[reference]*policy.Object
}

func checkPublicSubnets(s *scope) {
	r := findRouting(s.resources)
	for _, p := range s.resources.profiles {
		field, found := r.firstPublic(p.Object, p.Data.Get("subnet_ids"))
		if found == nil {
			continue
		}
		s.reportProfile(p.profile, Finding{
			Message: "has the public subnet " + found.name + `, so EKS refuses to create it: the subnet "is not a private subnet"`,
			Fix:     "give the profile only subnets with no route to an internet gateway",
			At:      placeOf(p.Object, field, "this subnet"), Related: []Place{found.route}, doubts: policy.Doubts(nil).With(found.doubt),
		})
	}
}

func findRouting(x *resourceIndex) routing {
	r := routing{x, map[reference]exposure{}, map[reference]*policy.Object{}}
	add := func(table reference, o *policy.Object, route *policy.Data, destination string) {
		gateway := route.Get("gateway_id")
		isInternet := x.target(o, gateway, "aws_internet_gateway") != nil || strings.HasPrefix(route.Scalar("gateway_id").Text, "igw-")
		if !isInternet || table == (reference{}) {
			return
		}
		// A table that is uncertain stands for any number of them, of which only some may have the route.
		if cmp.Or(o.Uncertain, route.Uncertain, gateway.Uncertain, cmp.Or(x.byAddress[table], o).Uncertain) != nil {
			return
		}
		if route.Scalar(destination).Is("0.0.0.0/0") {
			r.public[table] = exposure{route: placeOf(o, gateway, "its default route leads to an internet gateway")}
		} else if _, found := r.public[table]; !found {
			r.public[table] = exposure{
				route: placeOf(o, gateway, "this route leads to an internet gateway"),
				doubt: onCondition("range", "if EKS counts a route to the gateway for a range other than 0.0.0.0/0"),
			}
		}
	}
	for _, table := range slices.Concat(x.byKind["aws_route_table"], x.byKind["aws_default_route_table"]) {
		for _, route := range oneOrMany(table.Data.Get("route")) {
			add(addressOf(table), table, route, "cidr_block")
			add(referenceIn(table, table.Data.Get("default_route_table_id")), table, route, "cidr_block")
		}
	}
	for _, route := range x.byKind["aws_route"] {
		add(referenceIn(route, route.Data.Get("route_table_id")), route, route.Data, "destination_cidr_block")
	}
	for _, association := range x.byKind["aws_route_table_association"] {
		if subnet := association.Data.Get("subnet_id"); subnet != nil && !subnet.Value.Is("") {
			r.associations[referenceIn(association, subnet)] = association
		}
	}
	return r
}

// firstPublic returns a public subnet among those in a field of o. A list holds at least one of its items.
func (r routing) firstPublic(o *policy.Object, field *policy.Data) (*policy.Data, *exposure) {
	if field == nil {
		return nil, nil
	}
	if len(field.Items) == 0 {
		return field, r.exposureOf(o, field)
	}
	var first, doubted *policy.Data
	var ofFirst, ofDoubted *exposure
	areAll := field.Value.IsKnown() && field.Uncertain == nil
	for _, item := range field.Items {
		at, found := r.firstPublic(o, item)
		if found == nil {
			areAll = false
			continue
		}
		if item.Uncertain == nil && found.doubt == nil {
			return at, found
		}
		if item.Uncertain == nil && doubted == nil {
			doubted, ofDoubted = at, found
		}
		if first == nil || found.doubt != nil && ofFirst.doubt == nil {
			first, ofFirst = at, found
		}
		if subnet := r.target(o, item, "aws_subnet"); subnet != nil && item.Uncertain != nil && subnet.Uncertain == item.Uncertain {
			doubted, ofDoubted = at, &exposure{found.name, found.route, onCondition(subnet.Address, "if that subnet is created: "+item.Uncertain.Cause)}
		}
	}
	if areAll {
		return first, ofFirst
	}
	return doubted, ofDoubted
}

func (r routing) exposureOf(o *policy.Object, field *policy.Data) *exposure {
	id, subnet := referenceIn(o, field), r.target(o, field, "aws_subnet")
	var found exposure
	var isPublic bool
	switch association := r.associations[id]; {
	case id == reference{}:
	case subnet != nil && subnet.Data.Scalar("public").Is("true"):
		found.route, isPublic = Place{policy.Locate(subnet.Source), "it is declared as public here"}, true
	case subnet != nil && subnet.Uncertain != nil: // it stands for any number of subnets, which may differ
	case association != nil:
		found, isPublic = r.public[referenceIn(association, association.Data.Get("route_table_id"))]
		isPublic = isPublic && association.Uncertain == nil
	case subnet != nil && subnet.Data.Get("public") == nil && r.associations[reference{}] == nil && !r.mayBeUsedUnseen(subnet, policy.Value{}):
		found, isPublic = r.public[r.mainTable(subnet)]
		found.doubt = onCondition(subnet.Address, "unless something else takes it off the VPC's main route table")
	}
	if !isPublic {
		return nil
	}
	found.name = field.Value.String()
	if subnet != nil && (!field.Value.IsKnown() || field.Value.Sensitive) {
		found.name = subnet.Address
	}
	return &found
}

// mainTable returns the route table of a subnet that is associated with none.
func (r routing) mainTable(subnet *policy.Object) reference {
	vpc := referenceIn(subnet, subnet.Data.Get("vpc_id"))
	for _, main := range r.byKind["aws_main_route_table_association"] {
		switch of := referenceIn(main, main.Data.Get("vpc_id")); {
		case of == reference{}, of == vpc && main.Uncertain != nil:
			return reference{}
		case of == vpc:
			return referenceIn(main, main.Data.Get("route_table_id"))
		}
	}
	return vpc
}
