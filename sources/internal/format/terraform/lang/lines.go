package lang

import (
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// Lines returns a text as the list of its lines, each with its line break and at its own place.
// An unknown hides the rest of its line. One that stands for lines, or ends the text, is also a line of which nothing is known.
// Any other value is returned as it is.
func (e *Evaluator) Lines(text *Value) *Value {
	if text.Kind != String && (text.composition == nil || text.composition.pieces == nil) {
		return text
	}
	var lines []Item
	var line *Value
	start := func() {
		line = NewString("")
		line.Secrecy = text.Secrecy
		lines = append(lines, Item{Value: line})
	}
	start()
	pieces := e.placedPieces(text)
	for i, p := range pieces {
		if p.hole != nil {
			line.Kind, line.Why = Unknown, p.hole.Why
			if p.hole.spansLines() || i == len(pieces)-1 {
				start()
				line.Kind, line.Why = Unknown, p.hole.Why
			}
			continue
		}
		at := filetext.Span{Source: p.at.Source, Line: p.at.Line}
		for part := range strings.Lines(p.text) {
			if !e.Spend(1 + (len(line.Text)+len(part))/bytesPerStep) {
				return pastLimit()
			}
			if p.verbatim && line.At.Source == nil && strings.TrimSpace(part) != "" {
				line.At = at
			}
			if line.Kind == String {
				line.Text += part
			}
			if strings.HasSuffix(part, "\n") {
				start()
				at.Line++
			}
		}
	}
	list := e.Collect(List, lines)
	list.At, list.Secrecy = text.At, text.Secrecy
	return list
}
