package yamljson

import (
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// A simpleParser reads the YAML that most manifests keep to: ASCII, block maps and
// lists, and scalars and flow collections on one line. It declines all else, errors
// included, and the library then decides.
//
// It exists because the library's scanner alone takes two thirds of a run over
// many manifests. A fuzz test holds the two to the same tree and positions.
type simpleParser struct {
	*yamlConverter
	lines []simpleLine
	// at is the current line, and column the offset in it.
	at, column int
	depth      int
	// open holds the children of the collections that have yet to end.
	open []*doctree.Node
	// token is a scalar as the library would give it.
	token yaml.Node
}

type simpleLine struct {
	text           string
	number, indent int
}

var simpleParsers = sync.Pool{New: func() any { return new(simpleParser) }}

// parse returns the tree of one of a converter's documents, or nil.
func (p *simpleParser) parse(c *yamlConverter, text string) *doctree.Node {
	for i := range len(text) {
		if c := text[i]; c > '~' || c < ' ' && c != '\n' {
			return nil
		}
	}
	p.yamlConverter, p.lines, p.at, p.depth, p.open = c, p.lines[:0], 0, 0, p.open[:0]
	number := 0
	for line := range strings.SplitSeq(text, "\n") {
		number++
		line = strings.TrimRight(line, " ")
		if content := strings.TrimLeft(line, " "); content != "" && content[0] != '#' && (number > 1 || line != "---") {
			p.lines = append(p.lines, simpleLine{line, number, len(line) - len(content)})
		}
	}
	if len(p.lines) == 0 {
		return nil
	}
	p.column = p.lines[0].indent
	if root := p.block(); p.at == len(p.lines) {
		return root
	}
	return nil
}

func (p *simpleParser) rest() string { return p.lines[p.at].text[p.column:] }

func (p *simpleParser) skipSpaces() { p.column += len(p.rest()) - len(strings.TrimLeft(p.rest(), " ")) }

// nextLine moves on, and reports whether all that it passes is a comment.
func (p *simpleParser) nextLine() bool {
	rest := p.rest()
	if rest != "" && (rest[0] != ' ' || !strings.HasPrefix(strings.TrimLeft(rest, " "), "#")) {
		return false
	}
	if p.at++; p.at < len(p.lines) {
		p.column = p.lines[p.at].indent
	}
	return true
}

// indent is that of the current line, or -1 at the end.
func (p *simpleParser) indent() int {
	if p.at == len(p.lines) {
		return -1
	}
	return p.column
}

// here returns a node at the current column.
func (p *simpleParser) here(kind doctree.Kind) *doctree.Node {
	node := p.newNode(p.source.At(p.linesBefore+p.lines[p.at].number, p.column+1))
	node.Kind = kind
	return node
}

// end gives a collection the open children from the first on.
func (p *simpleParser) end(collection *doctree.Node, first int) *doctree.Node {
	children := append([]*doctree.Node{}, p.open[first:]...)
	if p.open = p.open[:first]; collection.Kind == doctree.Map {
		if p.depth <= 2 && secondObject(children) != nil { // the top is one deeper in flow style
			return nil
		}
		children = lastWins(children)
	}
	collection.Children = children
	return collection
}

func isAlphanumeric(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' }

// keyLength returns the length of the key that the rest of the line starts with, or 0.
func (p *simpleParser) keyLength() int {
	const longest = 400
	rest, end := p.rest(), 0
	for end < min(len(rest), longest) && (isAlphanumeric(rest[end]) || end > 0 && strings.IndexByte("-_./", rest[end]) >= 0) {
		end++
	}
	if after := rest[end:]; after == ":" || strings.HasPrefix(after, ": ") {
		return end
	}
	return 0
}

// block reads the map, list or value that starts at the current column, and its lines.
func (p *simpleParser) block() *doctree.Node {
	if p.depth++; p.depth > limits.Nesting.Max/2 {
		return nil
	}
	defer func() { p.depth-- }()
	column, first := p.column, len(p.open)
	var collection *doctree.Node
	switch {
	case strings.HasPrefix(p.rest(), "- "):
		for collection = p.here(doctree.List); p.indent() == column && strings.HasPrefix(p.rest(), "- "); {
			p.column++
			if p.skipSpaces(); !p.add(p.block()) {
				return nil
			}
		}
	case p.keyLength() > 0:
		for collection = p.here(doctree.Map); p.indent() == column; {
			if !p.add(p.member(column)) {
				return nil
			}
		}
	default:
		return p.lineValue()
	}
	if p.indent() > column { // as in a scalar of several lines
		return nil
	}
	return p.end(collection, first)
}

func (p *simpleParser) add(child *doctree.Node) bool {
	p.open = append(p.open, child)
	return child != nil
}

func (p *simpleParser) member(column int) *doctree.Node {
	key, at, found := p.key()
	if !found {
		return nil
	}
	afterColon := int32(p.column + 1)
	switch {
	case !p.nextLine():
		p.skipSpaces()
		return asMember(p.lineValue(), key, at)
	case p.indent() > column || p.indent() == column && strings.HasPrefix(p.rest(), "- "):
		return asMember(p.block(), key, at)
	}
	at.EndColumn = afterColon
	return asMember(p.newNode(at), key, at)
}

func (p *simpleParser) key() (key string, at filetext.Span, found bool) {
	length := p.keyLength()
	if length == 0 {
		return "", at, false
	}
	at = p.source.At(p.linesBefore+p.lines[p.at].number, p.column+1)
	_, key = p.resolve(p.rest()[:length])
	p.column += length + len(":")
	return key, at, true
}

// resolve gives the meaning of a scalar with no quotes.
func (p *simpleParser) resolve(text string) (doctree.Kind, string) {
	if isPlainlyString(text) {
		return doctree.String, text
	}
	p.token.Kind, p.token.Tag, p.token.Value = yaml.ScalarNode, "", text
	p.token.Tag = p.token.ShortTag()
	return scalar(&p.token)
}

// isPlainlyString spares most scalars the library's search for their type: words that
// are too long for a boolean or null, or start as none does, and quantities.
func isPlainlyString(text string) bool {
	switch first := text[0] | 0x20; {
	case first < 'a' || first > 'z':
		return text[len(text)-1] == 'm' || text[len(text)-1] == 'i'
	case first == 'n':
		return len(text) > len("null") || text == "name"
	default:
		return len(text) > len("false") || first != 't' && first != 'f' && first != 'y' && first != 'o'
	}
}

// scalar passes one that takes up width columns.
func (p *simpleParser) scalar(kind doctree.Kind, text string, width int) *doctree.Node {
	node := p.here(kind)
	p.column += width
	node.Text, node.Span.EndColumn = text, int32(p.column+1)
	return node
}

func (p *simpleParser) lineValue() *doctree.Node {
	if value := p.value(false); value != nil && p.nextLine() {
		return value
	}
	return nil
}

func (p *simpleParser) value(inFlow bool) *doctree.Node {
	rest := p.rest()
	switch {
	case rest == "":
		return nil
	case rest[0] == '{':
		return p.flow(doctree.Map, "}")
	case rest[0] == '[':
		return p.flow(doctree.List, "]")
	case rest[0] == '"' || rest[0] == '\'':
		text, _, ends := strings.Cut(rest[1:], rest[:1])
		if !ends || strings.Contains(text, `\`) {
			return nil
		}
		return p.scalar(doctree.String, text, len(text)+len(`""`)) // the two styles mean the same without escapes
	case !isAlphanumeric(rest[0]) && rest[0] != '/' && rest[0] != '$' && (len(rest) < 3 || rest[:2] != "--" || !isAlphanumeric(rest[2])):
		return nil
	}
	text, _, _ := strings.Cut(rest, " #")
	if inFlow {
		text = text[:strings.IndexAny(text+",", ",[]{}:?")]
	}
	if text = strings.TrimRight(text, " "); strings.Contains(text, ": ") || strings.HasSuffix(text, ":") {
		return nil
	}
	kind, meaning := p.resolve(text)
	return p.scalar(kind, meaning, len(text))
}

func (p *simpleParser) flow(kind doctree.Kind, closing string) *doctree.Node {
	if p.depth++; p.depth > limits.Nesting.Max/2 {
		return nil
	}
	defer func() { p.depth-- }()
	collection, first := p.here(kind), len(p.open)
	p.column++
	for p.skipSpaces(); !strings.HasPrefix(p.rest(), closing); p.skipSpaces() {
		if len(p.open) > first {
			if !strings.HasPrefix(p.rest(), ",") {
				return nil
			}
			p.column++
			p.skipSpaces()
		}
		var child *doctree.Node
		if kind == doctree.List {
			child = p.value(true)
		} else if key, at, found := p.key(); found {
			p.skipSpaces()
			child = asMember(p.value(true), key, at)
		}
		if !p.add(child) {
			return nil
		}
	}
	p.column++
	return p.end(collection, first)
}
