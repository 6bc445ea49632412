package pipeline

import (
	"errors"
	"maps"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/format/pipeline/shell"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// document returns the pipeline in a YAML file, or nil. In GitLab a header may come before it.
func (r *reader) document() *doctree.Node {
	documents, errs := yamljson.ParseYAML(r.source)
	documents, errs = yamljson.RefuseNoBreakSpaces(r.source, documents, errs)
	if len(errs) > 0 {
		limit, _ := errors.AsType[limits.Limit](errs[0])
		r.unread(string(r.source.Text), &shell.Error{Limit: limit, At: errs[0].Span})
		return nil
	}
	if len(documents) == 0 {
		return nil
	}
	return documents[len(documents)-1]
}

var opensBlock = lazy.Regexp(`(?:^|[:-])\s+([|>])[-+\d]*\s*(?:#.*)?$`)

// addLines adds the text of a string to a script. Only in a literal block does each line have a line of its own in the file.
func (r *reader) addLines(script *shell.Script, text string, from *doctree.Node) {
	line, step := int(from.Span.Line), 0
	if match := opensBlock().FindSubmatch(r.source.Line(line)); match != nil {
		line++
		if string(match[1]) == "|" {
			step = 1
		}
	}
	text = strings.TrimSuffix(text, "\n")
	script.Source, script.Text = r.source, script.Text+text+"\n"
	for i := range strings.Count(text, "\n") + 1 {
		script.Lines = append(script.Lines, line+i*step)
	}
	r.Spend(len(script.Text) / 4096)
}

// allText returns the strings of a job, a line for each.
func allText(nodes ...*doctree.Node) string {
	var text strings.Builder
	for _, node := range nodes {
		node.Walk(func(n *doctree.Node) { text.WriteString(n.Text + "\n") })
	}
	return text.String()
}

// A combination is the values of a matrix for one run of a job.
type combination map[string]*doctree.Node

// mostCombinations is GitHub's limit for a matrix, which is above GitLab's.
const mostCombinations = 256

// product returns each combination of some lists, or nil if there are too many. A scalar counts as a list of one.
func product(axes []*doctree.Node) []combination {
	all := []combination{{}}
	for _, axis := range axes {
		values := []*doctree.Node{axis}
		if axis.Is(doctree.List) {
			values = axis.Children
		}
		if len(all)*len(values) > mostCombinations {
			return nil
		}
		var longer []combination
		for _, shorter := range all {
			for _, value := range values {
				longer = append(longer, maps.Clone(shorter))
				longer[len(longer)-1][axis.Key] = value
			}
		}
		all = longer
	}
	return all
}
