// Package fix decides which repairs to make, and checks the result before anything is written.
package fix

import (
	"context"
	"slices"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/engine"
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
	"github.com/fargatelint/fargatelint/sources"
)

// Options say what may be changed.
type Options struct {
	// Root is the repository's, and Paths are those that the user named, as in [policy.Location].
	Root  string
	Paths []string
	// Unsafe allows the repairs that are.
	Unsafe bool
	// Whole reads all of the repository, by which each edit is judged. It is nil if the run itself did.
	Whole *sources.Options
	// NamespaceIsGiven is set if the user says where workloads with no namespace go.
	NamespaceIsGiven bool
	// Existing allows repairs of what the base had too.
	Existing bool
}

// A Fix is one change to one object, for all the findings that ask for it. If it has a Refusal, it is to be made by hand.
type Fix struct {
	policy.Patch
	Repair   *policy.Repair
	Findings []*rules.Finding

	// Unsafe is set if the repair is, or if it rests on an assumption.
	Unsafe bool
	// file is the one to edit, as it was when the fix was planned.
	file *sources.Draft
}

func (f *Fix) isPossible() bool { return f.Refusal == "" }

func possible(fixes []*Fix) []*Fix {
	return slices.DeleteFunc(slices.Clone(fixes), func(f *Fix) bool { return !f.isPossible() })
}

// An Outcome is the inputs with all that could be fixed.
type Outcome struct {
	*engine.Result
	Files Files
	// Made is in the order of the edits. ByHand and Unsafe are for the findings that remain.
	Made, ByHand, Unsafe []*Fix
}

// mostRounds bounds the fixes to one object, each of which may show the need for another.
const mostRounds = 100

// Run fixes until nothing more can be, so that a second run changes nothing. It writes no file.
func Run(ctx context.Context, result *engine.Result, opts Options) (*Outcome, error) {
	o := &Outcome{Result: result, Files: Files{}}
	p := &planner{Options: opts, named: newView(result)}
	for range mostRounds {
		fixes := p.plan(ctx)
		made, after := p.makeFirstBatch(ctx, fixes)
		if len(made) == 0 {
			o.ByHand, o.Unsafe = p.sortRest(ctx, fixes)
			break
		}
		o.Result, o.Made = after.named.Result, append(o.Made, made...)
		o.Files.apply(made)
		p = after
	}
	return o, ctx.Err()
}

// makeFirstBatch returns the first fixes that are allowed and that pass the check, and the planner for the files with them.
func (p *planner) makeFirstBatch(ctx context.Context, fixes []*Fix) ([]*Fix, *planner) {
	allowed := slices.DeleteFunc(possible(fixes), func(f *Fix) bool { return f.Unsafe && !p.Unsafe })
	for _, batch := range batches(allowed) {
		if made, after := p.accept(ctx, batch); len(made) > 0 {
			return made, after
		}
	}
	return nil, nil
}

// sortRest returns the fixes that are left to the user, and those that --unsafe would make.
func (p *planner) sortRest(ctx context.Context, fixes []*Fix) (byHand, unsafe []*Fix) {
	for _, batch := range batches(possible(fixes)) {
		p.accept(ctx, batch) // so that --unsafe is advised only where it would work
	}
	for _, f := range fixes {
		if f.isPossible() {
			unsafe = append(unsafe, f)
		} else if p.Unsafe || !f.Unsafe {
			byHand = append(byHand, f)
		}
	}
	return byHand, unsafe
}

// A Proposal holds the fixes that passed the check, each for the files as they are.
type Proposal struct {
	fixes         []*Fix
	byFingerprint map[string][]*Fix
}

// Propose finds the safe and the unsafe fixes for a report.
func Propose(ctx context.Context, result *engine.Result, opts Options) *Proposal {
	p := &Proposal{byFingerprint: map[string][]*Fix{}}
	planning := &planner{Options: opts, named: newView(result)}
	for _, batch := range batches(possible(planning.plan(ctx))) {
		accepted, _ := planning.accept(ctx, batch)
		for _, f := range accepted {
			p.fixes = append(p.fixes, f)
			for _, finding := range f.Findings {
				p.byFingerprint[finding.Fingerprint] = append(p.byFingerprint[finding.Fingerprint], f)
			}
		}
	}
	return p
}

// For returns the fixes for a finding. There are several if a label is quoted in its selectors too.
func (p *Proposal) For(fingerprint string) []*Fix { return p.byFingerprint[fingerprint] }

// Files returns the files with the safe fixes, or with the unsafe ones: the first for each object.
func (p *Proposal) Files(unsafe bool) Files {
	files, seen := Files{}, map[policy.Location]bool{}
	files.apply(slices.DeleteFunc(slices.Clone(p.fixes), func(f *Fix) bool {
		if f.Unsafe != unsafe || seen[f.At] {
			return true
		}
		seen[f.At] = true
		return false
	}))
	return files
}

// batches sorts fixes into sets that can be made together, with one for each object. Quoting
// comes first and by itself. An unsafe fix comes before a safe one, which it may make needless.
func batches(fixes []*Fix) [][]*Fix {
	all, count := make([][]*Fix, 1), map[policy.Location]int{}
	for _, unsafe := range []bool{true, false} {
		for _, f := range fixes {
			if f.Unsafe != unsafe {
				continue
			}
			if f.Repair.Target != policy.UnquotedValue {
				count[f.At]++
			}
			if count[f.At] == len(all) {
				all = append(all, nil)
			}
			all[count[f.At]] = append(all[count[f.At]], f)
		}
	}
	return all
}
