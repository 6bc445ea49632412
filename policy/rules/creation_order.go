package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var creationOrder = Rule{
	ID: "creation-order", Severity: Warning,
	Summary: "Something is created without waiting for a profile",
	Explanation: `A pod that is created before its profile never moves to Fargate. In a cluster with no nodes it stays Pending, and its add-on or Helm release times out. Make it wait for the profile with depends_on; the EKS module's outputs cluster_name and cluster_endpoint do not wait. In a cluster with nodes, only Karpenter is reported.

It is a notice for a release with wait = false, or if a local-exec step restarts the pods afterwards.

A cluster also creates only one profile at a time. In CloudFormation and the awscc provider, each profile must depend on the one before, or it fails with ResourceInUseException.`,
	Evidence: "EKS User Guide, hashicorp/terraform-provider-aws#44690, aws/karpenter-provider-aws#7455, hashicorp/terraform-provider-awscc#796. For CloudFormation it is inferred, also from aws/aws-cdk#6084. Karpenter on nodes is from one public repair.",
	checkCluster: func(s *scope) {
		checkProfilesAtOnce(s)
		checkInstalledEarly(s)
	},
}

func checkProfilesAtOnce(s *scope) {
	var earlier []profileResource
	waits := map[*policy.Object]map[string]bool{}
	for _, p := range s.resources.profiles {
		if p.Order == nil || !p.Order.Unqueued || p.Uncertain != nil {
			continue
		}
		waits[p.Object] = map[string]bool{}
		for _, address := range p.Order.WaitsFor {
			waits[p.Object][address] = true
		}
		// Of those that it races, the last is the one to wait for, so that the fixes make one chain.
		for _, other := range slices.Backward(earlier) {
			if other.Origin == p.Origin && !waits[p.Object][other.Address] && !waits[other.Object][p.Address] {
				s.reportProfile(p.profile, Finding{
					At: placeOf(p.Object, nil, "this profile"), Related: []Place{placeOf(other.Object, nil, "neither waits for the other")},
					Message: fmt.Sprintf("is created at the same time as %s, and a cluster creates one at a time, so one fails with ResourceInUseException", s.nameOfProfile(other.profile)),
					Fix:     chainFix(p.Object, other.Object),
				})
				break
			}
		}
		earlier = append(earlier, p)
	}
}

func checkInstalledEarly(s *scope) {
	if len(s.cluster.MoreProfiles) > 0 {
		return
	}
	hasNodes := !s.hasNoNodes()
	declaresNodes := len(s.resources.byKind["aws_eks_node_group"])+len(s.resources.byKind["aws_autoscaling_group"]) > 0
	declared := map[*policy.Profile]*policy.Object{}
	for _, p := range s.resources.profiles {
		declared[p.profile] = p.Object
	}
	reported := map[*policy.Object]bool{}
	for i := range s.workloads {
		p := &s.workloads[i]
		installer := p.Installer
		if installer == nil || installer.Order == nil || reported[installer] || !p.isBound() || p.Doubts.Has(policy.MayNotExist) || len(p.Certain()) == 0 {
			continue
		}
		if hasNodes && (!declaresNodes || !p.IsKarpenter()) {
			continue
		}
		// Any profile that may take the pods will do. One from elsewhere may be there already.
		if slices.ContainsFunc(p.Hits, func(hit policy.Hit) bool {
			o := declared[hit.Profile]
			return o == nil || o.Order == nil || o.Origin != installer.Origin || slices.Contains(installer.Order.WaitsFor, o.Address)
		}) {
			continue
		}
		reported[installer] = true
		profile := p.Certain()[0].Profile
		waits, outcome := !installer.Data.Scalar("wait").Is("false"), " until they are restarted"
		if waits {
			outcome = ", and the apply times out"
		}
		f := Finding{
			At: Place{policy.Locate(installer.Source), "this does not wait for the profile"}, Related: relateSelector(p.Placement),
			Message: fmt.Sprintf("can be created before its profile %q in a cluster with no nodes; its pods then stay Pending%s", profile.Name, outcome),
			Fix:     s.waitFix(installer, declared[profile]),
		}
		if hasNodes {
			f.Message = fmt.Sprintf("can be created before its profile %q; its pods then start on EC2 nodes and stay there, or stay Pending, until they are restarted", profile.Name)
		}
		if isBeforeCompute(installer) {
			f.At.Location = p.Locate()
		}
		if !waits && !hasNodes {
			f.Severity = Notice
		}
		if step := s.resources.restartOf(p.Workload, declared[profile]); step != nil {
			f.Severity = Notice
			f.Message = fmt.Sprintf("can be created before its profile %q, and is on Fargate only once %s has restarted it", profile.Name, step.Address)
			f.Related = append(f.Related, placeOf(step, nil, "this waits for the profile, and restarts the pods"))
		}
		s.reportWorkload(p, f)
	}
}

// restartCommand matches the ways in which kubectl has a controller make new pods.
var restartCommand = regexp.MustCompile(`(?s)\brollout\b.*\brestart\b|\bdelete\b.*\bpods?\b|\bpatch\b.*\bdeploy`)

// restartOf returns a step that waits for a profile and then restarts w, or nil.
func (x *resourceIndex) restartOf(w *policy.Workload, profile *policy.Object) *policy.Object {
	for _, step := range x.byKind["local-exec"] {
		if step.Origin != profile.Origin || step.Order == nil || !slices.Contains(step.Order.WaitsFor, profile.Address) {
			continue
		}
		for _, command := range step.Data.List("commands") {
			text := strings.Join(command.Value.Pieces(), " ")
			namesLabel := func(label policy.Label) bool { return strings.Contains(text, label.Key.Text+"="+label.Value.Text) }
			namesPods := strings.Contains(text, w.Name.Text) || slices.ContainsFunc(w.Pod.Labels.Items, namesLabel)
			takesAll := strings.Contains(text, w.Namespace.Text) && everyPod.MatchString(text)
			if restartCommand.MatchString(text) && (namesPods || takesAll) {
				return step
			}
		}
	}
	return nil
}

// everyPod matches a restart that names no object, and so takes all in its namespace.
var everyPod = regexp.MustCompile(`(?m)--all\b|\brestart\s+deploy\w*\s*((-n|--namespace)[ =]\S+\s*)?$`)

func (s *scope) hasNoNodes() bool {
	x := s.resources
	clusters := x.byKind["aws_eks_cluster"]
	if s.cluster.HasOnlyFargate() || len(clusters) != 1 {
		return s.cluster.HasOnlyFargate()
	}
	mayBeAuto := slices.ContainsFunc(oneOrMany(clusters[0].Data.Get("compute_config")), func(config *policy.Data) bool {
		return !config.Scalar("enabled").Is("") && !config.Scalar("enabled").Is("false")
	})
	return !mayBeAuto && len(x.byKind["aws_eks_node_group"])+len(x.byKind["aws_autoscaling_group"]) == 0 && !x.mayBeUsedUnseen(clusters[0], s.cluster.Name)
}
