package rules

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var pendingPod = Rule{
	ID: "pending-pod", Severity: Error,
	Summary: "The Fargate scheduler has refused a pod",
	Explanation: `A Pending pod in a dump or a live cluster carries the Fargate scheduler's refusal, which the finding quotes. Correct what it names, and recreate the pod.

A reason that is not known to be a refusal gets a warning. A pod that is only waiting to be provisioned, or for a claim, is not reported.`,
	Evidence:     "aws/eks-distro-prow-jobs#11, kubernetes-sigs/aws-efs-csi-driver#589, terraform-aws-modules/terraform-aws-eks#2912. The last two show an event; that the condition PodScheduled has the same text is inferred.",
	checkCluster: checkPendingPods,
}

var refusalStarts = []string{"Pod not supported on Fargate", "Misconfigured Fargate Profile", "Your pod's cpu/memory requirements exceed"}

func checkPendingPods(s *scope) {
	// The rules that find why a pod is refused have run by now.
	causes := map[*policy.Workload][]int{}
	for i, f := range s.findings {
		if f.Has(keepsPending) && f.Workload.Pod.Unscheduled != nil {
			causes[f.Workload] = append(causes[f.Workload], i)
		}
	}
	for i := range s.workloads {
		p := &s.workloads[i]
		said := p.Pod.Unscheduled
		if said == nil || isWaiting(said.Value.Text) {
			continue
		}
		f := Finding{
			Message: "is Pending, since the Fargate scheduler refused it: " + quoted(said.Value),
			Fix:     "correct what it names, and then recreate the pod: " + RestartCommand(p.Workload),
			At:      Place{p.LocateInPod(said.Path...), "the scheduler's reason"},
			Related: relateSelector(p.Placement),
		}
		if !slices.ContainsFunc(refusalStarts, func(start string) bool { return strings.Contains(said.Value.Text, start) }) {
			f.cause, f.doubts, f.Message = "other", weak, "is Pending, and the Fargate scheduler says "+quoted(said.Value)
		}
		var others []string
		for _, j := range causes[p.Workload] {
			cause := &s.findings[j]
			cause.traits |= isPendingNow
			f.Related = append(f.Related, Place{cause.At.Location, cause.Rule + " reports this"})
			others = append(others, cause.Rule)
		}
		if others != nil {
			f.Message += "; see " + listed(slices.Compact(others), "and") + " for what to change in it"
		}
		s.reportWorkload(p, f)
	}
}

// isWaiting reports whether all the scheduler's reasons can pass with no change to the pod or its profile.
func isWaiting(message string) bool {
	message = strings.ToLower(message)
	has := func(text string, words ...string) bool {
		return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
	}
	if has(message, "will retry", "scheduling gates") {
		return true
	}
	for reason := range strings.SplitSeq(message, ", ") {
		if !has(reason, "pvc", "persistentvolumeclaim") || !has(reason, "not found", "not bound", "unbound") {
			return false
		}
	}
	return true
}
