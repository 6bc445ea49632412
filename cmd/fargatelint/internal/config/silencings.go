package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// Silencings lists the ways in which a change makes fargatelint say less, so
// that a pull request cannot silence itself unseen. The ignores are those in the inputs.
func Silencings(before, after *File, ignoresBefore, ignoresAfter []policy.Ignore) []rules.Place {
	found := addedIgnores(
		append(before.RuleOptions(rules.Options{}).Ignores, ignoresBefore...),
		append(after.RuleOptions(rules.Options{}).Ignores, ignoresAfter...))
	add := func(message string, path ...string) {
		found = append(found, rules.Place{Location: after.Locate(path...), Message: message})
	}
	for i, pattern := range after.Exclude {
		if !slices.Contains(before.Exclude, pattern) {
			add("excludes "+pattern, "exclude", strconv.Itoa(i))
		}
	}
	for _, rule := range rules.All() {
		severityIn := func(f *File) rules.Severity {
			if severity, set := f.Rules[RuleID(rule.ID)]; set {
				return severity
			}
			return rule.Severity
		}
		if was, is := severityIn(before), severityIn(after); is < was {
			add(fmt.Sprintf("lowers %s from %s to %s", rule.ID, was, is), "rules", rule.ID)
		}
	}
	found = append(found, droppedExpectations(before, after)...)
	if before.Quotas != after.Quotas {
		add("changes the quotas", "quotas")
	}
	if !reflect.DeepEqual(before.Clusters, after.Clusters) {
		add("changes the clusters", "clusters")
	}
	if !reflect.DeepEqual(before.Charts, after.Charts) {
		add("changes the charts", "charts")
	}
	return found
}

func addedIgnores(before, after []policy.Ignore) []rules.Place {
	had := map[string]int{}
	for _, place := range describeIgnores(before) {
		had[place.what]++
	}
	var added []rules.Place
	for _, place := range describeIgnores(after) {
		if had[place.what]--; had[place.what] < 0 {
			added = append(added, place.Place)
		}
	}
	return added
}

type describedIgnore struct {
	rules.Place
	// what leaves out the reason and the line, which may change freely.
	what string
}

// describeIgnores has one entry for an annotation that several overlays read.
func describeIgnores(ignores []policy.Ignore) []describedIgnore {
	described := map[string]describedIgnore{}
	for _, ignore := range ignores {
		if _, err := rules.Find(ignore.Rule); err != nil {
			continue // it silences nothing
		}
		what := "ignores " + ignore.Rule + " for " + cmp.Or(ignore.Subject, "every subject")
		switch {
		case ignore.Workload != nil && ignore.Workload.FromCluster:
			continue
		case ignore.Workload != nil:
			what = "ignores " + ignore.Rule + " for " + ignore.Workload.Subject()
		case ignore.File != "":
			what = "ignores " + ignore.Rule + " in " + ignore.File
		}
		place := rules.Place{Location: policy.Locate(ignore.Origin), Message: what}
		if ignore.Reason != "" {
			place.Message += ": " + ignore.Reason
		}
		described[place.String()+what] = describedIgnore{place, what}
	}
	return slices.SortedFunc(maps.Values(described), func(a, b describedIgnore) int {
		return cmp.Or(cmp.Compare(a.File, b.File), a.Line-b.Line, cmp.Compare(a.what, b.what))
	})
}
