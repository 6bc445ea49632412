package kinds

import (
	"bytes"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

const (
	// mostLines is for one ConfigMap, and is more than Fargate takes characters. What is left counts as one unknown line.
	mostLines = 6000
	// searchedLines is how many lines of a template may lie between two lines of its output.
	searchedLines = 30
)

// IsReadByLine reports whether the text under a key of a ConfigMap is kept as a list of lines,
// each with its line break. An unknown then hides only the rest of its own line.
func IsReadByLine(key string) bool { return strings.HasSuffix(key, ".conf") }

// WithLines returns a ConfigMap in which the texts that are read by line are lists, with each line at its own place.
func WithLines(configMap *doctree.Node) *doctree.Node {
	if !configMap.Get("data").Is(doctree.Map) {
		return configMap
	}
	data, left := *configMap.Get("data"), mostLines
	data.Children = slices.Clone(data.Children)
	for i, text := range data.Children {
		if IsReadByLine(text.Key) {
			data.Children[i] = splitLines(text, max(left, 1))
			left -= len(data.Children[i].Children)
		}
	}
	return configMap.With(&data, "data")
}

func splitLines(text *doctree.Node, most int) *doctree.Node {
	lines := *text
	lines.Kind, lines.Text, lines.Unknown, lines.Children = doctree.List, "", nil, nil
	add := func(line doctree.Node) { lines.Children = append(lines.Children, &line) }
	for _, line := range text.Children { // Terraform's texts come split, since only it knows what follows an unknown
		add(*line)
	}
	if len(text.Children) == 0 {
		for _, line := range strings.SplitAfterN(text.Text, "\n", most) {
			add(doctree.Node{Kind: doctree.String, Text: line, Sensitive: text.Sensitive, Span: text.Span})
		}
		why := text.Unknown
		if why == nil && len(lines.Children) == most {
			why = &policy.Doubt{
				Kind: policy.PastLimit, Ref: "the lines of a ConfigMap",
				Cause: "the ConfigMap has too many lines",
			}
		}
		if why != nil {
			last := lines.Children[len(lines.Children)-1]
			last.Kind, last.Unknown = doctree.Unknown, why
			add(doctree.Node{Kind: doctree.Unknown, Unknown: why, Sensitive: text.Sensitive, Span: text.Span})
		}
	}
	previous := text.Span
	for _, line := range lines.Children {
		if line.Span != text.Span {
			continue
		}
		if at, found := findLine(line, previous); found {
			line.Span, previous = at, at
		}
	}
	return &lines
}

// findLine looks for a line in the source, shortly after the place of the one before it.
func findLine(line *doctree.Node, after filetext.Span) (filetext.Span, bool) {
	wanted := []byte(strings.TrimSpace(line.Text))
	for i := 1; after.Source != nil && len(wanted) > 0 && i <= searchedLines; i++ {
		number := int(after.Line) + i
		rest, starts := bytes.CutPrefix(bytes.TrimSpace(after.Source.Line(number)), wanted)
		if starts && (len(rest) == 0 || line.Unknown != nil) {
			return after.Source.At(number, 0), true
		}
	}
	return after, false
}
