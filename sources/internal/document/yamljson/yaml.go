package yamljson

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// ParseYAML returns the documents of a source that are not empty, and an error
// for each that is malformed. Values mean what they do to kubectl, whose parser
// is YAML 1.1; a test holds this to sigs.k8s.io/yaml, which gives no positions.
// A value with a local tag, such as "!Ref x", becomes the map {"!Ref": x}.
func ParseYAML(source *filetext.Source) ([]*doctree.Node, []*SyntaxError) {
	return parseText(source, source.Text)
}

// parseText is [ParseYAML] for a text whose values are where they are in the source.
func parseText(source *filetext.Source, text []byte) ([]*doctree.Node, []*SyntaxError) {
	return parseYAML(source, text, source.Account.Counter(limits.AliasesOfARun, aliasedPerByte*len(text)), math.MaxInt)
}

// aliasedPerByte is how many values a file's aliases may expand to, for each byte of the file,
// before they count toward [limits.AliasesOfARun].
const aliasedPerByte = 4

// parseYAML stops after most documents. It counts what aliases expand to in ofRun.
func parseYAML(source *filetext.Source, whole []byte, ofRun limits.Counter, most int) (documents []*doctree.Node, errs []*SyntaxError) {
	// One budget for the file, or many small bombs would add up to a large one.
	converter := yamlConverter{source: source, ofRun: ofRun}
	for linesBefore, text := range splitDocuments(whole) {
		if len(documents) == most {
			break
		}
		converter.linesBefore = source.LinesBefore + linesBefore
		switch document, err := converter.parse(text); {
		case err != nil:
			err.Document = text
			hideIfSecret(err.Span, text, converter.linesBefore)
			errs = append(errs, err)
			if _, past := errors.AsType[limits.Limit](err); past {
				return documents, errs
			}
		case !document.Is(doctree.Null):
			documents = append(documents, document)
		}
	}
	return documents, errs
}

// FirstDocument returns the first YAML document of a file, or nil if there is none that can be read. The caller must not change it.
func FirstDocument(tree *filetext.Tree, name string) *doctree.Node {
	source, err := tree.Source(name)
	if err != nil {
		return nil
	}
	if documents := Shared(source).Documents; len(documents) > 0 {
		return documents[0]
	}
	return nil
}

// splitDocuments cuts at the document markers, so that one malformed document
// does not hide those after it. It yields each with the number of lines before it.
func splitDocuments(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		start, startLine, offset, number := 0, 0, 0, 0
		for line := range bytes.Lines(text) {
			next := offset + len(line)
			opens := isMarker(line, "---")
			if opens || isMarker(line, "...") || line[0] == '%' && offset == start {
				if offset > start && !yield(startLine, text[start:offset]) {
					return
				}
				start, startLine = offset, number
				if !opens {
					start, startLine = next, number+1
				}
			}
			offset, number = next, number+1
		}
		if start < len(text) {
			yield(startLine, text[start:])
		}
	}
}

func isMarker(line []byte, marker string) bool {
	rest, found := bytes.CutPrefix(line, []byte(marker))
	return found && (len(rest) == 0 || strings.IndexByte(" \t\n", rest[0]) >= 0)
}

type yamlConverter struct {
	source      *filetext.Source
	linesBefore int
	aliasDepth  int
	aliased     int
	ofRun       limits.Counter
	// spare holds nodes that are allocated together, which the collector likes better.
	spare []doctree.Node
}

const nodesAtOnce = 16

func (c *yamlConverter) parse(text []byte) (*doctree.Node, *SyntaxError) {
	start := c.source.At(c.linesBefore+1, 0)
	if countValues(text) > limits.DocumentValues.Max {
		return nil, pastLimit(limits.DocumentValues, start)
	}
	var document yaml.Node
	err := yaml.Unmarshal(text, &document)
	switch {
	case err == nil && document.IsZero():
		return nil, nil
	case err == nil:
		return c.convert(document.Content[0], 0)
	case strings.Contains(err.Error(), "exceeded max depth"):
		return nil, pastLimit(limits.Nesting, start)
	}
	line, message := explainYAML(err, text)
	start.Line += int32(line - 1)
	if bytes.HasPrefix(bytes.TrimLeft(c.source.Line(int(start.Line)), " "), []byte("\t")) {
		message += " (YAML is indented with spaces, not tabs)"
	}
	return nil, &SyntaxError{Span: start, Err: errors.New("malformed YAML: " + message)}
}

// countValues estimates the size of the tree before any memory is spent on it.
func countValues(text []byte) int {
	if len(text) <= limits.DocumentValues.Max {
		return len(text)
	}
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte(","))
}

func (c *yamlConverter) span(from *yaml.Node) filetext.Span {
	return c.source.At(c.linesBefore+from.Line, from.Column)
}

func (c *yamlConverter) newNode(at filetext.Span) *doctree.Node {
	if len(c.spare) == 0 {
		c.spare = make([]doctree.Node, nodesAtOnce)
	}
	node := &c.spare[0]
	node.Span, c.spare = at, c.spare[1:]
	return node
}

func (c *yamlConverter) convert(from *yaml.Node, depth int) (*doctree.Node, *SyntaxError) {
	if depth > limits.Nesting.Max {
		return nil, pastLimit(limits.Nesting, c.span(from))
	}
	if c.aliasDepth > 0 {
		// Long strings count for more, since each copy is written out in full later.
		size := 1 + len(from.Value)/64
		c.aliased += size
		if c.aliased > limits.AliasExpansion.Max {
			return nil, pastLimit(limits.AliasExpansion, c.span(from))
		}
		if !c.ofRun.Add(size) {
			return nil, pastLimit(limits.AliasesOfARun, c.span(from))
		}
	}
	if from.Kind == yaml.AliasNode {
		c.aliasDepth++
		defer func() { c.aliasDepth-- }()
		return c.convert(from.Alias, depth+1)
	}
	node := c.newNode(c.span(from))
	var err *SyntaxError
	switch from.Kind {
	case yaml.MappingNode:
		node.Kind = doctree.Map
		node.Children, err = c.members(from, depth)
	case yaml.SequenceNode:
		node.Kind, node.Children = doctree.List, make([]*doctree.Node, len(from.Content))
		for i := 0; i < len(from.Content) && err == nil; i++ {
			node.Children[i], err = c.convert(from.Content[i], depth+1)
		}
	default:
		node.Kind, node.Text = scalar(from)
		node.Span.EndColumn = endColumn(from)
	}
	if len(from.Tag) > 1 && from.Tag[0] == '!' && from.Tag[1] != '!' {
		node.Key = from.Tag
		node = &doctree.Node{Kind: doctree.Map, Children: []*doctree.Node{node}, Span: c.span(from)}
	}
	return node, err
}

func (c *yamlConverter) members(from *yaml.Node, depth int) ([]*doctree.Node, *SyntaxError) {
	members := make([]*doctree.Node, 0, len(from.Content)/2)
	for i := 0; i < len(from.Content); i += 2 {
		key := from.Content[i]
		member, err := c.convert(from.Content[i+1], depth+1)
		if err != nil {
			return nil, err
		}
		if key.Tag == "!!merge" {
			members = append(members, merged(member)...)
			continue
		}
		at := c.span(key)
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		if key.Kind != yaml.ScalarNode {
			return nil, &SyntaxError{Span: at, Err: errors.New("malformed YAML: a key is a list or a map")}
		}
		_, name := scalar(key)
		members = append(members, asMember(member, name, at))
	}
	if depth == 0 {
		if second := secondObject(members); second != nil {
			return nil, &SyntaxError{Span: second.Span, Err: errAppended}
		}
	}
	return lastWins(members), nil
}

// asMember makes a value the member of a map: it gets its key, and its span starts at that key.
func asMember(value *doctree.Node, key string, at filetext.Span) *doctree.Node {
	if value.Span.Line == at.Line {
		at.EndColumn = value.Span.EndColumn
	}
	at.AtKey = true
	value.Key, value.Span = key, at
	return value
}

var errAppended = errors.New(`a second object starts here with no "---" before it, so it would replace the first`)

// secondObject returns the first key that is repeated, in a document that has kind and metadata twice.
func secondObject(members []*doctree.Node) *doctree.Node {
	var repeated []*doctree.Node
	for _, key := range [...]string{"apiVersion", "kind", "metadata"} {
		has := func(member *doctree.Node) bool { return member.Key == key }
		rest := members[slices.IndexFunc(members, has)+1:]
		if i := slices.IndexFunc(rest, has); i >= 0 {
			repeated = append(repeated, rest[i])
		} else if key != "apiVersion" {
			return nil
		}
	}
	return slices.MinFunc(repeated, func(a, b *doctree.Node) int { return int(a.Span.Line - b.Span.Line) })
}

// merged returns the members that "<<" brings in. Of a list of maps the first wins.
func merged(from *doctree.Node) []*doctree.Node {
	if from.Kind != doctree.List {
		return from.Children
	}
	var members []*doctree.Node
	for _, item := range slices.Backward(from.Children) {
		members = append(members, item.Children...)
	}
	return members
}

func scalar(from *yaml.Node) (doctree.Kind, string) {
	if from.Style == 0 || from.Tag == "!!bool" {
		switch from.Value {
		case "y", "Y", "yes", "Yes", "YES", "on", "On", "ON", "true", "True", "TRUE":
			return doctree.Bool, "true"
		case "n", "N", "no", "No", "NO", "off", "Off", "OFF", "false", "False", "FALSE":
			return doctree.Bool, "false"
		}
	}
	switch from.Tag {
	case "!!null":
		return doctree.Null, ""
	case "!!int":
		if whole, err := strconv.ParseInt(strings.ReplaceAll(from.Value, "_", ""), 0, 64); err == nil {
			return doctree.Number, strconv.FormatInt(whole, 10)
		}
		fallthrough
	case "!!float":
		var number float64
		if from.Decode(&number) == nil && !math.IsInf(number, 0) && !math.IsNaN(number) {
			return doctree.Number, formatNumber(number)
		}
	}
	return doctree.String, from.Value
}

// formatNumber writes whole numbers without a point or exponent, so that 1.0
// and 1e3 are integers, as they are to kubectl.
func formatNumber(number float64) string {
	if number == math.Trunc(number) && math.Abs(number) < 1e21 {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(number)
}

// endColumn returns where a scalar ends, or 0 if its style does not tell.
func endColumn(from *yaml.Node) int32 {
	end := from.Column + utf8.RuneCountInString(from.Value)
	switch {
	case from.Anchor != "":
		return 0
	case from.Style == 0:
		return int32(end)
	case from.Style == yaml.DoubleQuotedStyle || from.Style == yaml.SingleQuotedStyle:
		return int32(end + len(`""`))
	}
	return 0
}
