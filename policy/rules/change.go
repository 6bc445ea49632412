package rules

import (
	"cmp"
	"slices"
	"sync"

	"github.com/fargatelint/fargatelint/policy"
)

// A Base is one side of a comparison: what was there before the change, and the
// options that held then.
type Base struct {
	Inventory *policy.Inventory
	Options   Options
}

// A Comparison is the outcome of [CheckChange].
type Comparison struct {
	Findings []Finding
	Changes  []policy.Change
	// Unchecked is as from [Coverage], with what the change touches first.
	Unchecked []Unchecked
}

// CheckChange is [Check] for a change. It adds the findings about what moves and
// what is replaced, and marks those that the base had as Existing.
func CheckChange(base Base, inventory *policy.Inventory, opts Options) Comparison {
	// The two sides are checked at the same time. No rule changes an inventory.
	checkBase := sync.OnceValue(func() []Finding { return run(nil, base.Inventory, base.Options, nil) })
	go func() {
		defer func() { _ = recover() }() // the call below gets the same panic
		checkBase()
	}()
	changes := policy.Compare(base.Inventory, inventory)
	unchecked := coverageSince(base.Inventory, inventory)
	findings := withTouched(run(base.Inventory, inventory, opts, changes), unchecked, inventory)
	findings = silence(findings, inventory, opts, true)
	earlier := silence(checkBase(), base.Inventory, base.Options, true)
	earlier = slices.DeleteFunc(earlier, func(f Finding) bool { return !baseCanTell(&f, base.Inventory) })
	markExisting(findings, earlier, changes)
	return Comparison{Findings: finish(findings), Changes: changes, Unchecked: unchecked}
}

func markExisting(findings, earlier []Finding, changes []policy.Change) {
	type identity struct {
		rule, subject, cause string
		cluster              *policy.Cluster
		workload             *policy.Workload
	}
	clusterNow := map[*policy.Cluster]*policy.Cluster{}
	workloadNow := map[*policy.Workload]*policy.Workload{}
	for _, change := range changes {
		clusterNow[change.Before], clusterNow[change.After] = change.After, change.After
		for _, sides := range change.Workloads {
			workloadNow[sides[0]], workloadNow[sides[1]] = sides[1], sides[1]
		}
	}
	identify := func(f *Finding) identity {
		id := identity{rule: f.Rule, subject: f.Subject, cause: cmp.Or(f.merging.sameAs, f.cause), workload: workloadNow[f.Workload]}
		if len(f.Clusters) == 1 {
			id.cluster = clusterNow[f.Clusters[0]]
		}
		return id
	}

	had := map[identity][]Severity{}
	for i := range earlier {
		id := identify(&earlier[i])
		had[id] = append(had[id], earlier[i].Severity)
	}
	for i := range findings {
		f := &findings[i]
		id := identify(f)
		if j := slices.IndexFunc(had[id], func(s Severity) bool { return s >= f.Severity }); j >= 0 && !f.Has(alwaysNew) {
			f.Existing, had[id] = true, slices.Delete(had[id], j, j+1)
		}
	}
}

// baseCanTell reports whether a finding that both sides have is an old one.
//
// Both sides share the files that git does not hold, such as piped manifests, so a finding
// there may well be new. So may one in a manifest, if the base is only a plan's prior state. A pod that runs was there before the change, so its findings are
// old. The exception is a pod that should be on Fargate and is not, which always counts.
func baseCanTell(f *Finding, base *policy.Inventory) bool {
	if f.Workload != nil && f.Workload.Observed() && !f.Has(Gap) {
		return true
	}
	declared := f.declaration()
	isLive := f.Workload != nil && f.Workload.FromCluster && declared.Line == 0
	isUndated := base.IsUndated != nil && base.IsUndated(declared.File)
	return !f.Has(needsDrift) && !isUndated && !declared.Untracked && !isLive
}

// moved returns a move as a workload that can be reported.
func (s *scope) moved(move *policy.Move) *placed {
	return &placed{Workload: move.Workload, Placement: move.To, count: 1, silencers: s.silencersOf(move.Workload), byScript: scriptedMove(move)}
}

// moveSeverity is an error, unless the user says that moves are meant.
func (s *scope) moveSeverity() Severity {
	if s.AllowMoves {
		return Notice
	}
	return Error
}
