// Package report writes findings, the census and the profiles, one file a format.
package report

import (
	"io"
	"maps"
	"slices"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/engine"
	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/fix"
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// A Report is the outcome of a run.
type Report struct {
	*engine.Result
	// Base names what a change is compared with; it is empty if there is no comparison.
	Base string
	// IsTry is set if the change is that of --try.
	IsTry bool
	// Silencings are the ignores, excludes and lower severities that the change adds.
	Silencings []rules.Place
	// FailOn is the least severity that fails the run; Off is never.
	FailOn rules.Severity
	// Failure says in a few words why the run fails; empty if it passes.
	Failure string
	Prices  Prices
	Version string
	// Fixes takes further runs of the rules, so only the formats that show edits call it.
	Fixes func() *fix.Proposal

	ShowExisting bool // list the findings that the base had
	ShowAll      bool // list every notice, and in the census every workload
	// GroupBy adds up the census.
	GroupBy GroupBy

	// counted is kept for the next format, since it takes placing every workload.
	counted *summary
}

// A View is what a command prints.
type View int

// The views.
const (
	Findings View = iota
	Census
	Profiles
)

type format struct {
	views  views
	syntax Syntax
}

type views map[View]func(*Writer, *Report) error

var formats = map[string]format{
	"text":     {views: views{Findings: textFindings, Census: textCensus, Profiles: textProfiles}},
	"github":   {views: views{Findings: githubFindings, Census: textCensus, Profiles: textProfiles}},
	"json":     {views: views{Findings: jsonFindings, Census: jsonCensus, Profiles: jsonProfiles}, syntax: JSON},
	"markdown": {views: views{Findings: markdownFindings, Census: markdownCensus, Profiles: markdownProfiles}},
	"csv":      {views: views{Census: csvCensus}},
	"sarif":    {views: views{Findings: sarifFindings}, syntax: JSON},
	"gitlab":   {views: views{Findings: gitlabFindings}, syntax: JSON},
	"junit":    {views: views{Findings: junitFindings}, syntax: XML},
}

// Formats returns the names of the formats that have a view.
func Formats(view View) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(formats)), func(name string) bool { return formats[name].views[view] == nil })
}

// Write writes a view in one of its [Formats].
func (r *Report) Write(to io.Writer, view View, formatName string, colour bool) error {
	f := formats[formatName]
	w := NewWriter(to, f.syntax)
	w.Colour = colour
	if err := f.views[view](w, r); err != nil {
		return err
	}
	return w.Flush()
}

// Fails reports whether a finding fails the run.
func (r *Report) Fails(f *rules.Finding) bool {
	return !f.Existing && r.FailOn != rules.Off && f.Severity >= r.FailOn
}

// forPeople is [Report.listed], less the notice that a workload will run on Fargate if that workload has an error too.
func (r *Report) forPeople() []*rules.Finding {
	failing := map[*policy.Workload]bool{}
	return slices.DeleteFunc(r.listed(), func(f *rules.Finding) bool {
		if f.Severity == rules.Error {
			failing[f.Workload] = true // errors are sorted first
		}
		return f.Has(rules.Healthy) && failing[f.Workload]
	})
}

// listed returns the findings to show.
func (r *Report) listed() []*rules.Finding {
	var listed []*rules.Finding
	for i := range r.Findings {
		if r.ShowExisting || !r.Findings[i].Existing {
			listed = append(listed, &r.Findings[i])
		}
	}
	return listed
}
