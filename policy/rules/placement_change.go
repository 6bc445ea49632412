package rules

import (
	"regexp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var placementChange = Rule{
	ID: "placement-change", Severity: Error,
	Summary: "A change takes a workload off Fargate or to another profile",
	Explanation: `A change to the profiles takes a workload off Fargate, or to another profile, without touching its files. Keep a selector for it, or accept the move with --allow-moves. The rule needs --base, --prior-state or --try.

It is a notice if the workload moves by an edit to its own namespace, labels or annotations. A warning says what it loses on nodes: Fargate's log router, if no DaemonSet collects logs, and on Auto Mode its SecurityGroupPolicy.`,
	Evidence:    "EKS User Guide (fargate-profile, fargate-logging, and Auto Mode's networking page).",
	checkChange: checkPlacementChanges,
}

func checkPlacementChanges(s *scope, change *policy.Change) {
	atStake := onlyOnFargate(s.cluster)
	for i := range change.Moves {
		move := &change.Moves[i]
		if isCapture(move) || isOpen(move.From) || isOpen(move.To) {
			continue
		}
		leaves := "leaves " + describeProfile(move.From)
		if move.From.Class == policy.Unmatched {
			leaves = "leaves EC2"
			if change.Before.HasNodeFor(move.Previous) != policy.Yes {
				leaves = "gets a place"
			}
		}
		f := Finding{
			Severity: s.moveSeverity(),
			Message:  leaves + " after this change; its next pods will " + s.whereTo(move.Workload, move.To),
			Fix:      "keep a selector for it; or if the move is meant, pass --allow-moves",
			At:       Place{move.Cause, "this moves it"},
			Related:  []Place{{move.Workload.Locate(), "this workload did not ask to move"}},
		}
		switch {
		case move.OwnEdit:
			f.Severity, f.Fix, f.Related = Notice, "nothing, if that is meant", relateSelector(move.To)
			f.Message = leaves + " by its own edit; its next pods will " + s.whereTo(move.Workload, move.To)
		case move.From.Class == policy.OnFargate && move.From.PinHolds == policy.No:
			f.Severity, f.Fix = Notice, "restart it after the apply"
			f.Message = "is pinned to a profile that matches it after this change; its next pods will " + s.whereTo(move.Workload, move.To)
		}
		s.reportWorkload(s.moved(move), f)
		reportLosses(s, move, atStake)
	}
}

// logAgent finds a DaemonSet that collects the logs of nodes.
var logAgent = regexp.MustCompile(`fluent|log|promtail|alloy|vector|beat|otel|opentelemetry|adot|cloudwatch|datadog|newrelic|splunk|agent$`)

// onlyOnFargate returns the objects that do for pods on Fargate what nothing does on a cluster's nodes.
func onlyOnFargate(cluster *policy.Cluster) (objects []*policy.Object) {
	collectsLogs := func(w *policy.Workload) bool {
		return (w.IsDaemon() || w.Unread() != nil) && logAgent.MatchString(w.Name.Text) && !nodePlumbing.MatchString(w.Name.Text)
	}
	for _, o := range cluster.Objects {
		isOnlyLogRouter := o.Kind == "ConfigMap" && o.Name.Is("aws-logging") && !slices.ContainsFunc(cluster.Workloads, collectsLogs)
		if isOnlyLogRouter || o.Kind == "SecurityGroupPolicy" && cluster.Nodes.HasAutoMode {
			objects = append(objects, o)
		}
	}
	return objects
}

// reportLosses warns of what a workload has only on Fargate, if it leaves for nodes.
func reportLosses(s *scope, move *policy.Move, atStake []*policy.Object) {
	w := move.Workload
	if move.To.Class != policy.Unmatched || !move.From.IsBound(move.Previous) || s.cluster.HasNodeFor(w) != policy.Yes {
		return
	}
	for _, o := range atStake {
		f := Finding{At: Place{move.Cause, "this moves it"}, doubts: weak}
		switch {
		case o.Kind == "ConfigMap":
			f.Message = "loses Fargate's log router when it leaves, and no DaemonSet is seen to collect the logs of nodes"
			f.Fix = "install a log agent on the nodes first, such as Fluent Bit"
		case mayApplyTo(o, w):
			f.Message = "loses its SecurityGroupPolicy on the nodes of Auto Mode, which do not support one"
			f.Fix = "give it a NodeClass whose podSecurityGroupSelectorTerms name the same groups"
		default:
			continue
		}
		f.cause = "loses " + o.Kind
		f.Related = []Place{{policy.Locate(o.Source), "this applies to it on Fargate"}}
		s.reportWorkload(s.moved(move), f)
	}
}

// mayApplyTo goes by a SecurityGroupPolicy's namespace and pod selector.
func mayApplyTo(groupPolicy *policy.Object, w *policy.Workload) bool {
	requirements, _ := requirementsOf(groupPolicy.Data.Get("spec", "podSelector"))
	isUnmet := func(r labelRequirement) bool { return !r.isMetBy(w.Pod.Labels) }
	return policy.Equal(groupPolicy.Namespace, w.Namespace) == policy.Yes && !slices.ContainsFunc(requirements, isUnmet)
}
