package lang

import (
	"cmp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// A composition remembers how a string was made, so that a YAML or JSON text
// can be read with the places of its lines, and in spite of unknowns in it.
type composition struct {
	pieces []piece
	// encoded is the value that the string is the YAML or JSON of.
	encoded *Value
	// anyLines is set on an unknown that stands for lines rather than for one scalar.
	anyLines bool
}

// A piece is some known text, or else a hole: an unknown within the string.
type piece struct {
	text string
	hole *Value
	at   filetext.Span
	// verbatim is set if the text's lines are those of the source, from at on.
	verbatim bool
}

func (v *Value) pieces() []piece {
	switch {
	case v.composition != nil && v.composition.pieces != nil:
		return v.composition.pieces
	case v.Kind != Unknown:
		return []piece{{text: v.Text, at: v.At}}
	case v.Text == "":
		return []piece{{hole: v, at: v.At}}
	}
	rest := v.Copy()
	rest.Text = ""
	if v.composition != nil {
		rest.composition = &composition{anyLines: v.composition.anyLines}
	}
	return []piece{{text: v.Text, at: v.At}, {hole: rest, at: v.At}}
}

// concatenate joins strings, of which any may be unknown.
func (f *frame) concatenate(parts []*Value) *Value {
	size := 0
	for _, part := range parts {
		size += part.weight()
	}
	if !f.afford(size) {
		return pastLimit()
	}
	v := NewString("")
	var prefix strings.Builder
	var pieces []piece
	spansLines := false
	for _, part := range parts {
		if v.Why == nil {
			prefix.WriteString(part.Text)
		}
		if part.Why != nil {
			v.Kind, v.Why = Unknown, cmp.Or(v.Why, part.Why)
		}
		v.Secrecy = v.Secrecy.And(part.Secrecy)
		v.Files = withFiles(v.Files, part.Files)
		spansLines = spansLines || part.spansLines()
	}
	v.Text = prefix.String()
	if spansLines || v.Why != nil {
		for _, part := range parts {
			pieces = append(pieces, part.pieces()...)
		}
		for _, p := range pieces {
			v.size += itemSize + len(p.text)
		}
		v.size -= len(v.Text)
		v.composition = &composition{pieces: pieces, anyLines: spansLines}
	}
	return v
}

func (f *frame) template(x *hclsyntax.TemplateExpr) *Value {
	parts := make([]*Value, len(x.Parts))
	var inputs []*Value
	for i, syntax := range x.Parts {
		parts[i] = f.need(f.eval(syntax), String)
		if _, literal := syntax.(*hclsyntax.LiteralValueExpr); !literal {
			inputs = append(inputs, parts[i])
		} else if x.SrcRange.Start.Line != x.SrcRange.End.Line && parts[i].Kind == String {
			parts[i] = parts[i].Copy()
			parts[i].composition = &composition{pieces: []piece{{text: parts[i].Text, at: parts[i].At, verbatim: true}}}
		}
	}
	v := f.concatenate(parts)
	if v.spansLines() {
		return v
	}
	return f.placedAtCaller(v, inputs...)
}

// join is the function join, and a template's for.
func (f *frame) join(separator *Value, items []Item) *Value {
	var parts []*Value
	for i, item := range items {
		text := f.conditionally(item.Doubt, func() *Value { return f.need(item.Value, String) })
		if why := cmp.Or(item.Doubt, item.unknownIndex); why != nil {
			rest := unknownOf(String, why)
			rest.composition = &composition{anyLines: text.spansLines() || separator.spansLines()}
			for _, later := range items[i:] {
				rest.Secrecy = rest.Secrecy.And(later.Value.held())
			}
			parts = append(parts, rest)
			break
		}
		if len(items) == 1 {
			return text
		}
		if i > 0 {
			parts = append(parts, separator)
		}
		parts = append(parts, text)
	}
	v := f.concatenate(parts)
	if len(items) == 1 {
		v.Refers, v.MayNotRefer = items[0].Value.Refers, items[0].Value.MayNotRefer
	}
	return v
}

// KnownEnd returns the text with which an unknown string ends, or "".
func (v *Value) KnownEnd() (end string) {
	for _, p := range v.pieces() {
		end += p.text
		if p.hole != nil {
			end = ""
		}
	}
	return end
}
