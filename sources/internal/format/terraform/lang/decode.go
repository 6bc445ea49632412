package lang

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// A decoder reads a YAML or JSON text in which unknowns stand for scalars.
type decoder struct {
	*frame
	source *filetext.Source
	holes  []*Value
	// lines holds the place of each line of the text, where that is known.
	lines []filetext.Span
	// inserted holds the places of the values that a template put in.
	inserted map[insertion]filetext.Span
	// unreadable is set if the text's structure depends on an unknown.
	unreadable bool
}

type insertion struct {
	line int
	text string
}

func (f *frame) newDecoder(text *Value) *decoder {
	d := &decoder{frame: f, lines: []filetext.Span{{}}, inserted: map[insertion]filetext.Span{}}
	var out bytes.Buffer
	for _, p := range f.placedPieces(text) {
		if p.hole != nil {
			d.unreadable = d.unreadable || p.hole.spansLines()
			out.WriteString(holes.Marker(len(d.holes)))
			d.holes = append(d.holes, p.hole)
			continue
		}
		if text.Kind == Unknown {
			_, _, _, looksLikeHole := holes.Cut(p.text)
			d.unreadable = d.unreadable || looksLikeHole
		}
		if !p.verbatim {
			d.inserted[insertion{len(d.lines), p.text}] = p.at
		}
		out.WriteString(p.text)
		at := p.at
		for line := range strings.Lines(p.text) {
			if last := &d.lines[len(d.lines)-1]; p.verbatim && (last.Source == nil || strings.TrimSpace(line) != "") {
				*last = filetext.Span{Source: at.Source, Line: at.Line}
			}
			if strings.HasSuffix(line, "\n") {
				d.lines = append(d.lines, filetext.Span{})
				at.Line++
			}
		}
	}
	// Parsing costs about a step for every few bytes.
	d.unreadable = !f.afford(out.Len()) || !f.Spend(out.Len()/4) || d.unreadable
	d.source = filetext.NewSource("", out.Bytes())
	d.source.Account = f.account
	return d
}

// placedPieces also finds the place of a text that was cut out of a file.
func (e *Evaluator) placedPieces(v *Value) []piece {
	if v.composition == nil && v.Kind == String {
		for _, file := range v.Files {
			e.Spend(len(file.Text) / bytesPerScan)
			if offset := bytes.Index(file.Text, []byte(v.Text)); offset >= 0 {
				return []piece{{text: v.Text, at: file.At(1+bytes.Count(file.Text[:offset], []byte("\n")), 0), verbatim: true}}
			}
		}
	}
	return v.pieces()
}

// place returns where the user wrote a node of the text.
func (d *decoder) place(n *doctree.Node) filetext.Span {
	if n == nil || n.Span.Line < 1 || int(n.Span.Line) > len(d.lines) {
		return filetext.Span{}
	}
	if at := d.inserted[insertion{int(n.Span.Line), n.Text}]; at.Source != nil && n.Text != "" {
		return at
	}
	at := d.lines[n.Span.Line-1]
	if at.Source != nil && bytes.Equal(at.Source.Line(int(at.Line)), d.source.Line(int(n.Span.Line))) {
		at.Column, at.EndColumn = n.Span.Column, n.Span.EndColumn
	}
	return at
}

// fill returns a string of the text with its holes as unknowns again.
func (d *decoder) fill(text string) *Value {
	if len(d.holes) == 0 {
		return NewString(text)
	}
	pieces, numbers := holes.Split(text, len(d.holes))
	if len(numbers) == 0 {
		return NewString(text)
	}
	var parts []*Value
	for i, piece := range pieces {
		if piece != "" {
			parts = append(parts, NewString(piece))
		}
		if i < len(numbers) {
			parts = append(parts, d.holes[numbers[i]])
		}
	}
	if len(parts) == 1 && parts[0].isID() {
		return parts[0]
	}
	if len(parts) == 1 && parts[0].Kind == Unknown {
		// Unquoted, it may be read as a number, a boolean or a collection.
		return unknownOf(Any, parts[0].Why)
	}
	return d.concatenate(parts)
}

func (d *decoder) placedAt(v *Value, n *doctree.Node) *Value {
	v = v.Copy()
	v.At, v.level = d.place(n), 0
	return v
}

func (d *decoder) member(key string, value *Value, n *doctree.Node) Item {
	// A hole at the start of a line may hold any number of lines, at any depth.
	if len(d.holes) > 0 {
		before, _, _, found := holes.Cut(key)
		d.unreadable = d.unreadable || found && before == ""
	}
	return Item{Key: d.placedAt(d.fill(key), n), Value: value}
}

// fromNode takes values to mean what they do to kubectl, Helm and JSON.
func (d *decoder) fromNode(n *doctree.Node) *Value {
	v := NewNull()
	switch n.Kind {
	case doctree.Bool:
		v = NewBool(n.Text == "true")
	case doctree.Number:
		v = d.convertScalar(NewString(n.Text), Number)
	case doctree.String:
		v = d.fill(n.Text)
	case doctree.List, doctree.Map:
		kind, items := Tuple, make([]Item, len(n.Children))
		if n.Kind == doctree.Map {
			kind = Object
		}
		for i, child := range n.Children {
			if !d.Spend(1) {
				return pastLimit()
			}
			items[i].Value = d.fromNode(child)
			if kind == Object {
				items[i] = d.member(child.Key, items[i].Value, child)
			}
		}
		v = d.Collect(kind, items)
	}
	return d.placedAt(v, n)
}

// fromYAML takes the value from Terraform's decoder, and only its places from n.
func (d *decoder) fromYAML(from cty.Value, n *doctree.Node) *Value {
	switch {
	case !from.IsNull() && from.Type() == cty.String:
		return d.placedAt(d.fill(from.AsString()), n)
	case from.IsNull() || !from.CanIterateElements():
		return d.placedAt(d.fromCty(from), n)
	}
	kind, children := Tuple, map[string]*doctree.Node{}
	if from.Type().IsObjectType() {
		kind = Object
	}
	for i, child := range n.Items() {
		children[cmp.Or(child.Key, strconv.Itoa(i))] = child
	}
	var items []Item
	for key, element := range from.Elements() {
		if !d.Spend(1) {
			return pastLimit()
		}
		if kind == Tuple {
			items = append(items, Item{Value: d.fromYAML(element, children[strconv.Itoa(len(items))])})
			continue
		}
		child := children[key.AsString()]
		items = append(items, d.member(key.AsString(), d.fromYAML(element, child), child))
	}
	return d.placedAt(d.Collect(kind, items), n)
}

// decode returns what parse makes of a text, unless an unknown hides its structure or it is malformed.
func (c call) decode(text *Value, parse func(*decoder) (*Value, error)) *Value {
	if v := c.decodedFile(text, parse); v != nil {
		return v.within(text)
	}
	var v *Value
	var err error
	d := c.newDecoder(text)
	if !d.unreadable {
		v, err = parse(d)
	}
	switch limit, past := errors.AsType[limits.Limit](err); {
	case past:
		return c.Exceed(limit, c.here())
	case d.unreadable, err != nil && text.Kind == Unknown:
		why := cmp.Or(text.Why, policy.Malformed)
		c.mayFailOn(why)
		return NewUnknown(why)
	case err != nil:
		return c.failWith(err)
	}
	c.mayFailOn(text.Why)
	return v.within(text)
}

// reencoded returns the value that text is the encoding of, as decoding would give it.
func (f *frame) reencoded(text *Value) *Value {
	if text.composition == nil || text.composition.encoded == nil {
		return nil
	}
	var plain func(v *Value) *Value
	plain = func(v *Value) *Value {
		if v.isOpaque() || !v.IsIterable() || f.stopped {
			return v
		}
		items := v.Items()
		for i, item := range items {
			items[i].Value = plain(item.Value)
		}
		if v.IsMapping() {
			return f.rebuild(v, Object, items)
		}
		return f.rebuild(v, Tuple, items)
	}
	return plain(text.composition.encoded).With(Secrecy{Sensitive: text.Secrecy.Sensitive})
}

func jsonDecode(c call) *Value {
	text := c.need(c.args[0], String)
	if v := c.reencoded(text); v != nil && !strings.HasSuffix(text.Text, "\n") {
		return v
	}
	return c.decode(text, func(d *decoder) (*Value, error) {
		documents, err := yamljson.ParseJSON(d.source)
		switch {
		case err != nil:
			return nil, err
		case len(documents) != 1:
			return nil, errors.New("it needs one JSON value")
		}
		return d.fromNode(documents[0]), nil
	})
}

func yamlDecode(c call) *Value {
	text := c.need(c.args[0], String)
	if v := c.reencoded(text); v != nil {
		return v
	}
	return c.decode(text, func(d *decoder) (*Value, error) {
		// Our parser goes first, since it enforces the limits.
		documents, errs := yamljson.ParseYAML(d.source)
		if len(errs) > 0 {
			return nil, errs[len(errs)-1]
		}
		decoded, err := ctyyaml.Standard.Unmarshal(d.source.Text, cty.DynamicPseudoType)
		if err != nil {
			return nil, err
		}
		return d.fromYAML(decoded, append(documents, nil)[0]), nil
	})
}

// Documents returns the YAML documents in a string, as kubectl or Helm would read
// them. It reports false if the text is malformed, or too little of it is known.
func (e *Evaluator) Documents(text *Value) ([]*Value, bool) {
	if text.Shape != String || text.Kind == Null {
		return nil, false
	}
	return e.frame(nil, Scope{At: text.At}, "a YAML text").documents(text)
}

func (f *frame) documents(text *Value) ([]*Value, bool) {
	if v := f.reencoded(text); v != nil {
		return []*Value{v.within(&Value{At: text.At})}, true
	}
	d := f.newDecoder(text)
	if d.unreadable {
		return nil, false
	}
	nodes, errs := yamljson.ParseYAML(d.source)
	var documents []*Value
	for _, n := range nodes {
		documents = append(documents, d.fromNode(n).within(text))
	}
	return documents, len(errs) == 0 && !d.unreadable && !slices.ContainsFunc(documents, (*Value).isOpaque)
}

// Encoded returns a text that [Evaluator.Documents] and yamldecode read as v.
func (e *Evaluator) Encoded(v *Value, subject string) *Value {
	return e.Call(Scope{At: v.At}, subject, "yamlencode", v)
}
