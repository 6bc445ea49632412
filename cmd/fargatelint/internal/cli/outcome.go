package cli

import (
	"slices"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/report"
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

func isMalformed(f *rules.Finding) bool {
	return f.Has(rules.MalformedInput) && f.Severity == rules.Error
}

// outcome returns the error that ends a run with these findings, and sets the report's Failure.
func outcome(r *report.Report, fails func(*rules.Finding) bool) error {
	has := func(test func(*rules.Finding) bool) bool {
		for i := range r.Findings {
			if test(&r.Findings[i]) {
				return true
			}
		}
		return false
	}
	hadProfiles := slices.ContainsFunc(r.Changes, func(c policy.Change) bool { return len(c.Before.Profiles) > 0 })
	noProfile := r.Inventory.ProfileCount() == 0 && !hadProfiles
	outage := slices.IndexFunc(r.Findings, func(f rules.Finding) bool { return f.Has(rules.Outage) })
	switch {
	case has(func(f *rules.Finding) bool { return isMalformed(f) && (!f.Existing || noProfile) }):
		r.Failure, r.ShowExisting = "an input is malformed", r.ShowExisting || noProfile
		return exitError{status: exitMalformed}
	case outage >= 0 && (noProfile || !has(fails)):
		r.Failure = "a remote source could not be reached"
		return exitError{exitUnavailable, r.Failure + ": " + r.Findings[outage].Message}
	case noProfile:
		r.Failure = "no Fargate profile was read"
		// With no profile, the only unknowns that are reported are those that may hide one.
		mayHideOne := func(f rules.Finding) bool { return f.Has(rules.UnknownInput) && f.Clusters == nil }
		// A program that makes profiles comes last among them, and is the likeliest cause.
		i := slices.IndexFunc(r.Findings, func(f rules.Finding) bool {
			all := r.Inventory.Unresolved
			return mayHideOne(f) && len(all) > 0 && f.Unknown.ID() == all[len(all)-1].ID()
		})
		if i < 0 {
			i = slices.IndexFunc(r.Findings, mayHideOne)
		}
		if i >= 0 {
			return exitError{exitMissing, r.Failure + ": " + r.Findings[i].Message + "; " + r.Findings[i].Fix}
		}
		return exitError{exitMissing, r.Failure + "; name the path that declares them, or use --var-file, --eks-cluster or -p"}
	case has(fails):
		r.Failure = "there are findings"
		return exitError{status: exitFindings}
	}
	return nil
}

// reportInputs writes what was wrong with the inputs to standard error, for the
// commands whose report has no place for it.
func (a *App) reportInputs(r *report.Report, withUnknowns bool) {
	var findings []*rules.Finding
	for i, f := range r.Findings {
		if f.Has(rules.MalformedInput) || f.Has(rules.UnknownInput) && withUnknowns {
			findings = append(findings, &r.Findings[i])
		}
	}
	w := textWriter(a.Stderr)
	report.WriteFindings(w, findings, true)
	_ = w.Flush() // there is nowhere left to report that
}

func (a *App) warnIfNoWorkload(r *report.Report) {
	checked := "the profiles"
	for _, c := range r.Inventory.Clusters {
		for _, w := range c.Workloads {
			if !w.IsAddon() {
				return
			}
			checked = "the profiles and EKS add-ons"
		}
	}
	a.say("no workload was read, so only %s were checked; name the path that holds the manifests", checked)
}

// warnIfStillMalformed keeps inputs that neither side could read from passing in silence.
func (a *App) warnIfStillMalformed(r *report.Report) {
	if i := slices.IndexFunc(r.Findings, func(f rules.Finding) bool { return f.Existing && isMalformed(&f) }); i >= 0 && !r.ShowExisting {
		a.say("%s is malformed, as it was in the base, so what it holds was not checked; --show-existing lists all such inputs", r.Findings[i].At.File)
	}
}
