package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var jobTTL = Rule{
	ID: "job-ttl", Severity: Notice,
	Summary:       "A Job on Fargate is never deleted, so its finished pods keep billing",
	Explanation:   `Fargate bills a pod until it is deleted, and a finished Job keeps its pods. Set ttlSecondsAfterFinished. A CronJob, ScaledJob, Argo workflow, Spark driver and RayJob keep theirs too, and the finding names the setting for each. A hook that is deleted on success is not reported.`,
	Evidence:      "EKS User Guide (fargate).",
	checkWorkload: checkJobTTL,
}

func checkJobTTL(s *scope, p *placed) {
	if !p.isBound() {
		return
	}
	fix, ttlAt := p.Operator().KeepsFinished, p.Operator().TTLAt
	isJob := p.Kind == "Job" || p.Kind == "CronJob"
	if isJob && !p.HasTTL && len(p.Pod.Path) > 0 {
		fix = "set ttlSecondsAfterFinished in the Job's spec"
		ttlAt = slices.Concat(p.Pod.Path[:len(p.Pod.Path)-1], []string{"ttlSecondsAfterFinished"})
	}
	if fix == "" {
		return
	}
	f := Finding{
		Message: "keeps its finished pods, and Fargate bills them until they are deleted",
		Fix:     fix,
		At:      Place{p.Locate(), "nothing deletes its pods"},
		Related: relateSelector(p.Placement),
	}
	if ttlAt != nil {
		spec, field := ttlAt[:len(ttlAt)-1], ttlAt[len(ttlAt)-1]
		f.At, f.Repair = Place{policy.Locate(p.Source, spec...), "no " + field + " here"}, p.ttlRepair(spec, field)
	}
	s.reportWorkload(p, f)
}

// ttlRepair is unsafe because the Job's logs go with it, and a GitOps tool runs a deleted Job again.
func (p *placed) ttlRepair(spec []string, field string) *policy.Repair {
	if p.Assumed != nil {
		return nil
	}
	return &policy.Repair{
		Summary: "set " + field + ": 600", Unsafe: true, Object: p.meta(),
		Set: within(spec, policy.Setting{Key: field, Text: "600", IsNumber: true}),
	}
}
