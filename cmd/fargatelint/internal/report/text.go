package report

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// mostInARun is how many notices of a rule, or places of a finding, are shown before the rest is counted.
const mostInARun = 5

var severityStyles = map[rules.Severity]string{rules.Error: red, rules.Warning: yellow, rules.Notice: cyan}

func textFindings(w *Writer, r *Report) error {
	if moves := r.changeTable(); len(moves.rows) > 0 {
		moves.writeText(w)
		w.Printf("\n")
	}
	serious, notices := splitNotices(r.forPeople())
	for _, section := range r.byCluster(serious) {
		if section.title != "" {
			w.Printf("%s\n\n", w.paint(bold, Printable(section.title+":")))
		}
		WriteFindings(w, section.findings, r.ShowAll)
	}
	hint := ""
	if isHealthy := len(serious) == 0 && r.Failure == ""; isHealthy && !r.ShowAll && !r.ShowExisting {
		notices, hint = nil, " (see --verbose)"
	}
	WriteFindings(w, notices, r.ShowAll)
	if len(r.Silencings) > 0 {
		w.Printf("%s\n", w.paint(bold, "This change also changes what is reported:"))
		for _, silencing := range r.Silencings {
			w.Printf("  %s\n", Printable(silencing.String()+": "+silencing.Message))
		}
		w.Printf("\n")
	}
	writeVerdict(w, r, hint)
	return nil
}

// writeVerdict writes one line, and under it what was not checked.
func writeVerdict(w *Writer, r *Report, hint string) {
	outcome := "passes"
	if r.Failure != "" {
		outcome = "fails"
	}
	if r.IsTry && r.summary().Moves == 0 {
		w.Printf("No move was found. ")
	}
	w.Printf("%s: %s: %s", w.paint(bold, outcome), r.summary().covered(), w.paint(bold, r.findingCounts(hint)))
	if outage := r.outage(); outage != "" {
		w.Printf("; %s", Printable("this change "+outage))
	}
	if len(r.Unchecked) > 0 {
		w.Printf(". Not checked:")
	}
	w.Printf("\n")
	r.writeUnchecked(w, textList, r.ShowAll)
}

// WriteFindings draws errors and warnings as a compiler would, and gives each notice a line.
func WriteFindings(w *Writer, findings []*rules.Finding, all bool) {
	serious, notices := splitNotices(findings)
	written := map[string]bool{} // the workloads of one namespace all need the same new profile
	for _, g := range groupByPlace(serious, func(f *rules.Finding) policy.Location { return f.At.Location }) {
		example := strings.Join(g[0].Example, "\n")
		writeGroup(w, g, !written[example])
		written[example] = true
	}
	writeNotices(w, notices, all)
}

func (w *Writer) heading(f *rules.Finding) string {
	heading := w.paint(severityStyles[f.Severity], fmt.Sprintf("%s[%s]", f.Severity, f.Rule))
	if f.Existing {
		heading += " (existing)"
	}
	return heading
}

func writeGroup(w *Writer, g group, withExample bool) {
	f := g[0]
	var related []rules.Place
	for _, member := range g[:min(len(g), mostInARun)] {
		for _, place := range member.Related {
			if place.File != "" && !slices.Contains(related, place) {
				related = append(related, place)
			}
		}
	}
	related = related[:min(len(related), 2*mostInARun)]
	widest := f.At.Line
	for _, place := range related {
		widest = max(widest, place.Line)
	}
	margin := strings.Repeat(" ", len(strconv.Itoa(widest)))

	w.Printf("%s: %s\n", w.heading(f), w.paint(bold, Printable(f.Message)))
	if f.At.File != "" {
		writePlace(w, f.At, margin, "-->", "^", severityStyles[f.Severity])
	}
	for _, place := range related {
		writePlace(w, place, margin, ":::", "-", blue)
	}
	for _, other := range g[1:] {
		w.Printf("%s %s also: %s\n", margin, w.paint(blue, "="), Printable(other.Message))
	}
	w.Printf("%s %s fix: %s\n", margin, w.paint(blue, "="), Printable(f.Fix))
	for i := 0; withExample && i < len(f.Example); i++ {
		w.Printf("%s     %s\n", margin, Printable(f.Example[i]))
	}
	w.Printf("\n")
}

func writePlace(w *Writer, place rules.Place, margin, arrow, underline, style string) {
	w.Printf("%s%s %s", margin, w.paint(blue, arrow), Printable(place.String()))
	line := []rune(strings.ReplaceAll(place.Snippet, "\t", " "))
	if len(line) == 0 {
		if place.Message != "" {
			w.Printf(": %s", Printable(place.Message))
		}
		w.Printf("\n")
		return
	}
	start := min(max(place.Column-1, 0), len(line))
	end := min(max(place.EndColumn-1, start), len(line))
	width := func(part []rune) int { return utf8.RuneCountInString(Printable(string(part))) }
	marks := strings.TrimSpace(strings.Repeat(underline, max(width(line[start:end]), 1)) + " " + Printable(place.Message))
	w.Printf("\n%s %s\n", w.paint(blue, fmt.Sprintf("%*d |", len(margin), place.Line)), Printable(string(line)))
	w.Printf("%s %s %s%s\n", margin, w.paint(blue, "|"), strings.Repeat(" ", width(line[:start])), w.paint(style, marks))
}

// writeNotices goes rule by rule. Of a long run it shows only the first, unless all are wanted.
func writeNotices(w *Writer, notices []*rules.Finding, all bool) {
	for _, run := range groupBy(notices, func(f *rules.Finding) string { return f.Rule }) {
		shown := run
		if len(run) > mostInARun && !all {
			shown = run[:1]
		}
		for _, f := range shown {
			w.Printf("%s: %s", w.heading(f), Printable(f.Message))
			if f.At.File != "" {
				w.Printf(" (%s:%d)", Printable(f.At.File), f.At.Line)
			}
			w.Printf("\n")
		}
		if len(shown) < len(run) {
			w.Printf("%s: and %d more; --verbose lists them\n", w.paint(cyan, "notice["+run[0].Rule+"]"), len(run)-len(shown))
		}
	}
	if len(notices) > 0 {
		w.Printf("\n")
	}
}
