package fix

import (
	"context"
	"maps"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// accept returns the fixes that hold together and the planner for the files with them. It gives each of the others a Refusal.
func (p *planner) accept(ctx context.Context, fixes []*Fix) (accepted []*Fix, after *planner) {
	for pending := [][]*Fix{fixes}; len(pending) > 0 && ctx.Err() == nil; {
		trying := pending[0]
		pending = pending[1:]
		if len(trying) == 0 {
			continue
		}
		next, fault := p.try(ctx, accepted, trying)
		rest := possible(trying)
		switch {
		case fault == "":
			accepted, after = append(accepted, trying...), next
		case len(rest) < len(trying):
			pending = append(pending, rest)
		case len(trying) == 1:
			trying[0].Refusal = fault
		default: // it is not known which is to blame
			pending = append(pending, trying[:len(trying)/2], trying[len(trying)/2:])
		}
	}
	return accepted, after
}

// A trial holds the inputs with some fixes against the inputs without them.
type trial struct {
	accepted, trying []*Fix
	// fault says what is wrong with the result. It is empty if nothing is.
	fault string
}

// try returns what is wrong with the result, or "". It refuses those being tried that are plainly to blame.
func (p *planner) try(ctx context.Context, accepted, trying []*Fix) (*planner, string) {
	files := Files{}
	files.apply(slices.Concat(accepted, trying))
	t := trial{accepted: accepted, trying: trying}
	var afters []*view
	for _, before := range p.views() {
		result, err := before.WithEdits(ctx, files.contents())
		if err != nil {
			return nil, "the result could not be read: " + err.Error()
		}
		afters = append(afters, newView(result))
		t.findHarm(before, afters[len(afters)-1])
	}
	remaining := severities(afters[0])
	for _, f := range trying {
		if slices.ContainsFunc(f.Findings, func(finding *rules.Finding) bool { return remaining[finding.Fingerprint] != rules.Off }) {
			t.blame(f, "an edit there has no effect, as a patch or a later value overrides it")
		}
	}
	return &planner{Options: p.Options, named: afters[0], whole: afters[len(afters)-1]}, t.fault
}

// blame records a fault. f is nil if it cannot be told which fix brings it.
func (t *trial) blame(f *Fix, why string) {
	t.fault = why
	if f != nil && f.isPossible() {
		f.Refusal = why
	}
}

// findHarm looks for a new error, and for a workload that moves although no fix is meant to move it.
func (t *trial) findHarm(before, after *view) {
	editor, mayMove := map[string]*Fix{}, map[string]bool{}
	for _, f := range t.trying {
		for _, u := range before.usersOf(f) {
			editor[u.key()] = f
		}
	}
	for _, f := range slices.Concat(t.accepted, t.trying) {
		for _, u := range before.usersOf(f) {
			isMeant := f.Repair.Target != policy.ChartValues || u.Name.Text == f.Repair.Object.Name.Text
			mayMove[u.key()] = f.Repair.Unsafe && f.Repair.RestsOn == nil && isMeant
		}
	}
	// Quoting lets an object be read at all, so what is found in it then was there before.
	isQuoting := t.trying[0].Repair.Target == policy.UnquotedValue
	had := severities(before)
	for i := range after.Findings {
		f := &after.Findings[i]
		if f.Severity != rules.Error || had[f.Fingerprint] == rules.Error || isQuoting {
			continue
		}
		var culprit *Fix
		if f.Workload != nil && len(f.Clusters) > 0 {
			culprit = editor[userOf(f.Clusters[0], f.Workload).key()]
		}
		t.blame(culprit, "it would bring a new error: "+f.Message)
	}
	for _, key := range slices.Sorted(maps.Keys(before.placements())) {
		was, is := before.placements()[key], after.placements()[key]
		if is.profiles != was.profiles && (!mayMove[key] || is.profiles == "") {
			t.blame(editor[key], "it would change where "+was.String()+" runs")
		}
	}
}

func severities(v *view) map[string]rules.Severity {
	all := make(map[string]rules.Severity, len(v.Findings))
	for i := range v.Findings {
		all[v.Findings[i].Fingerprint] = v.Findings[i].Severity
	}
	return all
}
