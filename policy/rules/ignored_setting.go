package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var ignoredSetting = Rule{
	ID: "ignored-setting", Severity: Notice,
	Summary: "A setting has no effect on Fargate",
	Explanation: `Fargate ignores topologySpreadConstraints, pod affinity, pod anti-affinity and NetworkPolicies. It overwrites priorityClassName and the annotation CapacityProvisioned.

To patch a pod, EKS evicts it, and deletes it by force if that keeps failing. So a PodDisruptionBudget that never allows an eviction does not protect it, and nor do two budgets on one pod.`,
	Evidence: "EKS User Guide (network policies, fargate-profile, fargate-pod-configuration, fargate-pod-patching), aws/containers-roadmap#824, #1108 and #1309, aws/amazon-vpc-cni-k8s#2248.",
	checkCluster: func(s *scope) {
		checkNetworkPolicies(s)
		checkDisruptionBudgets(s)
	},
	checkWorkload: checkIgnoredSettings,
}

func checkIgnoredSettings(s *scope, p *placed) {
	if !p.isBound() {
		return
	}
	report := func(message, fix string, path ...string) {
		s.reportWorkload(p, Finding{
			cause: path[len(path)-1], Message: message, Fix: fix + p.inValue(path...),
			At: Place{p.LocateInPod(path...), "no effect on Fargate"}, Related: relateSelector(p.Placement),
		})
	}
	if p.Pod.HasTopologySpread {
		report("has topologySpreadConstraints, which Fargate ignores, so its replicas may share a zone",
			"for a certain spread, run one copy for each zone, under profiles that have one subnet each", "spec", "topologySpreadConstraints")
	}
	if p.Pod.HasPodAffinity {
		report("has a podAffinity, which does not apply on Fargate, where each pod has a node of its own",
			"remove it; to keep pods in one zone, run them under a profile with one subnet", "spec", "affinity", "podAffinity")
	}
	if p.Pod.HasPodAntiAffinity {
		report("has a podAntiAffinity, which does not apply on Fargate: each pod has a node of its own, but its replicas may share a zone",
			"remove it; for a certain spread, run one copy for each zone, under profiles that have one subnet each", "spec", "affinity", "podAntiAffinity")
	}
	if class := p.Pod.PriorityClass; class != nil && !strings.HasPrefix(class.Text, "system-") && (class.IsKnown() || !strings.HasPrefix("system-", class.Text)) {
		report(fmt.Sprintf("has the priorityClassName %q, which Fargate replaces with system-node-critical, so there is no preemption, and a quota for that class misses it", class),
			"remove priorityClassName", "spec", "priorityClassName")
	}
	if written, set := p.Pod.Annotations.Get("CapacityProvisioned"); set && written.Uncertain == nil {
		report("has the annotation CapacityProvisioned, which Fargate only writes: it does not set the size",
			"remove it, and set the size with the containers' requests", "metadata", "annotations", "CapacityProvisioned")
	}
}

// unreported holds the workloads that no policy has been found to select, by each of their labels.
type unreported struct {
	*labelIndex
	reported map[*placed]bool
}

func checkNetworkPolicies(s *scope) {
	var policies []*policy.Object
	for _, o := range s.cluster.Objects {
		if o.Kind == "NetworkPolicy" && o.Uncertain == nil && o.Namespace.IsKnown() {
			policies = append(policies, o)
		}
	}
	if policies == nil {
		return
	}
	index := unreported{newLabelIndex(), map[*placed]bool{}}
	for i := range s.workloads {
		if p := &s.workloads[i]; p.isBound() && p.Namespace.IsKnown() {
			index.add(p)
		}
	}
	for _, o := range policies {
		requirements, known := requirementsOf(o.Data.Get("spec", "podSelector"))
		if !known {
			continue
		}
		for _, p := range index.takeSelected(o.Namespace.Text, requirements) {
			s.reportWorkload(p, Finding{
				cause:   "NetworkPolicy",
				Message: fmt.Sprintf("is selected by the NetworkPolicy %q, which is not enforced on Fargate, so denied traffic gets through", o.Name),
				Fix:     "restrict it with security groups for pods",
				At:      Place{policy.Locate(o.Source, "spec", "podSelector"), "no effect on Fargate"},
				Related: append([]Place{{p.Locate(), "this runs on Fargate"}}, relateSelector(p.Placement)...),
			})
		}
	}
}

// takeSelected tries only the workloads that meet the rarest In requirement, and returns each workload once at most.
func (u unreported) takeSelected(namespace string, requirements []labelRequirement) (selected []*placed) {
	narrowest := []labelInNamespace{{namespace: namespace}}
	fewest := len(u.byLabel[narrowest[0]])
	for _, r := range requirements {
		keys, count := make([]labelInNamespace, len(r.values)), 0
		for i, value := range r.values {
			keys[i] = labelInNamespace{namespace, r.key, value}
			count += len(u.byLabel[keys[i]])
		}
		if r.operator == "In" && count < fewest {
			narrowest, fewest = keys, count
		}
	}
	for _, key := range narrowest {
		u.byLabel[key] = slices.DeleteFunc(u.byLabel[key], func(p *placed) bool {
			if !u.reported[p] && !slices.ContainsFunc(requirements, func(r labelRequirement) bool { return !r.isMetBy(p.Pod.Labels) }) {
				u.reported[p], selected = true, append(selected, p)
			}
			return u.reported[p]
		})
	}
	return selected
}
