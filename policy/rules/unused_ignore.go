package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// unusedIgnore has no check of its own, since it can run only after all the others.
var unusedIgnore = Rule{
	ID: "unused-ignore", Severity: Notice,
	Summary:     "An ignore silences nothing",
	Explanation: `The finding was fixed, the rule is misspelled, or the comment is in the wrong place. Remove the ignore, or it will hide the next real finding. Rules that cannot fire in this run, such as placement-change without a base, are not reported.`,
	Evidence:    "The inputs.",
}

func reportUnusedIgnores(s *scope, ignores []policy.Ignore, used []bool, comparing bool) {
	// One line can be read for several overlays or releases, and is used if any of them needs it.
	type line struct {
		rule, subject string
		at            policy.Location
	}
	lineOf := func(ignore *policy.Ignore) line {
		return line{ignore.Rule, ignore.Subject, policy.Locate(ignore.Origin)}
	}
	settled := map[line]bool{}
	for i := range ignores {
		if w := ignores[i].Workload; used[i] && (w == nil || !w.FromCluster) {
			settled[lineOf(&ignores[i])] = true
		}
	}
	for i := range ignores {
		ignore := &ignores[i]
		if ignore.Sensitive || ignore.Workload != nil && ignore.Workload.FromCluster || !s.couldFire(ignore.Rule, comparing) {
			continue
		}
		written := lineOf(ignore)
		if settled[written] {
			continue
		}
		settled[written] = true
		f := Finding{cause: ignore.Rule + " " + ignore.Subject, Message: "this ignore of " + ignore.Rule + " silences nothing", Fix: "remove it", At: Place{Location: written.at}}
		if _, err := Find(ignore.Rule); err != nil {
			f.Message, f.Fix = "this ignore silences nothing: "+err.Error(), "correct the rule's id"
		}
		if ignore.Workload != nil {
			f.Subject = ignore.Workload.Subject()
		}
		s.report(f)
	}
}

func (s *scope) couldFire(id string, comparing bool) bool {
	switch rule, _ := Find(id); {
	case rule.checkChange != nil && rule.checkWorkload == nil && rule.checkCluster == nil:
		return comparing
	case rule.Has(needsDrift):
		return slices.ContainsFunc(s.inventory.Clusters, func(c *policy.Cluster) bool { return c.Drift != nil })
	}
	return id != s.rule.ID && s.inventory.ProfileCount() > 0
}
