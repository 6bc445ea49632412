package rewrite

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

var errAnchor = errors.New("it is in a YAML anchor or alias, which other places may use")

// A yamlText is the YAML or JSON of a file, or of a heredoc in one.
type yamlText struct {
	*file
	linesBefore int
	// objects are the documents and the items of lists, in order.
	objects []yamlObject
	// step and listStep are how the object at hand indents a map and a list.
	step, listStep string
}

type yamlObject struct {
	*yaml.Node
	inAnchor bool
}

// parseYAML reads from the start of a line to an offset.
func (f *file) parseYAML(line, end int) (*yamlText, error) {
	y := &yamlText{file: f, linesBefore: line - 1}
	var collect func(n *yaml.Node, inAnchor bool)
	collect = func(n *yaml.Node, inAnchor bool) {
		inAnchor = inAnchor || n.Anchor != ""
		if _, items := member(n, "items"); items != nil {
			collect(items, inAnchor)
		} else if n.Kind == yaml.MappingNode {
			y.objects = append(y.objects, yamlObject{n, inAnchor})
		} else {
			for _, item := range n.Content {
				collect(item, inAnchor)
			}
		}
	}
	text := f.text[f.source.LineStart(line):end]
	if json.Valid([]byte(text)) {
		text = withYAMLEscapes(text)
	}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return y, nil
		} else if err != nil {
			return nil, errors.New("it is a template, or not one well-formed YAML or JSON text")
		}
		if slices.ContainsFunc(document.Content, func(root *yaml.Node) bool { return get(root, "sops") != nil }) {
			return nil, errors.New("SOPS has encrypted it, and its MAC covers the plain values too, so edit it with sops")
		}
		collect(&document, false)
	}
}

// escapedSlash is what [withYAMLEscapes] makes of JSON's \/.
const escapedSlash = "\u2028"

// withYAMLEscapes swaps the escapes of JSON that the YAML library refuses for others of the same length: a slash, and half an emoji.
func withYAMLEscapes(text string) string {
	return strings.NewReplacer(`\\`, `\\`, `\/`, `\L`, `\ud`, `\ue`, `\uD`, `\ue`).Replace(text)
}

func member(n *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; n != nil && n.Kind == yaml.MappingNode && i < len(n.Content); i += 2 {
		if strings.ReplaceAll(n.Content[i].Value, escapedSlash, "/") == name {
			key, value = n.Content[i], n.Content[i+1]
		}
	}
	return key, value
}

func get(n *yaml.Node, path ...string) *yaml.Node {
	for _, name := range path {
		_, n = member(n, name)
	}
	return n
}

func (y *yamlText) compare(n *yaml.Node, at policy.Location) int {
	return cmp.Or(n.Line+y.linesBefore-at.Line, n.Column-at.Column)
}

func (y *yamlText) repair(at policy.Location, repair *policy.Repair) error {
	i, isStart := slices.BinarySearchFunc(y.objects, at, func(o yamlObject, at policy.Location) int { return y.compare(o.Node, at) })
	if !isStart {
		i--
	}
	if i < 0 || get(y.objects[i].Node, "kind") == nil {
		return errNotSpelled
	}
	object := y.objects[i]
	switch {
	case object.inAnchor:
		return errAnchor
	case get(object.Node, "metadata", "uid") != nil:
		return errors.New("it is a dump of a cluster")
	case repair.Target == policy.UnquotedValue:
		return y.quote(object.Node, at)
	case repair.Target == policy.ChartValues:
		return y.setChartValues(object.Node, repair.Set)
	case !isStart:
		return errNotSpelled
	}
	return y.mergeDocument(object.Node, repair.Set)
}

func (y *yamlText) mergeDocument(root *yaml.Node, fields []policy.Setting) error {
	y.step, y.listStep = "", "?"
	y.learnIndentation(root)
	y.step = cmp.Or(y.step, "  ")
	if y.listStep == "?" {
		y.listStep = y.step
	}
	return y.merge(nil, root, policy.Setting{Fields: fields}, false)
}

// learnIndentation goes by the first nested map and the first list.
func (y *yamlText) learnIndentation(n *yaml.Node) {
	for i, child := range n.Content {
		if n.Kind == yaml.MappingNode && i%2 == 1 && !isFlow(child) && child.Anchor == "" {
			step := strings.Repeat(" ", max(child.Column-n.Content[i-1].Column, 0))
			if child.Kind == yaml.MappingNode && y.step == "" {
				y.step = step
			} else if child.Kind == yaml.SequenceNode && y.listStep == "?" {
				y.listStep = step
			}
		}
		y.learnIndentation(child)
	}
}

func isFlow(n *yaml.Node) bool { return n.Style&yaml.FlowStyle != 0 }

// quote puts quotes around the scalar that is at a place, or whose key is.
func (y *yamlText) quote(n *yaml.Node, at policy.Location) error {
	for i, child := range n.Content {
		isKey := n.Kind == yaml.MappingNode && i%2 == 0
		isThere := y.compare(child, at) == 0 || n.Kind == yaml.MappingNode && !isKey && y.compare(n.Content[i-1], at) == 0
		err := errNotSpelled
		switch {
		case isKey:
		case len(child.Content) > 0:
			err = y.quote(child, at)
		case isThere && child.Kind == yaml.AliasNode:
			return errAnchor
		case isThere && child.Style == 0 && child.Value != "" && !strings.Contains(child.Value, "{"):
			y.putInQuotes(y.start(child), y.end(child))
			err = nil
		}
		if err == nil && child.Anchor != "" {
			return errAnchor
		} else if !errors.Is(err, errNotSpelled) {
			return err
		}
	}
	return errNotSpelled
}

// merge makes the value n hold a setting. key is nil unless n is a member of a map.
func (y *yamlText) merge(key, n *yaml.Node, want policy.Setting, inFlow bool) error {
	switch isNull := n.Tag == "!!null"; {
	case n.Anchor != "" || n.Kind == yaml.AliasNode:
		return errAnchor
	case n.Style&yaml.TaggedStyle != 0, n.Kind == yaml.ScalarNode && strings.ContainsAny(n.Value, "${"):
		return errComputed
	case isNull && key != nil && isWhole(want), n.Kind == yaml.ScalarNode && key != nil && isScalar(want):
		return y.overwrite(key, n, want, inFlow)
	case n.Kind == yaml.MappingNode && len(want.Fields) > 0, n.Kind == yaml.SequenceNode && len(want.Items) > 0:
	default:
		return errComputed
	}
	var missing policy.Setting
	for _, field := range want.Fields {
		if key, value := member(n, field.Key); value != nil {
			if err := y.merge(key, value, field, isFlow(n)); err != nil {
				return err
			}
		} else if get(n, "<<") != nil && !isScalar(field) {
			return errAnchor // a new field would hide the one that is merged in
		} else {
			missing.Fields = append(missing.Fields, field)
		}
	}
	for _, item := range want.Items {
		if i, err := strconv.Atoi(item.Key); err != nil || i >= len(n.Content) {
			missing.Items = append(missing.Items, item)
		} else if err := y.merge(nil, n.Content[i], item, isFlow(n)); err != nil {
			return err
		}
	}
	switch {
	case !isWhole(missing):
		return errNotSpelled
	case isScalar(missing):
	case isFlow(n):
		y.addToFlow(key, n, missing)
	default:
		y.addToBlock(n, missing)
	}
	return nil
}

// notationAt is that of JSON where keys are in double quotes.
func notationAt(key *yaml.Node) notation {
	if key != nil && key.Style == yaml.DoubleQuotedStyle {
		return jsonNotation
	}
	return yamlNotation
}

func (y *yamlText) overwrite(key, n *yaml.Node, want policy.Setting, inFlow bool) error {
	start, end := y.start(n), y.end(n)
	text := notationAt(key).value(want, "")[0]
	switch {
	case n.Value == "" && n.Style == 0 && inFlow:
		return errComputed // there may not even be a colon
	case !isScalar(want) && !inFlow:
		if n.Value != "" {
			y.replace(start-len(y.before(start))+len(strings.TrimRight(y.before(start), " \t")), end, "")
		}
		step := y.step
		if len(want.Items) > 0 {
			step = y.listStep
		}
		y.insertBelow(end, strings.Repeat(" ", key.Column-1)+step, blockYAML(want, y.step, y.listStep))
		return nil
	case n.Value == "" && n.Style == 0:
		text = " " + text
	case n.Style == yaml.DoubleQuotedStyle && !want.IsNumber:
		text = quoted(want.Text)
	case n.Style == yaml.SingleQuotedStyle && !want.IsNumber:
		text = "'" + strings.ReplaceAll(want.Text, "'", "''") + "'"
	}
	y.replace(start, end, text)
	return nil
}

func (y *yamlText) addToFlow(key, n *yaml.Node, missing policy.Setting) {
	b := brackets{open: y.start(n) + 1}
	if count := len(n.Content); count > 0 {
		last := n.Content[count-1]
		b.lastStart, b.lastEnd = y.start(last), y.end(last)
		if n.Kind == yaml.MappingNode {
			b.lastStart, key = y.start(n.Content[count-2]), n.Content[0]
		}
	}
	y.addEntries(b, func(step string) [][]string { return notationAt(key).entries(missing, step) })
}

// addToBlock adds items at the end, since a patch may name the others by index. It adds fields below the last that takes
// one line, or else at the start. So they stay near their parent, and never come after a block scalar, which would take them in.
func (y *yamlText) addToBlock(n *yaml.Node, missing policy.Setting) {
	lines, indent := blockYAML(missing, y.step, y.listStep), strings.Repeat(" ", n.Column-1)
	if n.Kind == yaml.SequenceNode {
		y.insertBelow(y.end(n), indent, lines)
		return
	}
	for i := len(n.Content) - 1; i > 0; i -= 2 {
		value := n.Content[i]
		isBlock := value.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 || len(value.Content) > 0 && !isFlow(value)
		if end := y.end(value); !isBlock && y.lineOf(end) == n.Content[i-1].Line+y.linesBefore {
			y.insertBelow(end, indent, lines)
			return
		}
	}
	start := y.start(n)
	line := y.lineOf(start)
	if !y.startsLine(start) || line == y.linesBefore+1 { // as after the dash of a list
		y.insert(start, strings.Join(lines, "\n"+indent)+"\n"+indent)
		return
	}
	for line > y.linesBefore+2 && strings.HasPrefix(strings.TrimSpace(string(y.source.Line(line-1))), "#") {
		line-- // a comment stays with the field below it
	}
	y.insertBelow(y.source.LineStart(line-1), indent, lines)
}

func (y *yamlText) start(n *yaml.Node) int { return y.offset(n.Line+y.linesBefore, n.Column) }

// These match from the start of a value, past any anchor or tag, or from the end of a collection's last item.
var (
	quotedScalar   = lazy.Regexp(`^(?:[&!]\S*\s+)*(?:"(?:[^"\\]|\\(?s:.))*"|'(?:[^']|'')*')`)
	scalarHeader   = lazy.Regexp(`^(?:[&!]\S*\s+)*(?:[|>].*)?`)
	closingBracket = lazy.Regexp(`^(?:#.*|[^\]}])*[\]}]`)
)

// end returns the offset just past a value, which the library does not give.
func (y *yamlText) end(n *yaml.Node) int {
	end := y.start(n)
	switch {
	case len(n.Content) > 0 || isFlow(n):
		if len(n.Content) > 0 {
			end = y.end(n.Content[len(n.Content)-1])
		}
		if isFlow(n) {
			end += len(closingBracket().FindString(y.text[end:]))
		}
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		end += len(quotedScalar().FindString(y.text[end:]))
	case n.Value != "":
		end += len(scalarHeader().FindString(y.text[end:]))
		for word := range strings.FieldsSeq(n.Value) {
			end += max(strings.Index(y.text[end:], word), 0) + len(word)
		}
	}
	return min(end, len(y.text))
}
