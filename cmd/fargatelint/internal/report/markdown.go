package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy/rules"
)

// GitHub drops a job summary of over 1 MiB whole. The findings get most of it,
// and the five other sections share the rest.
const (
	findingsBytes = 600 << 10
	sectionBytes  = 70 << 10
)

// escapeMarkdown also breaks mentions and links with a space of no width.
var escapeMarkdown = strings.NewReplacer(
	`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "|", `\|`, "~", `\~`, "$", `\$`,
	"<", "&lt;", ">", "&gt;", "&", "&amp;", "#", "#&#8203;", "@", "@&#8203;", "://", ":&#8203;//", "www.", "www&#8203;.",
)

func markdownText(text string) string { return escapeMarkdown.Replace(Printable(text)) }

// writeLines writes as many of the items as a section has room for.
func writeLines[T any](w *Writer, room int, items []T, line func(T) string) {
	for i, item := range items {
		text := line(item)
		room -= len(text)
		if room < 0 {
			w.Printf("\n%d more do not fit here; the text and JSON formats have them all.\n", len(items)-i)
			break
		}
		w.Printf("%s\n", text)
	}
	w.Printf("\n")
}

func (t *table) writeMarkdown(w *Writer) {
	if len(t.rows) == 0 {
		return
	}
	columns := t.filledColumns()
	line := func(cells []string) string {
		text := "|"
		for _, i := range columns {
			text += " " + markdownText(cells[i]) + " |"
		}
		return text
	}
	w.Printf("%s\n|%s\n", line(t.header), strings.Repeat("---|", len(columns)))
	writeLines(w, sectionBytes, t.rows, line)
}

func (r *Report) verdict(s summary) string {
	verdict := "✅ fargatelint passes"
	if r.Failure != "" {
		verdict = "❌ fargatelint fails"
	}
	verdict += ": " + r.findingCounts("")
	switch outage := markdownText(r.outage()); {
	case outage != "" && s.Moves > 0:
		return verdict + "; this change moves " + count(s.Moves, "workload") + ", and " + outage
	case outage != "":
		return verdict + "; this change " + outage
	case r.Inventory.ProfileCount() == 0 && r.Failure != "" && s.Moves == 0:
		return verdict + "; " + r.Failure
	case r.Before == nil:
		return verdict
	case s.Moves == 0 && s.Unchecked > 0:
		return verdict + "; no move was found in what could be checked"
	case s.Moves == 0:
		return verdict + "; this change moves no workload"
	}
	return verdict + "; this change moves " + count(s.Moves, "workload")
}

// markdownFindings leaves open only what a reviewer has to see: the verdict, the moves,
// the findings that fail the run, what the change silences, and what was not checked.
func markdownFindings(w *Writer, r *Report) error {
	s := r.summary()
	w.Printf("### %s\n\n", r.verdict(s))
	w.Printf("%s", s.covered())
	if r.Before != nil {
		w.Printf(", compared with %s", markdownText(r.Base))
	}
	w.Printf(".\n\n")
	changes := r.changeTable()
	changes.writeMarkdown(w)

	serious, notices := splitNotices(r.forPeople())
	notices = slices.DeleteFunc(notices, func(f *rules.Finding) bool { return f.Has(rules.Healthy) })
	var open, folded []*rules.Finding
	for _, f := range serious {
		if r.Fails(f) || f.Severity == rules.Error && !f.Existing {
			open = append(open, f)
		} else {
			folded = append(folded, f)
		}
	}
	room := findingsBytes
	if len(open) > 0 && len(folded) > 0 {
		room /= 2
	}
	r.writeByCluster(w, open, room)
	writeMarkdownFixes(w, r)
	if len(r.Silencings) > 0 {
		w.Printf("**This change also changes what is reported:**\n\n")
		writeLines(w, sectionBytes, r.Silencings, func(p rules.Place) string { return "- At " + markdownText(p.String()+": "+p.Message) })
	}
	if len(r.Unchecked) > 0 {
		w.Printf("**Not checked:**\n\n")
		r.writeUnchecked(w, markdownList, false)
		w.Printf("\n")
	}
	if len(folded) > 0 {
		fold(w, foldTitle(folded), func() { r.writeByCluster(w, folded, room) })
	}
	if len(notices) > 0 {
		fold(w, count(len(notices), "notice"), func() { writeLines(w, sectionBytes, notices, markdownFinding) })
	}
	writeMermaid(w, r)
	isNews := r.Before == nil || len(changes.rows) > 0
	if isNews && s.OnFargate+s.Gaps+s.Undetermined > 0 {
		fold(w, "Workloads on Fargate, and their cost", func() { writeMarkdownCensus(w, r) })
	}
	return nil
}

// fold writes a section that opens on a click. The title holds no text from the inputs.
func fold(w *Writer, title string, body func()) {
	w.Printf("<details><summary>%s</summary>\n\n", title)
	body()
	w.Printf("</details>\n\n")
}

// foldTitle names the rules, so that a reviewer can tell whether to look.
func foldTitle(findings []*rules.Finding) string {
	noun := "warning"
	if findings[0].Severity == rules.Error {
		noun = "other finding"
	}
	var ids []string
	for _, g := range groupBy(findings, func(f *rules.Finding) string { return f.Rule }) {
		ids = append(ids, g[0].Rule)
	}
	return count(len(findings), noun) + ": " + strings.Join(ids, ", ")
}

func (r *Report) writeByCluster(w *Writer, findings []*rules.Finding, room int) {
	if len(findings) == 0 {
		return
	}
	sections := r.byCluster(findings)
	for _, section := range sections {
		if section.title != "" {
			w.Printf("#### %s\n\n", markdownText(section.title))
		}
		writeLines(w, room/len(sections), section.findings, markdownFinding)
	}
}

func markdownFinding(f *rules.Finding) string {
	text := fmt.Sprintf("- **%s** `%s`", f.Severity, f.Rule)
	if f.Existing {
		text += " (existing)"
	}
	if f.At.File != "" {
		text += " at " + markdownText(f.At.String())
	}
	text += ": " + markdownText(f.Message)
	if f.Severity == rules.Notice {
		return text
	}
	for _, related := range f.Related {
		if related.File != "" {
			text += "\n  - See " + markdownText(related.String()+": "+related.Message)
		}
	}
	text += "\n  - **Fix:** " + markdownText(f.Fix)
	if len(f.Example) > 0 {
		text += "\n" // an indented block, which no text from the inputs can close
	}
	for _, line := range f.Example {
		text += "\n        " + Printable(line)
	}
	return text
}

func writeMarkdownCensus(w *Writer, r *Report) {
	r.censusTable().writeMarkdown(w)
	if totals := r.totalsTable(); len(totals.rows) > 0 {
		totals.writeMarkdown(w)
		w.Printf("%s\n\n", markdownText(r.Prices.caveat()))
	}
}

func markdownCensus(w *Writer, r *Report) error {
	if r.GroupBy.IsSet() {
		r.groupsTable().writeMarkdown(w)
		w.Printf("%s\n\n", markdownText(r.Prices.caveat()))
	} else {
		writeMarkdownCensus(w, r)
	}
	w.Printf("%s.\n", r.summary().inputs())
	return nil
}

func markdownProfiles(w *Writer, r *Report) error {
	r.profileTable().writeMarkdown(w)
	return nil
}
