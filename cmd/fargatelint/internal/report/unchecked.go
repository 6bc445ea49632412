package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// The list under a verdict has this many groups, each with this many entries, unless all are wanted.
const (
	mostGroups   = 6
	mostInAGroup = 3
	// More are named of those that a change touches, and of namespaces, which share a line.
	mostChanged    = 10
	mostNamespaces = 12
)

// An uncheckedGroup is entries that one step would have checked.
type uncheckedGroup struct {
	entries []*rules.Unchecked
	remedy  string
}

// uncheckedGroups keeps the order of the entries, so what the change touches comes first. It leaves out those that a finding shows.
func (r *Report) uncheckedGroups(style listStyle) (groups []uncheckedGroup, shown []*rules.Unchecked) {
	index := map[string]int{}
	isShown := r.isShown()
	for i := range r.Unchecked {
		entry := &r.Unchecked[i]
		if style.showsWarnings && isShown(entry) {
			shown = append(shown, entry)
			continue
		}
		at, seen := index[entry.Why.Remedy]
		if !seen {
			at, index[entry.Why.Remedy] = len(groups), len(groups)
			groups = append(groups, uncheckedGroup{remedy: entry.Why.Remedy})
		}
		groups[at].entries = append(groups[at].entries, entry)
	}
	return groups, shown
}

// isShown returns a test for the entries that an error or a warning of this report has explained already.
func (r *Report) isShown() func(*rules.Unchecked) bool {
	doubts, malformed := map[policy.DoubtID]bool{}, map[string]bool{}
	for _, f := range r.listed() {
		if f.Severity > rules.Notice {
			doubts[f.Unknown.ID()] = true
			malformed[f.At.File] = malformed[f.At.File] || f.Has(rules.MalformedInput)
		}
	}
	return func(entry *rules.Unchecked) bool {
		return doubts[entry.Why.ID()] || entry.Why.Is(policy.Invalid, policy.PastLimit, policy.FetchFailed) && malformed[entry.At.File]
	}
}

// describeShown names only the files, since the findings say the rest.
func describeShown(entries []*rules.Unchecked) string {
	var files []string
	for _, entry := range entries {
		if entry.At.File != "" && !slices.Contains(files, entry.At.File) {
			files = append(files, entry.At.File)
		}
	}
	if len(files) == 0 {
		return "what the findings above report as unknown"
	}
	if len(files) > mostInAGroup+1 {
		files = append(files[:mostInAGroup], fmt.Sprintf("%d more", len(files)-mostInAGroup))
	}
	return "what the findings above report as unknown or unreadable in " + strings.Join(files, ", ")
}

// describeUnchecked says what an entry is and why it was not checked, with its place unless the cause starts with that.
func describeUnchecked(entry *rules.Unchecked) string {
	text := entry.Why.Cause
	switch {
	case entry.At.File == "" || strings.HasPrefix(text, entry.At.File):
	case entry.At.Line > 0:
		text += fmt.Sprintf(" (%s:%d)", entry.At.File, entry.At.Line)
	default:
		text += " (" + entry.At.File + ")"
	}
	if entry.Changed {
		text = "changed: " + text
	}
	return text
}

// A listStyle is how a format writes the lines of the list.
type listStyle struct {
	entry, remedy string
	escape        func(string) string
	// showsWarnings is set if the warnings stand in full above the list, which then need not repeat them.
	showsWarnings bool
	// rest says where the entries are that were left out.
	rest string
}

var (
	textList     = listStyle{"  %s\n", "    to check: %s\n", Printable, true, "--verbose lists them"}
	markdownList = listStyle{"- %s\n", "  - To check: %s\n", markdownText, false, "the JSON format has them all"}
)

// lines returns those that stand for a group, and how many of its entries they name.
func (g uncheckedGroup) lines(all bool) (lines []string, covered int) {
	isOldNamespace := func(entry *rules.Unchecked) bool { return entry.Why.Is(policy.NothingRead) && !entry.Changed }
	var namespaces []string
	for i, entry := range g.entries {
		switch {
		case !all && len(g.entries) > 1 && isOldNamespace(entry) && len(namespaces) < mostNamespaces:
			namespaces = append(namespaces, entry.Why.Ref)
		case all || i < mostInAGroup || entry.Changed && i < mostChanged:
			lines = append(lines, describeUnchecked(entry))
		}
	}
	covered = len(lines) + len(namespaces)
	if len(namespaces) > 0 {
		lines = append(lines, "nothing here deploys to these selected namespaces: "+strings.Join(namespaces, ", "))
	}
	return lines, covered
}

func (r *Report) writeUnchecked(w *Writer, style listStyle, all bool) {
	groups, shown := r.uncheckedGroups(style)
	if len(shown) > 0 {
		w.Printf(style.entry, style.escape(describeShown(shown)))
	}
	left := len(r.Unchecked) - len(shown)
	for i, g := range groups {
		if i == mostGroups && !all {
			break
		}
		lines, covered := g.lines(all)
		for _, line := range lines {
			w.Printf(style.entry, style.escape(line))
		}
		left -= covered
		if g.remedy != "" {
			w.Printf(style.remedy, style.escape(g.remedy))
		}
	}
	if left > 0 {
		w.Printf(style.entry, fmt.Sprintf("and %d more; %s", left, style.rest))
	}
}

type jsonUnchecked struct {
	Subject  *string    `json:"subject"`
	Cluster  *string    `json:"cluster"`
	Reason   string     `json:"reason"`
	Changed  bool       `json:"changed"`
	Message  string     `json:"message"`
	Fix      string     `json:"fix"`
	Location *jsonPlace `json:"location"`
}

func toJSONUnchecked(entries []rules.Unchecked) []jsonUnchecked {
	all := make([]jsonUnchecked, len(entries))
	for i, entry := range entries {
		at := entry.At
		at.Line, at.Column = max(at.Line, 1), max(at.Column, 1)
		all[i] = jsonUnchecked{
			Subject: orNull(entry.Subject), Reason: string(entry.Why.Kind), Changed: entry.Changed,
			Message: entry.Why.Cause, Fix: entry.Why.Remedy, Location: toJSONPlace(at, ""),
		}
		if len(entry.Clusters) == 1 {
			all[i].Cluster = clusterName(entry.Clusters[0])
		}
	}
	return all
}
