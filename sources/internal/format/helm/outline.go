package helm

import (
	"strings"
	"unicode/utf8"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// computed takes the place of each character of an action.
const computed = "\x00"

// effort bounds the comparisons for one document; past it, lines are coarser.
const effort = 1_000_000

var action = lazy.Regexp(`(?s)\{\{-?\s*/\*.*?\*/\s*-?\}\}|\{\{.*?\}\}`)

// An outline is the YAML that a template spells out around its actions. Every
// branch of an "if" is in it, so a key may occur more than once.
type outline struct {
	documents []*entry
	steps     int
}

// An entry is a document, a key or a list item of an outline.
type entry struct {
	key, value string
	isItem     bool
	indent     int
	span       filetext.Span
	children   []*entry
}

// newOutline reads a template. If source is nil, everything is placed at whole.
func newOutline(source *filetext.Source, whole filetext.Span) *outline {
	o := &outline{documents: []*entry{{indent: -1, span: whole}}}
	if source == nil {
		return o
	}
	text := action().ReplaceAllStringFunc(string(source.Text), func(action string) string {
		return strings.Map(func(r rune) rune {
			if r == '\n' {
				return r
			}
			return 0
		}, action)
	})
	open := []*entry{o.documents[0]}
	for i, line := range strings.Split(text, "\n") {
		if strings.HasPrefix(line, "---") {
			open = []*entry{{indent: -1, span: whole}}
			o.documents = append(o.documents, open[0])
			continue
		}
		for _, e := range parseLine(line) {
			e.span = source.At(i+1, e.indent+1)
			// YAML lets a list stand at the depth of its key.
			for last := open[len(open)-1]; last.indent > e.indent || last.indent == e.indent && (last.isItem || !e.isItem); last = open[len(open)-1] {
				open = open[:len(open)-1]
			}
			parent := open[len(open)-1]
			if len(open) == 1 && len(parent.children) == 0 {
				parent.span = e.span
			}
			parent.children = append(parent.children, e)
			open = append(open, e)
		}
	}
	return o
}

// parseLine returns the list items and the key that a line opens.
func parseLine(line string) []*entry {
	var entries []*entry
	rest := strings.TrimLeft(line, " ")
	for len(entries) < limits.Nesting.Max && (rest == "-" || strings.HasPrefix(rest, "- ")) {
		entries = append(entries, &entry{isItem: true, indent: len(line) - len(rest)})
		rest = strings.TrimLeft(rest[1:], " ")
	}
	key, value, isKey := strings.Cut(rest+" ", ": ")
	switch {
	case strings.HasPrefix(rest, "#"):
	case isKey && !strings.ContainsAny(key, "{["):
		entries = append(entries, &entry{key: unquote(key), value: unquote(value), indent: utf8.RuneCountInString(line[:len(line)-len(rest)])})
	case len(entries) > 0:
		entries[len(entries)-1].value = unquote(rest)
	}
	return entries
}

func unquote(text string) string {
	text, _, _ = strings.Cut(text, " #")
	return strings.Trim(text, ` "'`)
}

// place points each node of a rendered document at the line that spells it, or
// else at that of the nearest node above it, as for what an include brings in.
func (o *outline) place(document *doctree.Node) {
	o.steps = 0
	best, bestScore := o.documents[0], 0
	for _, candidate := range o.documents {
		if score := o.score(document, candidate); len(candidate.children) > 0 && (score > bestScore || len(best.children) == 0) {
			best, bestScore = candidate, score
		}
	}
	o.assign(document, best)
}

func (o *outline) assign(n *doctree.Node, e *entry) {
	n.Span = e.span
	for _, child := range n.Children {
		found, _ := o.match(child, n.Kind, e)
		if found == nil {
			found = &entry{span: e.span}
		}
		o.assign(child, found)
	}
}

// match returns the child of parent that most likely gave n, if any did.
func (o *outline) match(n *doctree.Node, within doctree.Kind, parent *entry) (best *entry, bestScore int) {
	for _, e := range parent.children {
		if o.steps++; o.steps > effort {
			break
		}
		sameKey := within == doctree.Map && !e.isItem && e.key == n.Key
		computedKey := within == doctree.Map && strings.Contains(e.key, computed)
		if !sameKey && !computedKey && (within != doctree.List || !e.isItem) {
			continue
		}
		score := o.score(n, e)
		if computedKey {
			score = min(score, 1)
		}
		if (sameKey || score > 0) && (best == nil || score > bestScore) {
			best, bestScore = e, score
		}
	}
	return best, bestScore
}

// score says how well an entry accounts for a node. It is negative if they disagree.
func (o *outline) score(n *doctree.Node, e *entry) int {
	switch {
	case n.Is(doctree.Map) || n.Is(doctree.List):
		total := 1
		for _, child := range n.Children {
			_, score := o.match(child, n.Kind, e)
			total += score
		}
		return total
	case e.value == n.Text:
		return 3
	case e.value == "" || strings.Contains(e.value, computed) || strings.ContainsAny(e.value[:1], "|>"):
		return 2
	case n.Key == "kind" || n.Key == "name":
		return -100
	}
	return -2
}
