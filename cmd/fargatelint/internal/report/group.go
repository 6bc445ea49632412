package report

import (
	"slices"
	"sort"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// anchor returns the place in the repository to which a CI system can attach a
// finding. Standard input, a live object and an untracked dump have none, so
// their findings go on the selector.
func anchor(f *rules.Finding) policy.Location {
	if f.At.File == "" || f.At.Untracked {
		if i := slices.IndexFunc(f.Related, func(p rules.Place) bool { return p.File != "" && !p.Untracked }); i >= 0 {
			return f.Related[i].Location
		}
		// No selector matches such a pod, so it goes on the first profile of its cluster.
		if f.Workload != nil && f.Workload.FromCluster && len(f.Clusters[0].Profiles) > 0 {
			if at := policy.Locate(f.Clusters[0].Profiles[0].Origin); at.File != "" && !at.Untracked {
				return at
			}
		}
	}
	return f.At.Location
}

// A group is findings that are shown together.
type group []*rules.Finding

// groupBy keeps the order in which each key first comes.
func groupBy[Key comparable](findings []*rules.Finding, keyOf func(*rules.Finding) Key) []group {
	var groups []group
	index := map[Key]int{}
	for _, f := range findings {
		key := keyOf(f)
		if i, seen := index[key]; seen {
			groups[i] = append(groups[i], f)
		} else {
			index[key], groups = len(groups), append(groups, group{f})
		}
	}
	return groups
}

// groupByPlace joins the findings of one rule at one place, such as all the workloads that a line moves.
func groupByPlace(findings []*rules.Finding, place func(*rules.Finding) policy.Location) []group {
	type key struct {
		rule     string
		severity rules.Severity
		existing bool
		at, fix  string
		alone    *rules.Finding // set if it has no line
	}
	return groupBy(findings, func(f *rules.Finding) key {
		if at := place(f); at.Line > 0 {
			k := key{rule: f.Rule, severity: f.Severity, existing: f.Existing, at: at.String()}
			// One line may install several charts, and a group shows only one fix.
			if w := f.Workload; w != nil && w.Assumed != nil && at == policy.Locate(w.Source) {
				k.fix = f.Fix
			}
			return k
		}
		return key{alone: f}
	})
}

type section struct {
	title    string
	findings group
}

// byCluster sorts findings under the clusters in which they hold. With one cluster there is no title.
func (r *Report) byCluster(findings []*rules.Finding) (sections []section) {
	const mostNames = 4
	title := func(f *rules.Finding) string {
		switch n := len(f.Clusters); {
		case len(r.Inventory.Clusters) < 2:
			return ""
		case n == 0:
			return "In the inputs"
		case n == len(r.Inventory.Clusters):
			return "In every cluster"
		case n > mostNames:
			return "In several clusters"
		}
		var ids []string
		for _, cluster := range f.Clusters {
			ids = append(ids, clusterTitle(cluster))
		}
		return "In " + strings.Join(ids, ", ")
	}
	for _, g := range groupBy(findings, title) {
		sections = append(sections, section{title(g[0]), g})
	}
	if len(sections) == 0 {
		return []section{{}}
	}
	return sections
}

// plain returns the whole finding as lines of text, for formats with one message field.
func plain(f *rules.Finding) string {
	lines := []string{Printable(f.Message)}
	for _, related := range f.Related {
		if related.File != "" {
			lines = append(lines, Printable(related.String()+": "+related.Message))
		}
	}
	lines = append(lines, "Fix: "+Printable(f.Fix))
	for _, line := range f.Example {
		lines = append(lines, "    "+Printable(line))
	}
	return strings.Join(lines, "\n")
}

// splitNotices relies on the notices being sorted last.
func splitNotices(findings []*rules.Finding) (serious, notices []*rules.Finding) {
	first := sort.Search(len(findings), func(i int) bool { return findings[i].Severity == rules.Notice })
	return findings[:first], findings[first:]
}
