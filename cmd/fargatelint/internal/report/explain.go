package report

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// Explain shows every selector of a cluster against one workload, part by part,
// and then the winner, the size and the findings.
func (r *Report) Explain(w *Writer, cluster *policy.Cluster, workload *policy.Workload, findings []*rules.Finding) {
	line := func(format string, args ...any) { w.Printf("%s\n", Printable(fmt.Sprintf(format, args...))) }
	title := workload.WithPart(workload.Subject())
	if workload.Origin != "" {
		title += " (" + workload.Origin + ")"
	}
	w.Printf("%s\n", w.paint(bold, Printable(title+" in cluster "+clusterTitle(cluster))))
	if at := workload.Locate(); at.File != "" {
		line("  from       %s", at)
	}
	if workload.By != "" {
		line("  cluster    %s, %s", clusterTitle(cluster), assignedBy[workload.By])
	}
	if a := workload.Assumed; a != nil {
		known := a.Component
		if a.Doubt != nil {
			known += "; " + a.Doubt.Cause
		}
		line("  assumed    from what is known of %s", known)
	}
	assumed := ""
	if workload.Doubts.Has(policy.GuessedNamespace) {
		assumed = " (assumed)"
	}
	line("  namespace  %s%s", workload.Namespace, assumed)
	line("  labels     %s", cmp.Or(workload.Pod.Labels.String(), "none"))

	for _, profile := range cluster.Profiles {
		w.Printf("\n%s\n", w.paint(bold, Printable("Profile "+profile.Name.String())))
		if profile.Uncertain != nil {
			line("  may not exist: %s", profile.Uncertain.Cause)
		}
		for i := range profile.Selectors {
			explainSelector(w, &profile.Selectors[i], i+1, workload)
		}
	}

	p := r.Census.Of(cluster, workload).Placement
	w.Printf("\n%s\n", w.paint(bold, "Result"))
	line("  status     %s", status(p, workload))
	switch {
	case workload.Observed() && workload.Phase == "Pending":
		if reason := workload.Pod.Waiting; reason != nil {
			line("  reason     %s", strings.Join(strings.Fields(reason.Value.String()), " "))
		}
		line("  cause      %s", likelyCause(workload, p, cluster))
	case p.IsGap(workload):
		line("  belongs on %s", outcome(workload, p, cluster))
	default:
		line("  runs on    %s", outcome(workload, p, cluster))
	}
	if p.Class == policy.Unmatched {
		line("  nodes      %s", describeNodes(cluster))
	}
	for _, unknown := range p.Unknowns {
		line("  unknown    %s", unknown.Cause)
	}
	if p.Class != policy.Unmatched && workload.Source != nil {
		demand := r.Census.Of(cluster, workload).Demand
		line("  size       %s", describeSize(demand))
		if demand.IsScaled {
			line("  pods       %s, as its autoscaler allows", describePods(demand.Least, demand.Most))
		}
		line("  cost       %s (list-price estimate)", r.Prices.costOf(demand))
	}
	w.Printf("\n")
	WriteFindings(w, findings, true)
}

// assignedBy words each kind of evidence.
var assignedBy = map[policy.Evidence]string{
	policy.ByConfiguration: "as the configuration file says",
	policy.ByProvider:      "to which its Terraform provider connects",
	policy.ByCommand:       "the command or helmfile that deploys it",
	policy.ByArgoCD:        "the destination of its Argo CD Application",
	policy.ByRoot:          "which the same root or file declares",
	policy.ByFlux:          "by its directory under Flux's clusters/",
	policy.ByPath:          "whose environment its path or values file names",
	policy.ByDirectory:     "with which it shares the deepest directory",
}

var matchStyles = map[policy.Match]string{policy.Yes: green, policy.Maybe: yellow, policy.No: red}

func explainSelector(w *Writer, selector *policy.Selector, number int, workload *policy.Workload) {
	part := func(indent string, match policy.Match, text string) {
		w.Printf("%s%s %s\n", indent, w.paint(matchStyles[match], fmt.Sprintf("%-5s", match)), Printable(text))
	}
	heading := fmt.Sprintf("selector %d", number)
	if at := selector.Locate(); at.File != "" {
		heading += " (" + at.String() + ")"
	}
	part("  ", selector.Match(workload.Namespace, workload.Pod.Labels), heading)

	const indent = "        "
	part(indent, policy.MatchValue(selector.Namespace, workload.Namespace), fmt.Sprintf("namespace %s; the pod's is %s", selector.Namespace, workload.Namespace))
	for _, want := range selector.Labels.Items {
		part(indent, policy.MatchLabel(want, workload.Pod.Labels), fmt.Sprintf("label %s; the pod has %s", want, labelsWithKey(want.Key, workload.Pod.Labels)))
	}
	for _, open := range []*policy.Doubt{selector.Labels.More, selector.Uncertain} {
		if open != nil {
			part(indent, policy.Maybe, "there may be more to it: "+open.Cause)
		}
	}
}

func labelsWithKey(key policy.Value, labels policy.Labels) string {
	if key.Sensitive {
		return "(sensitive)"
	}
	found := policy.Labels{More: labels.More}
	for _, have := range labels.Items {
		if policy.MatchValue(key, have.Key) != policy.No {
			found.Items = append(found.Items, have)
		}
	}
	return cmp.Or(found.String(), "no such label")
}

// status says in words what the class means for this workload.
func status(p policy.Placement, w *policy.Workload) string {
	switch {
	case w.Finished():
		return "has finished"
	case w.Observed() && w.Phase == "Pending":
		return "is Pending"
	case p.IsGap(w):
		return shouldBeOnFargate
	case p.Class == policy.OnFargate && w.Observed():
		return "is assigned to Fargate"
	case p.IsBound(w):
		return "will run on Fargate"
	case p.Class == policy.OnFargate && p.PinHolds == policy.No:
		return "names a profile that does not select it"
	case p.Class == policy.Unmatched:
		return "will not run on Fargate"
	}
	return "may or may not run on Fargate"
}

// likelyCause says why a pod is Pending, going by who has it.
func likelyCause(w *policy.Workload, p policy.Placement, cluster *policy.Cluster) string {
	switch {
	case w.Pod.Unscheduled != nil:
		return "Fargate's scheduler has the pod, and has not placed it"
	case w.IsOnFargate():
		return "it is assigned to Fargate, and has not started yet; that often takes a minute or two"
	case p.IsGap(w):
		return "it was created before a profile selected it, and EKS looks at a pod only then; recreate it"
	case p.Class == policy.Unmatched && w.Pod.Waiting != nil && w.Pod.Waiting.Path[1] == "containerStatuses":
		return "it has a node, and a container has not started"
	case p.Class == policy.Unmatched && cluster.HasNodeFor(w) == policy.No:
		return cmp.Or(p.Exemption, "no profile selects it") + ", and it has no node to run on"
	case p.Class == policy.Unmatched:
		return cmp.Or(p.Exemption, "no profile selects it") + ", so it waits for a node other than Fargate's, and none takes it"
	}
	return "whether a profile selects it cannot be told"
}

// describeNodes says what the cluster has besides Fargate, and how that is known.
func describeNodes(cluster *policy.Cluster) string {
	switch nodes := cluster.Nodes; {
	case nodes.Kind == policy.NoNodesStated:
		return "none, as fargate-only says"
	case nodes.IsStated:
		return "some, as fargate-only: false says"
	case nodes.Kind == policy.NoNodesInferred:
		return "none: the inputs create the cluster, show no nodes, and give CoreDNS a profile"
	case nodes.Kind == policy.MaybeNoNodes:
		return "perhaps none: the inputs create the cluster, and show no nodes"
	case nodes.Kind == policy.KarpenterNodes:
		return "only those that Karpenter launches"
	case cluster.Created:
		return "some, as the inputs show"
	}
	return "taken to be some, since the inputs do not create the cluster"
}

func outcome(w *policy.Workload, p policy.Placement, cluster *policy.Cluster) string {
	where := destination(w, p, cluster)
	switch {
	case p.Exemption != "":
		return where + ", whatever matches, because " + p.Exemption
	case p.Class == policy.Unmatched:
		return where + ", because no selector matches"
	case p.Class == policy.OnFargate && p.Taker() == nil:
		return fmt.Sprintf("its label names %s, which is not known to match", p.Pin)
	case p.Class == policy.OnFargate:
		return where + ", which its label names"
	case p.Taker() != nil && len(p.Hits) > 1:
		return where + ", whose name sorts first of those that match"
	case p.Taker() != nil:
		return where + ", the only profile that matches"
	}
	return where
}
