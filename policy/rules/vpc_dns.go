package rules

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var vpcDNS = Rule{
	ID: "vpc-dns", Severity: Warning,
	Summary: "A profile's VPC has DNS support or DNS hostnames turned off",
	Explanation: `Without DNS support and DNS hostnames, Fargate's nodes may fail to join, and pods end in "Pod provisioning timed out". Turn both on.

It is a notice if DNS hostnames are only left unset, since they may have been turned on by other means.`,
	Evidence:     "EKS User Guide, eksctl-io/eksctl#2984.",
	checkCluster: checkVPCDNS,
}

func checkVPCDNS(s *scope) {
	seen := map[*policy.Object]bool{}
	for _, p := range s.resources.profiles {
		vpc := s.resources.vpcOf(p.Object)
		if vpc == nil || seen[vpc] {
			continue
		}
		seen[vpc] = true
		var off []string
		f := Finding{Related: []Place{placeOf(p.Object, p.Data.Get("subnet_ids"), "the profile's subnets")}}
		for _, setting := range []struct{ field, name string }{{"enable_dns_support", "DNS support"}, {"enable_dns_hostnames", "DNS hostnames"}} {
			if field := vpc.Data.Get(setting.field); field != nil && field.Value.IsKnown() && strings.EqualFold(field.Value.Text, "false") {
				off, f.At = append(off, setting.name), placeOf(vpc, field, "")
			}
		}
		switch {
		case off != nil:
			f.Message = "has " + listed(off, "and") + " off"
		case vpc.Data.Get("enable_dns_hostnames") == nil:
			f.Message, f.Severity, f.At = "leaves DNS hostnames off by default", Notice, placeOf(vpc, nil, "")
		default:
			continue
		}
		f.Message = "is in " + vpc.Address + ", which " + f.Message + `, so its pods can stay Pending with "Pod provisioning timed out"`
		f.Fix = "turn on DNS support and DNS hostnames in the VPC"
		s.reportProfile(p.profile, f)
	}
}

// vpcOf returns the VPC of a profile's subnets, or nil if that is not certain.
func (x *resourceIndex) vpcOf(profile *policy.Object) *policy.Object {
	var vpcs []*policy.Object
	for _, field := range scalars(profile.Data, "subnet_ids") {
		var vpc *policy.Object
		if subnet := x.target(profile, field, "aws_subnet"); subnet != nil {
			vpc = x.target(subnet, subnet.Data.Get("vpc_id"), "aws_vpc")
		}
		if vpc != nil && field.Uncertain == nil {
			return vpc
		}
		vpcs = append(vpcs, vpc)
	}
	vpcs = slices.Compact(vpcs)
	if len(vpcs) == 1 {
		return vpcs[0]
	}
	return nil
}
