package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// silence applies the configured severities and the ignores, and reports the ignores that did nothing.
func silence(findings []Finding, inventory *policy.Inventory, opts Options, comparing bool) []Finding {
	ignores := slices.Concat(inventory.Ignores, opts.Ignores)
	index := indexIgnores(ignores)
	used := make([]bool, len(ignores))
	keep := func(findings []Finding) []Finding {
		kept := slices.Grow([]Finding(nil), len(findings))
		// To ignore one finding about equal profiles is to ignore the others, for which it would stand.
		ignoredTwins := map[*policy.Profile]bool{}
		for _, f := range findings {
			f.pointAtValue() // before the ignores, since a comment may be at either line
			ignored := false
			for _, i := range index.candidates(&f) {
				if covers(&ignores[i], &f) {
					used[i], ignored = true, true
				}
			}
			f.Severity = severity(&f, opts)
			if ignored && f.merging.twin != nil {
				ignoredTwins[f.merging.twin] = true
			}
			if !ignored && f.Severity != Off {
				kept = append(kept, f)
			}
		}
		return slices.DeleteFunc(kept, func(f Finding) bool { return ignoredTwins[f.merging.twin] })
	}
	findings = keep(findings)

	s := &scope{Options: opts, inventory: inventory, rule: &unusedIgnore}
	reportUnusedIgnores(s, ignores, used, comparing)
	return append(findings, keep(s.findings)...)
}

// severity applies the configuration. A notice of a rule that is usually an
// error says that all is well, so only "off" changes it. A malformed input is never well.
func severity(f *Finding, opts Options) Severity {
	result := f.Severity
	if configured, set := opts.Severities[f.Rule]; set {
		if rule, _ := Find(f.Rule); configured == Off || f.Severity > Notice || rule.Severity == Notice || f.Has(MalformedInput) {
			result = configured
		}
	}
	return Grade(result, f.doubts)
}

// silencersOf spells the ignores that cover a pod rather than its controller, so
// that one replica's ignore does not silence the others.
func (s *scope) silencersOf(w *policy.Workload) string {
	if !w.Observed() {
		return ""
	}
	annotation, _ := w.Pod.Annotations.Get(policy.IgnoreAnnotation)
	spelled := annotation.Value.Text
	if s.configuredIgnores == nil {
		s.configuredIgnores = new(indexIgnores(s.Ignores))
	}
	for _, i := range s.configuredIgnores.mayMatch(w.Subject()) {
		if ignore := &s.Ignores[i]; ignore.Subject != "" && policy.MatchWildcard(ignore.Subject, w.Subject()) {
			spelled += "\x00" + ignore.Subject
		}
	}
	return spelled
}

// commentablePlaces are those where a comment silences the finding.
func commentablePlaces(f *Finding) []policy.Location {
	places := append([]policy.Location{f.At.Location, f.declaration()}, f.templates...)
	if w := f.Workload; w != nil && w.Assumed != nil && w.Installer != nil {
		places = append(places, policy.Locate(w.Installer.Source))
	}
	if f.Has(onEitherSide) {
		places = append(places, f.Related[0].Location)
	}
	return places
}

func covers(ignore *policy.Ignore, f *Finding) bool {
	w := f.Workload
	switch {
	case ignore.Rule != f.Rule:
		return false
	case ignore.Workload != nil:
		// The index has matched the owner. A controller's annotation covers its running pods.
		return ignore.Workload == w || w.Observed() && !ignore.Workload.Observed()
	case ignore.File != "":
		return true // the index has matched the line
	case ignore.Subject == "" || policy.MatchWildcard(ignore.Subject, f.Subject):
		return true
	case w != nil:
		return policy.MatchWildcard(ignore.Subject, w.OwnerSubject())
	}
	return f.Subject == "" && policy.MatchWildcard(ignore.Subject, f.At.File)
}
