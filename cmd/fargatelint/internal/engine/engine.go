// Package engine runs a check from end to end: it loads the inputs, places the workloads,
// applies the rules and compares with a base. Every command goes through it.
package engine

import (
	"context"
	"io/fs"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
	"github.com/fargatelint/fargatelint/sources"
)

// A Request says what to check.
type Request struct {
	Sources sources.Options
	Rules   rules.Options
	// Base is nil unless a change is checked.
	Base *Base
}

// A Base is what a change is compared with.
type Base struct {
	// Ref is as in [sources.Base].
	Ref string
	// PriorState is as in [sources.Base] too.
	PriorState bool
	// Configure may replace the options for the revision, whose files it is given. It may be nil.
	Configure func(revision fs.FS, sources *sources.Options, rules *rules.Options)
}

// A Result is the outcome of a run, from which others can be made without reading everything anew.
type Result struct {
	// Before is nil unless there is a comparison.
	Before, Inventory *policy.Inventory
	// Findings includes those that the base had.
	Findings []rules.Finding
	Changes  []policy.Change
	// Unchecked is what could put a pod on Fargate or make a profile, and was not checked.
	Unchecked []rules.Unchecked
	// Census has where each workload of either side runs, and its size.
	Census *rules.Census
	// Inputs are what was read.
	Inputs sources.Inputs

	rules, baseRules rules.Options
	// isPartial is set if pods were left out of the inputs on purpose.
	isPartial bool
}

// Run reads the inputs and checks them.
func Run(ctx context.Context, request Request) (*Result, error) {
	r := Result{rules: request.Rules, baseRules: request.Rules, isPartial: request.Sources.Live != nil && request.Sources.Live.GapsOnly}
	var base *sources.Base
	if request.Base != nil {
		base = &sources.Base{Ref: request.Base.Ref, PriorState: request.Base.PriorState}
		if configure := request.Base.Configure; configure != nil {
			base.Configure = func(revision fs.FS, opts *sources.Options) { configure(revision, opts, &r.baseRules) }
		}
	}
	var err error
	if r.Inputs, err = sources.Read(ctx, request.Sources, base); err != nil {
		return nil, err
	}
	return r.check(r.Inputs.Before, r.Inputs.After), nil
}

func (r Result) check(before, after *policy.Inventory) *Result {
	r.Before, r.Inventory, r.Census = before, after, &rules.Census{}
	if before == nil {
		r.Findings, r.Changes, r.Unchecked = rules.Check(after, r.rules), nil, rules.Coverage(after)
	} else {
		compared := rules.CheckChange(rules.Base{Inventory: before, Options: r.baseRules}, after, r.rules)
		r.Findings, r.Changes, r.Unchecked = compared.Findings, compared.Changes, compared.Unchecked
	}
	r.Findings = slices.DeleteFunc(r.Findings, func(f rules.Finding) bool { return r.isPartial && f.Has(rules.NeedsEveryPod) })
	r.Unchecked = slices.DeleteFunc(r.Unchecked, func(u rules.Unchecked) bool { return r.isPartial && u.Why.Is(policy.NothingRead) })
	return &r
}

// WithEdits repeats the run as if some files had other contents.
func (r Result) WithEdits(ctx context.Context, files map[string][]byte) (*Result, error) {
	var err error
	if r.Inputs, err = r.Inputs.Edited(ctx, files); err != nil {
		return nil, err
	}
	return r.check(r.Inputs.Before, r.Inputs.After), nil
}

// Under repeats the run with other options for what to read, and with no base.
func (r Result) Under(ctx context.Context, opts sources.Options) (*Result, error) {
	var err error
	if r.Inputs, err = r.Inputs.Under(ctx, opts); err != nil {
		return nil, err
	}
	return r.check(nil, r.Inputs.After), nil
}

// WithProfiles compares the inputs as they are with the same inputs under other profiles.
func (r Result) WithProfiles(profilesOf func(*policy.Cluster) []*policy.Profile) *Result {
	r.Inputs, r.baseRules = r.Inputs.WithProfiles(profilesOf), r.rules
	return r.check(r.Inputs.Before, r.Inputs.After)
}

// CheckPod checks a pod that is not among the inputs, with the ignores that it is annotated with.
// The findings are of a copy of the cluster, which holds no other workload.
func (r *Result) CheckPod(cluster policy.Cluster, pod *policy.Workload, annotated []policy.Ignore) (*policy.Cluster, []rules.Finding) {
	cluster.Workloads = []*policy.Workload{pod}
	return &cluster, rules.Check(&policy.Inventory{Clusters: []*policy.Cluster{&cluster}, Ignores: slices.Concat(r.Inventory.Ignores, annotated)}, r.rules)
}

// IsGap reports whether a finding is a gap that counts: one that is neither ignored nor lowered to a notice.
func IsGap(f *rules.Finding) bool { return f.Has(rules.Gap) && f.Severity > rules.Notice }

// CountsAsGap is [IsGap] for a pod that is not among the inputs, and that its profiles make a gap.
func (r *Result) CountsAsGap(profiles []*policy.Profile, pod *policy.Workload, annotated []policy.Ignore) bool {
	if len(r.Inventory.Ignores)+len(annotated)+len(r.rules.Ignores)+len(r.rules.Severities) == 0 {
		return true // it is asked for every pod of a watch, and nothing could silence this one
	}
	_, findings := r.CheckPod(policy.Cluster{Profiles: profiles}, pod, annotated)
	return slices.ContainsFunc(findings, func(f rules.Finding) bool { return IsGap(&f) })
}
