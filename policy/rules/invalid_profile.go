package rules

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var invalidProfile = Rule{
	ID: "invalid-profile", Severity: Error,
	Summary: "A profile's name, selectors or subnets cannot work",
	Explanation: `EKS refuses the profile, so the apply fails halfway. A name has at most 100 letters, digits, - and _, starts with a letter or digit, does not start with eks-, and is unique in its cluster. A profile needs a selector, and a selector needs a namespace. In eksctl, a profile's subnets must be ids, not keys of vpc.subnets.

It is a warning if any other subnet is not an id, or if a selector can match nothing, as with the namespace order_queue or a regular expression. The only wildcards are * and ?.`,
	Evidence: "EKS User Guide (fargate-profile), Kubernetes' documentation and eksctl's source. The name rules are from pulumi/pulumi-eks#426 and aws/aws-cdk#8706.",
	checkCluster: func(s *scope) {
		checkInvalidProfiles(s)
		checkImpossibleSelectors(s)
		checkSubnetIDs(s)
	},
}

func checkInvalidProfiles(s *scope) {
	named := map[string]*policy.Profile{}
	for _, profile := range s.cluster.Profiles {
		if profile.Status != "" {
			continue // EKS has taken it
		}
		refuse := func(why, fix string, at policy.Location, related ...Place) {
			s.reportProfile(profile, Finding{cause: why, Message: "will be refused by EKS: " + why, Fix: fix, At: Place{Location: at}, Related: related})
		}
		if why := profile.NameFault(); why != "" {
			refuse(why, "rename it", profile.LocateName())
		}
		if profile.Name.IsKnown() && profile.Uncertain == nil {
			if twin := named[profile.Name.Text]; twin != nil {
				refuse("the cluster has another of that name", "rename one, or join their selectors", profile.LocateName(), Place{twin.LocateName(), "the other one"})
			}
			named[profile.Name.Text] = profile
		}
		if len(profile.Selectors) == 0 {
			refuse("it has no selector", "add one, or remove the profile", policy.Locate(profile.Origin))
		}
		for i := range profile.Selectors {
			if selector := &profile.Selectors[i]; selector.Namespace.Is("") && selector.Uncertain == nil {
				refuse("a selector has no namespace", `give it one; "*" is every namespace`, selector.Locate())
			}
		}
	}
}

var (
	regularExpression = regexp.MustCompile(`[|()[\]^+\\]|\$$|\{\d+(,\d*)?\}`)
	notInNamespace    = regexp.MustCompile(`[^a-z0-9*?-]`)
	// placeholder matches what a script or a reader fills in, such as NAMESPACE, <id>, __ns__ and %ns%.
	placeholder = regexp.MustCompile(`^[^a-z]*[A-Z][^a-z]*$|[A-Z]{2}_[A-Z]|[<>%@#]|__|\{\{|\{[a-zA-Z]|\$[\w(]`)
)

func checkImpossibleSelectors(s *scope) {
	for _, profile := range s.cluster.Profiles {
		for i := range profile.Selectors {
			selector := &profile.Selectors[i]
			if value, why, fix := selectorFault(selector); why != "" {
				s.reportProfile(profile, Finding{
					cause: "selects " + value.String(), doubts: weak, Fix: fix,
					Message: fmt.Sprintf("selects %q, which %s, so no pod matches it, and its pods stay Pending or run on EC2 nodes", value, why),
					At:      Place{cmp.Or(policy.Locate(value.Origin), selector.Locate()), "this matches nothing"},
				})
			}
		}
	}
}

// selectorFault returns the part of a selector that no pod can match, and why. It also judges the known parts of an unknown.
func selectorFault(selector *policy.Selector) (value policy.Value, why, fix string) {
	const useWildcards = "use the wildcards * and ?, or one selector for each alternative"
	for _, label := range selector.Labels.Items {
		text := strings.Join(label.Value.Pieces(), "*")
		if label.Uncertain == nil && regularExpression.MatchString(text) && !placeholder.MatchString(text) {
			return label.Value, "is a regular expression, and EKS takes it as plain text", useWildcards
		}
	}
	text := strings.Join(selector.Namespace.Pieces(), "*")
	// "kafka-${var.region}" ends in a dash if the default is empty, and the deploy then gives a value.
	hasLooseDash := strings.Trim(text, "-") != text && !strings.Contains(selector.Locate().Snippet, "${")
	switch {
	case placeholder.MatchString(text):
	case regularExpression.MatchString(text) || strings.Contains(text, ".*"):
		return selector.Namespace, "is a regular expression, and EKS takes it as plain text", useWildcards
	case strings.ContainsAny(text, ", "):
		return selector.Namespace, "is not the name of one namespace", "give each namespace a selector of its own"
	case notInNamespace.MatchString(text), hasLooseDash, len(strings.ReplaceAll(text, "*", "")) > 63:
		return selector.Namespace, "no namespace can be named", "use at most 63 lower-case letters, digits and -, with no - at either end"
	}
	return policy.Value{}, "", ""
}

func checkSubnetIDs(s *scope) {
	for _, p := range s.resources.profiles {
		for _, field := range p.Data.List("subnet_ids") {
			name := field.Value
			subnet := s.resources.target(p.Object, field, "aws_subnet")
			mayBeID := !name.IsKnown() || name.Is("") || strings.HasPrefix(name.Text, "subnet-") && !strings.Contains(name.Text, ",")
			if mayBeID || field.Uncertain != nil || placeholder.MatchString(name.Text) {
				continue
			}
			f := Finding{
				cause: "subnet", At: placeOf(p.Object, field, "this is no id"), doubts: weakIf(subnet == nil),
				Message: fmt.Sprintf("has the subnet %q, which is no subnet's id, so EKS refuses to create it with InvalidParameterException", name),
				Fix:     "list the id of each subnet, which starts with subnet-",
			}
			if subnet != nil && !subnet.Data.Scalar("subnet_id").Is("") {
				f.Fix = fmt.Sprintf("write its id, %s, and likewise for any other: only a node group may name a subnet by its key", subnet.Data.Scalar("subnet_id"))
			}
			s.reportProfile(p.profile, f)
			break
		}
	}
}
