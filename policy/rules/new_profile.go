package rules

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// A profile cannot be edited: one more selector replaces it, and deletes all its pods at once.
// So the advice for a pod that needs a selector is a new profile, written as the user writes the others.

// adviseProfile sets the fix of a finding to a new profile for a namespace and some labels.
func (s *scope) adviseProfile(f *Finding, namespace policy.Value, labels map[string]string) {
	f.Fix = "add a new profile for namespace " + namespace.String()
	for key, value := range labels {
		f.Fix += " and the label " + key + "=" + value
	}
	profiles := s.cluster.Profiles
	if len(profiles) == 0 {
		return
	}
	f.Fix += " (one more selector would replace a profile, and delete its pods)"
	if most := cmp.Or(s.Quotas.ProfilesPerCluster, defaultProfilesPerCluster); len(profiles) >= most {
		f.Fix = fmt.Sprintf("ask AWS to raise the quota of %d profiles, which the cluster has reached, and set it under quotas; then %s", most, f.Fix)
	}
	neighbour := s.neighbour()
	if neighbour == nil || !namespace.IsKnown() || namespace.Sensitive || !plainName.MatchString(namespace.Text) {
		return
	}
	next := newProfile{name: s.freeName(namespace.Text, labels), namespace: namespace.Text, labels: labels, neighbour: *neighbour}
	f.Example = next.lines()
}

// plainName is a text that needs no escaping in HCL or YAML.
var plainName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)

// neighbour returns the declared profile whose role and subnets a new one can share, or nil.
// It is the last, since CloudFormation must create them one after another.
func (s *scope) neighbour() *profileResource {
	var last *profileResource
	for i, p := range s.resources.profiles {
		isLater := last == nil || policy.Locate(p.profile.Origin).Line >= policy.Locate(last.profile.Origin).Line
		if p.profile.Form != 0 && p.profile.Uncertain == nil && isLater {
			last = &s.resources.profiles[i]
		}
	}
	return last
}

func (s *scope) freeName(namespace string, labels map[string]string) string {
	name := strings.Replace(namespace, "eks-", "eks_", 1) // EKS refuses a name that starts so
	if maps.Equal(labels, coreDNSLabels) {
		name = "coredns"
	}
	if taken := s.cluster.Profile(policy.Known(name)); taken != nil {
		return name + "-more" // "-v2" would be taken for its successor
	}
	return name
}

type newProfile struct {
	name, namespace string
	labels          map[string]string
	neighbour       profileResource
}

// moduleEntry matches the address of a profile that an entry of the EKS module's fargate_profiles makes.
var moduleEntry = regexp.MustCompile(`^(.*)\.module\.(?:fargate_profile\[[^]]*\]|fargate|aws_eks_fargate_profiles\[[^]]*\])\.aws_eks_fargate_profile\.`)

func (n newProfile) lines() []string {
	address := n.neighbour.profile.Address
	switch form := n.neighbour.profile.Form; {
	case form == policy.EksctlForm:
		return n.inEksctl()
	case form == policy.CloudFormationForm:
		return n.inCloudFormation()
	case !strings.HasPrefix(address, "module."):
		return n.asResource(address)
	case strings.Contains(address, ".module.fargate_profile[") || strings.Contains(address, ".module.fargate."):
		return n.asModuleEntry(moduleEntry.FindStringSubmatch(address))
	}
	return n.besideModule()
}

func (n newProfile) selectorBlock() []string {
	lines := []string{"  selector {", fmt.Sprintf("    namespace = %q", n.namespace)}
	for key, value := range n.labels {
		lines = append(lines, fmt.Sprintf("    labels    = { %q = %q }", key, value))
	}
	return append(lines, "  }", "}")
}

// asResource refers to the neighbour, which gives its values however they are worked out.
func (n newProfile) asResource(neighbour string) []string {
	return append([]string{
		fmt.Sprintf(`resource "aws_eks_fargate_profile" %q {`, n.identifier()),
		"  cluster_name           = " + neighbour + ".cluster_name",
		fmt.Sprintf("  fargate_profile_name   = %q", n.name),
		"  pod_execution_role_arn = " + neighbour + ".pod_execution_role_arn",
		"  subnet_ids             = " + neighbour + ".subnet_ids",
	}, n.selectorBlock()...)
}

// identifier is the name as Terraform and HCL take it, which is not with a digit first.
func (n newProfile) identifier() string {
	if n.name[0] <= '9' {
		return "ns_" + n.name
	}
	return n.name
}

// besideModule is for a profile in the user's own module, or in a published one that makes a single profile.
func (n newProfile) besideModule() []string {
	address := n.neighbour.profile.Address
	at := strings.LastIndex(address, "aws_eks_fargate_profile.")
	return append([]string{"# in " + strings.TrimSuffix(address[:at], ".") + ", or as one more call or entry of it"}, n.asResource(address[at:])...)
}

func (n newProfile) asModuleEntry(match []string) []string {
	if match == nil {
		return n.besideModule()
	}
	selector := fmt.Sprintf("namespace = %q", n.namespace)
	for key, value := range n.labels {
		selector += fmt.Sprintf(", labels = { %q = %q }", key, value)
	}
	return []string{
		"# in fargate_profiles of " + match[1],
		n.identifier() + " = {",
		fmt.Sprintf("  name      = %q", n.name),
		"  selectors = [{ " + selector + " }]",
		fmt.Sprintf("  # and the subnet_ids and IAM settings of %q, if its entry has any", n.neighbour.profile.Name),
		"}",
	}
}

func (n newProfile) inEksctl() []string {
	lines := []string{"# in fargateProfiles", fmt.Sprintf("- name: %q", n.name), "  selectors:", fmt.Sprintf("    - namespace: %q", n.namespace)}
	for key, value := range n.labels {
		lines = append(lines, fmt.Sprintf("      labels: {%s: %s}", key, value))
	}
	return slices.Concat(lines, n.setting("  podExecutionRoleARN", "pod_execution_role_arn"), n.setting("  subnets", "subnet_ids"))
}

func (n newProfile) inCloudFormation() []string {
	id := ""
	for word := range strings.FieldsFuncSeq(n.name, func(c rune) bool { return c == '-' || c == '_' }) {
		id += strings.ToUpper(word[:1]) + word[1:]
	}
	address := n.neighbour.profile.Address
	lines := slices.Concat(
		[]string{id + "Profile:", "  Type: AWS::EKS::FargateProfile", "  DependsOn: " + address[strings.LastIndexAny(address, "./")+1:], "  Properties:"},
		n.setting("    ClusterName", "cluster_name"),
		[]string{fmt.Sprintf("    FargateProfileName: %q", n.name)},
		n.setting("    PodExecutionRoleArn", "pod_execution_role_arn"),
		n.setting("    Subnets", "subnet_ids"),
		[]string{"    Selectors:", fmt.Sprintf("      - Namespace: %q", n.namespace)},
	)
	for key, value := range n.labels {
		lines = append(lines, fmt.Sprintf("        Labels: [{Key: %s, Value: %s}]", key, value))
	}
	return lines
}

// setting returns the line of YAML that gives a key the neighbour's value, or none if the neighbour has none.
func (n newProfile) setting(key, field string) []string {
	data := n.neighbour.Data.Get(field)
	if data == nil || len(data.Items) == 0 && data.Value.Is("") {
		return nil
	}
	var spelled []string
	for _, item := range oneOrMany(data) {
		switch isTemplate := n.neighbour.profile.Form == policy.CloudFormationForm; {
		case isTemplate && item.Refers != "" && field == "pod_execution_role_arn":
			spelled = append(spelled, "!GetAtt "+item.Refers+".Arn")
		case isTemplate && item.Refers != "":
			spelled = append(spelled, "!Ref "+item.Refers)
		case item.Value.IsKnown() && !item.Value.Sensitive:
			spelled = append(spelled, strconv.Quote(item.Value.Text))
		default:
			return []string{fmt.Sprintf("%s: # as in %s", key, n.neighbour.profile.Address)}
		}
	}
	if field == "subnet_ids" {
		return []string{key + ": [" + strings.Join(spelled, ", ") + "]"}
	}
	return []string{key + ": " + spelled[0]}
}
