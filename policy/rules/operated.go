package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// editPath leads from a workload's object to where the pod's labels or annotations are written.
// It is nil if a custom resource has no field for these pods alone.
func (p *placed) editPath(inPod []string) []string {
	switch {
	case p.Pod.Operated == nil:
		return slices.Concat(p.Pod.Path, inPod)
	case slices.Equal(inPod, []string{"metadata", "labels"}):
		return p.Pod.Operated.LabelsAt
	case slices.Equal(inPod, []string{"metadata", "annotations"}):
		return p.Pod.Operated.AnnotationsAt
	}
	return nil
}

// needs reports whether the containers of a run are those of a definition, as a TaskRun's are its Task's.
func needs(run, definition *placed) bool {
	need := run.Operator().Needs
	return need != nil && need.Kind.Is(definition.Kind) && policy.Equal(need.Name, definition.Name) == policy.Yes &&
		policy.Equal(run.Namespace, definition.Namespace) != policy.No
}

// unmetNeed returns a doubt if the containers of p are in another resource, and are not checked there.
func (s *scope) unmetNeed(p *placed) *policy.Doubt {
	if p.Operator().Needs == nil {
		return nil
	}
	for i := range s.workloads {
		if other := &s.workloads[i]; needs(p, other) && (other.isBound() || other.Exemption != "") {
			return nil
		}
	}
	return p.Operator().Needs.IfMissing
}

// runThatOptsOut returns a run that keeps the pods of p off Fargate, or nil. A PipelineRun can do so for the Tasks of its Pipeline.
func (s *scope) runThatOptsOut(p *placed) *placed {
	if p.Pod.Operated == nil || !p.Pod.Labels.More.Is(policy.ControllerLabels) {
		return nil
	}
	for i := range s.workloads {
		run := &s.workloads[i]
		if run.Exemption == "" || run.Operator().Needs == nil {
			continue
		}
		isBetween := func(between placed) bool { return needs(run, &between) && needs(&between, p) }
		if needs(run, p) || slices.ContainsFunc(s.workloads, isBetween) {
			return run
		}
	}
	return nil
}

// isRemoteChance reports whether a doubt that leaves workloads open most likely changes nothing. Few controllers add
// a label that a selector wants, so that chance is worth a warning only if the pods would otherwise have nowhere to run.
func (s *scope) isRemoteChance(unknown *policy.Doubt, affected []*placed) bool {
	isUndetermined := func(p *placed) bool { return p.Class == policy.Undetermined }
	mayBeStranded := s.cluster.HasOnlyFargate() && slices.ContainsFunc(affected, isUndetermined)
	return unknown.Is(policy.ControllerLabels) && !mayBeStranded
}
