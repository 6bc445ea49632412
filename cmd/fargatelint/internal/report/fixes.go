package report

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/fix"
)

type jsonEdit struct {
	File      string `json:"file"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndColumn int    `json:"end_column"`
	Text      string `json:"text"`
}

func addJSONEdits(findings []jsonFinding, proposal *fix.Proposal) {
	for i := range findings {
		for _, f := range proposal.For(findings[i].Fingerprint) {
			findings[i].EditsUnsafe = f.Unsafe
			for _, e := range f.Edits {
				findings[i].Edits = append(findings[i].Edits, jsonEdit{f.At.File, e.Line, e.Column, e.EndColumn, e.Text})
			}
		}
	}
}

type sarifFix struct {
	Description sarifText     `json:"description"`
	Changes     []sarifChange `json:"artifactChanges"`
}

type sarifChange struct {
	Artifact struct {
		URI string `json:"uri"`
	} `json:"artifactLocation"`
	Replacements []sarifReplacement `json:"replacements"`
}

type sarifReplacement struct {
	Deleted  sarifRegion `json:"deletedRegion"`
	Inserted sarifText   `json:"insertedContent"`
}

func toSARIFFixes(fixes []*fix.Fix) []sarifFix {
	if len(fixes) == 0 {
		return nil
	}
	var changes []sarifChange
	for _, f := range fixes {
		uri := (&url.URL{Path: f.At.File}).String()
		i := slices.IndexFunc(changes, func(c sarifChange) bool { return c.Artifact.URI == uri })
		if i < 0 {
			i, changes = len(changes), append(changes, sarifChange{})
			changes[i].Artifact.URI = uri
		}
		for _, e := range f.Edits {
			changes[i].Replacements = append(changes[i].Replacements, sarifReplacement{toSARIFRegion(e.Line, e.Column, e.EndColumn), sarifText{e.Text}})
		}
	}
	description := fixes[0].Repair.Summary
	if fixes[0].Unsafe {
		description += " (unsafe)"
	}
	return []sarifFix{{sarifText{escapeSARIF.Replace(Printable(description))}, changes}}
}

var diffStyles = map[byte]string{'+': green, '-': red, '@': cyan}

// WriteDiff writes the diff of each file. It returns a sentence for each that has none.
func WriteDiff(w *Writer, files fix.Files) (leftOut []string) {
	for _, file := range files.Sorted() {
		diff, err := file.Diff()
		if err != nil {
			leftOut = append(leftOut, file.Name+", because "+err.Error())
		}
		for _, line := range diff {
			text := strings.TrimRight(line, "\r\n")
			w.verbatim(w.paint(cmp.Or(diffStyles[line[0]], "0"), text) + line[len(text):])
		}
	}
	return leftOut
}

// mostDiffBytes is for each of the two diffs of a summary.
const mostDiffBytes = 24 << 10

func writeMarkdownFixes(w *Writer, r *Report) {
	for _, unsafe := range []bool{false, true} {
		files := r.Fixes().Files(unsafe).Sorted()
		if len(files) == 0 {
			continue
		}
		var text string
		var leftOut []string
		for _, file := range files {
			diff, err := file.Diff()
			switch joined := strings.Join(diff, ""); {
			case err != nil:
				leftOut = append(leftOut, file.Name+", because "+err.Error())
			case len(text)+len(joined) > mostDiffBytes:
				leftOut = append(leftOut, file.Name+", which does not fit here")
			default:
				text += joined
			}
		}
		command := "fargatelint fix"
		if unsafe {
			command += " --unsafe"
		}
		w.Printf("<details><summary><code>%s</code> changes %s</summary>\n\n", command, count(len(files), "file"))
		if text != "" {
			fence := fenceFor(text)
			w.verbatim(fence + "diff\n" + text + fence + "\n\n")
		}
		if len(leftOut) > 0 {
			writeLines(w, mostDiffBytes, leftOut, func(why string) string { return "This leaves out " + markdownText(why) + "." })
		}
		w.Printf("</details>\n\n")
	}
}

// fenceFor returns one that nothing in a text can close.
func fenceFor(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}

// describeFix names all that one edit changes, as in a base or under for_each.
func describeFix(f *fix.Fix) string {
	const most = 5
	var subjects []string
	for _, finding := range f.Findings {
		if finding.Subject != "" {
			subjects = append(subjects, strings.Replace(finding.Subject, "//", "/", 1)) // a Namespace is in none
		}
	}
	slices.Sort(subjects)
	subjects = slices.Compact(subjects)
	if len(subjects) > most {
		subjects = append(subjects[:most], fmt.Sprintf("and %d more", len(subjects)-most))
	}
	return strings.TrimPrefix(strings.Join(subjects, ", ")+": "+f.Repair.Summary, ": ")
}

// WriteFixes says what was fixed, or would be, and what is left to the user.
func WriteFixes(w *Writer, o *fix.Outcome, isDryRun bool) {
	verb := "fixed"
	if isDryRun {
		verb = "would fix"
	}
	for _, f := range o.Made {
		w.Printf("%s: %s\n", w.paint(green, verb+"["+f.Findings[0].Rule+"]"), Printable(describeFix(f)+" ("+f.At.File+")"))
	}
	for _, f := range o.ByHand {
		w.Printf("%s: %s\n", w.paint(yellow, "by hand["+f.Findings[0].Rule+"]"), Printable(describeFix(f)))
		w.Printf("  %s\n", Printable(cmp.Or(f.At.String(), "the input")+" is not edited: "+f.Refusal))
	}
	for _, f := range o.Unsafe {
		w.Printf("%s: %s\n", w.paint(cyan, "with --unsafe["+f.Findings[0].Rule+"]"), Printable(describeFix(f)+" ("+f.At.File+")"))
	}
	if len(o.Made) == 0 {
		w.Printf("%s\n\n", w.paint(bold, "No file was changed."))
	} else {
		w.Printf("%s\n\n", w.paint(bold, map[bool]string{false: "Made ", true: "Would make "}[isDryRun]+count(len(o.Made), "change")+" in "+count(len(o.Files), "file")+"."))
	}
}
