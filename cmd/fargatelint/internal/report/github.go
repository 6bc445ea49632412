package report

import (
	"fmt"
	"strings"

	"github.com/fargatelint/fargatelint/policy/rules"
)

// GitHub shows this many annotations of each severity for a step, and cuts a longer message.
const (
	mostAnnotations   = 10
	longestAnnotation = 4000
)

var (
	escapeData     = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// githubFindings writes annotations, and then the text report so that the log has every finding.
func githubFindings(w *Writer, r *Report) error {
	shown := map[rules.Severity]int{}
	leftOut := 0
	for _, g := range groupByPlace(r.forPeople(), anchor) {
		if g[0].Existing {
			continue
		}
		if shown[g[0].Severity]++; shown[g[0].Severity] > mostAnnotations {
			leftOut += len(g)
			continue
		}
		w.command(annotation(g))
	}
	if leftOut > 0 {
		w.Printf("GitHub shows %d annotations of each severity. That leaves out %s, which the log and the summary have.\n", mostAnnotations, count(leftOut, "finding"))
	}
	inFull := *r
	inFull.ShowAll = r.ShowAll || leftOut > 0
	w.Printf("\n")
	return textFindings(w, &inFull)
}

func annotation(g group) string {
	f, at := g[0], anchor(g[0])
	title, message := "fargatelint: "+f.Rule, plain(f)
	if f.At.File != "" {
		message = Printable(f.At.String()) + ": " + message // the log shows only the message
	}
	if len(g) > 1 {
		title += fmt.Sprintf(" (%d findings)", len(g))
	}
	for i, other := range g[1:] {
		if len(message)+len(other.Message) > longestAnnotation {
			message += fmt.Sprintf("\nAnd %d more in the log.", len(g)-1-i)
			break
		}
		message += "\nAlso: " + Printable(other.Message)
	}
	properties := ""
	if at.Line > 0 && at.File != "<stdin>" {
		properties = fmt.Sprintf("file=%s,line=%d,endLine=%d,col=%d,endColumn=%d,", escapeProperty.Replace(Printable(at.File)), at.Line, at.Line, at.Column, max(at.Column, at.EndColumn-1))
	}
	return fmt.Sprintf("::%s %stitle=%s::%s", f.Severity, properties, escapeProperty.Replace(title), escapeData.Replace(message))
}
