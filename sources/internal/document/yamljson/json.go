package yamljson

import (
	"bytes"
	"errors"
	"io"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// LenientJSON accepts what kubectl's JSON decoder does.
var LenientJSON = []jsontext.Options{jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true)}

// ParseJSON returns the values of a source, which may hold several, as far as
// the first error.
func ParseJSON(source *filetext.Source) ([]*doctree.Node, *SyntaxError) {
	parser := jsonParser{
		source:  source,
		decoder: jsontext.NewDecoder(bytes.NewBuffer(source.Text), LenientJSON...),
		cursor:  Cursor{Line: source.LinesBefore + 1, Column: 1},
	}
	var documents []*doctree.Node
	for {
		document, err := parser.value(0)
		switch {
		case errors.Is(err, io.EOF):
			return documents, nil
		case err != nil:
			if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
				parser.moveTo(min(int(syntax.ByteOffset), len(bytes.TrimRight(source.Text, " \n"))))
			}
			at := source.At(parser.cursor.Line, parser.cursor.Column)
			hideIfSecret(at, source.Text, source.LinesBefore)
			return documents, JSONError(err, at)
		}
		documents = append(documents, document)
	}
}

// A Cursor follows the line and column through a text.
type Cursor struct{ Line, Column int }

// Advance moves the cursor past text.
func (c *Cursor) Advance(text []byte) {
	if last := bytes.LastIndexByte(text, '\n'); last >= 0 {
		c.Line += bytes.Count(text, []byte("\n"))
		c.Column, text = 1, text[last+1:]
	}
	c.Column += utf8.RuneCount(text)
}

type jsonParser struct {
	source  *filetext.Source
	decoder *jsontext.Decoder
	cursor  Cursor
	offset  int
	values  int
}

func (p *jsonParser) moveTo(offset int) {
	if offset > p.offset {
		p.cursor.Advance(p.source.Text[p.offset:offset])
		p.offset = offset
	}
}

func (p *jsonParser) token() (jsontext.Token, filetext.Span, error) {
	token, err := p.decoder.ReadToken()
	if err != nil {
		return token, filetext.Span{}, err
	}
	end := int(p.decoder.InputOffset())
	p.moveTo(end - len(bytes.TrimLeft(p.source.Text[p.offset:end], " \t\r\n,:")))
	at := p.source.At(p.cursor.Line, p.cursor.Column)
	p.moveTo(end)
	at.EndColumn = int32(p.cursor.Column)
	return token, at, nil
}

func (p *jsonParser) value(depth int) (*doctree.Node, error) {
	if depth > limits.Nesting.Max {
		return nil, limits.Nesting
	}
	p.values++
	if p.values > limits.DocumentValues.Max {
		return nil, limits.DocumentValues
	}
	token, at, err := p.token()
	if err != nil {
		return nil, err
	}
	node := &doctree.Node{Span: at}
	switch token.Kind() {
	case '"':
		node.Kind, node.Text = doctree.String, token.String()
	case '0':
		node.Kind, node.Text = doctree.Number, token.String()
	case 't', 'f':
		node.Kind, node.Text = doctree.Bool, token.String()
	case '[':
		node.Kind = doctree.List
		return node, p.children(node, ']', depth)
	case '{':
		node.Kind = doctree.Map
		err = p.children(node, '}', depth)
		node.Children = lastWins(node.Children)
	}
	return node, err
}

func (p *jsonParser) children(parent *doctree.Node, closing jsontext.Kind, depth int) error {
	for p.decoder.PeekKind() != closing {
		var key string
		var keyAt filetext.Span
		if parent.Kind == doctree.Map {
			token, at, err := p.token()
			if err != nil {
				return err
			}
			key, keyAt = token.String(), at
		}
		child, err := p.value(depth + 1)
		if err != nil {
			return err
		}
		if parent.Kind == doctree.Map {
			if child.Span.Line == keyAt.Line && child.Kind < doctree.List {
				keyAt.EndColumn = child.Span.EndColumn
			}
			child.Key, child.Span, child.Span.AtKey = key, keyAt, true
		}
		parent.Children = append(parent.Children, child)
	}
	_, _, err := p.token()
	return err
}
