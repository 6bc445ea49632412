package operators

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// call runs one of the functions that the table can use.
func (s scope) call(x *hclsyntax.FunctionCallExpr) *doctree.Node {
	args := s.arguments(x)
	if s.isPastLimit() {
		return nil // the arguments were not worked out
	}
	switch x.Name {
	case "first":
		return first(args)
	case "merge":
		return merger{evaluation: s.evaluation}.all(args)
	case "merge_by_position":
		return merger{evaluation: s.evaluation, byPosition: true}.all(args)
	case "concat":
		return s.concat(args)
	case "contains":
		return s.contains(args[0], args[1]).node()
	case "without":
		return without(s.expect(args[0], doctree.Map), args[1].Text)
	case "prefixed":
		return s.cutKeys(args[0], args[1].Text, strings.CutPrefix)
	case "suffixed":
		return s.cutKeys(args[0], args[1].Text, strings.CutSuffix)
	case "dotted":
		return dotted(s.expect(args[0], doctree.Map))
	case "pairs":
		return pairs(s.expect(args[0], doctree.String))
	case "yaml":
		return s.yaml(s.expect(args[0], doctree.String))
	case "bytes":
		return s.bytes(args[0], args[1])
	case "startswith":
		return certain(strings.HasPrefix(args[0].Text, args[1].Text)).node()
	case "same": // whether two expressions name one field
		return certain(args[0] == args[1]).node()
	case "min":
		return s.calculate(math.Min, args[0], args[1])
	case "max":
		return s.calculate(math.Max, args[0], args[1])
	case "floor":
		return s.calculate(func(a, _ float64) float64 { return math.Floor(a) }, args[0], args[0])
	case "maybe": // a label that only some of the pods have, or only with some settings
		return uncertain(args[0], onlySome)
	case "from":
		return from(args[0], args[1])
	case "unknown":
		return s.unknown(args[0].Text)
	}
	panic(fmt.Sprintf("%s: there is no function %s", x.Range(), x.Name))
}

var onlySome = &policy.Doubt{
	Kind: policy.AfterApply, Ref: "a label of some pods",
	Cause:  "a selector depends on a label that the operator gives to only some pods, or only with some settings",
	Remedy: "select by a label that you set",
}

// arguments spreads a last one that is followed by "...". What is not known of that list is one more argument.
func (s scope) arguments(x *hclsyntax.FunctionCallExpr) []*doctree.Node {
	args := s.evalAll(x.Args)
	if !x.ExpandFinal {
		return args
	}
	last := len(args) - 1
	list := s.expect(args[last], doctree.List)
	args = append(args[:last], list.Items()...)
	if why := doubtOf(list); why != nil {
		args = append(args, doctree.NewUnknown(why, list.Span))
	}
	return args
}

// first returns the first value that is neither null nor empty.
func first(values []*doctree.Node) *doctree.Node {
	for i, value := range values {
		if isSet(value).answer == policy.No {
			continue
		}
		if value.Uncertain != nil && first(values[i+1:]) != nil {
			return doctree.NewUnknown(value.Uncertain, value.Span)
		}
		return value
	}
	return nil
}

// concat puts lists one after another.
func (e *evaluation) concat(lists []*doctree.Node) *doctree.Node {
	made := newList()
	for _, written := range lists {
		list := e.expect(written, doctree.List)
		if list == nil {
			continue
		}
		made.Unknown = cmp.Or(made.Unknown, list.Unknown)
		e.work += len(list.Children)
		for _, item := range list.Children {
			made.Children = append(made.Children, uncertain(item, list.Uncertain))
		}
	}
	return made
}

func (e *evaluation) contains(list, wanted *doctree.Node) truth {
	var found truth
	if why := doubtOf(list); why != nil {
		found = truth{policy.Maybe, why}
	}
	e.work += len(list.Items())
	for _, item := range list.Items() {
		found = found.or(equal(item, wanted))
	}
	return found
}

// without returns a map less one member.
func without(n *doctree.Node, key string) *doctree.Node {
	if n == nil {
		return nil
	}
	rest := *n
	rest.Children = slices.DeleteFunc(slices.Clone(n.Children), func(member *doctree.Node) bool { return member.Key == key })
	return &rest
}

// cutKeys returns the members of a map whose keys have a prefix or a suffix, without it.
func (e *evaluation) cutKeys(written *doctree.Node, affix string, cut func(key, affix string) (string, bool)) *doctree.Node {
	n := e.expect(written, doctree.Map)
	if n == nil {
		return nil
	}
	made := &doctree.Node{Kind: doctree.Map, Unknown: n.Unknown, Uncertain: n.Uncertain, Sensitive: n.Sensitive}
	e.work += len(n.Children)
	for _, member := range n.Children {
		if rest, found := cut(member.Key, affix); found {
			made.Children = append(made.Children, member.Keyed(rest))
		}
	}
	return made
}

// dotted makes {a: {b: 1}} into {a.b: 1}.
func dotted(n *doctree.Node) *doctree.Node {
	if n == nil {
		return nil
	}
	flat := *n
	flat.Children = nil
	for _, member := range n.Children {
		if !member.Is(doctree.Map) {
			flat.Children = append(flat.Children, member)
			continue
		}
		inner := dotted(member)
		flat.Unknown = cmp.Or(flat.Unknown, doubtOf(inner))
		for _, leaf := range inner.Children {
			flat.Children = append(flat.Children, leaf.Keyed(member.Key+"."+leaf.Key))
		}
	}
	return &flat
}

// pairs reads a map in Flink's notation, "a:1,b:2".
func pairs(text *doctree.Node) *doctree.Node {
	if text == nil {
		return nil
	}
	made := &doctree.Node{Kind: doctree.Map, Unknown: doubtOf(text), Sensitive: text.Sensitive, Span: text.Span}
	if made.Unknown != nil {
		return made
	}
	for pair := range strings.SplitSeq(strings.Trim(text.Text, "{}"), ",") {
		if key, value, found := strings.Cut(pair, ":"); found {
			const padding = ` "'`
			member := *text
			member.Key, member.Text = strings.Trim(key, padding), strings.Trim(value, padding)
			made.Children = append(made.Children, &member)
		}
	}
	return made
}

var parameter = lazy.Regexp(`\{\{.*?\}\}`)

// yaml reads a text that holds a map, such as Argo's podSpecPatch. All its values have the place of the text.
func (e *evaluation) yaml(text *doctree.Node) *doctree.Node {
	if text == nil {
		return nil
	}
	written := e.writtenText(text)
	if written == nil {
		return text
	}
	e.work += len(written.Text) / 16
	// A parameter need not be in quotes, and in braces it would be read as a map.
	source := filetext.NewSource("", []byte(parameter().ReplaceAllLiteralString(written.Text, "$PARAMETER")))
	documents, errs := yamljson.ParseYAML(source)
	if len(errs)+len(documents) == 0 {
		return nil
	}
	if len(errs) > 0 || !documents[0].Is(doctree.Map) {
		if text.Unknown != nil {
			return text
		}
		e.refuse(text, "a map in YAML or JSON")
		return nil
	}
	return doctree.Placeholders(documents[0]).Rewrite(func(n *doctree.Node) {
		e.work++
		n.Span, n.Sensitive = text.Span, text.Sensitive
		if n.Unknown != nil {
			n.Unknown, n.Rest = cmp.Or(text.Unknown, n.Unknown), nil
		}
	})
}

// writtenText returns a string with its placeholders spelled out, or nil if it is unknown for another reason.
func (e *evaluation) writtenText(text *doctree.Node) *doctree.Node {
	if text.Uncertain != nil {
		return nil
	}
	if text.Unknown == nil {
		return text
	}
	if written := e.Written.Get(e.pathTo(text)...); written.Is(doctree.String) {
		return written
	}
	return nil
}

var jvmSize = lazy.Regexp(`^(\d+(?:\.\d+)?(?:e\d\d?)?) *(?:([kmgtp])i?b?|(b))?$`)

// bytes reads an amount of memory as the JVM writes it, in which "2g" is 2 GiB. unit is that of a bare number.
func (e *evaluation) bytes(size, unit *doctree.Node) *doctree.Node {
	if size == nil || doubtOf(size) != nil {
		return size
	}
	match := jvmSize().FindStringSubmatch(strings.ToLower(strings.TrimSpace(size.Text)))
	if match == nil {
		e.refuse(size, "an amount of memory such as 512m or 2g")
		return nil
	}
	if suffix := match[2] + match[3]; suffix != "" {
		unit = newNumber(math.Pow(1024, float64(strings.Index("bkmgtp", suffix))))
	}
	amount, _ := strconv.ParseFloat(match[1], 64) // the pattern admits only a number
	return e.calculate(arithmetic[hclsyntax.OpMultiply], from(size, newNumber(amount)), unit)
}

// from gives a value that the operator adds the place of the field that asks for it.
func from(field, value *doctree.Node) *doctree.Node {
	if field == nil || value == nil {
		return value
	}
	moved := *value
	moved.Span, moved.Sensitive = field.Span, value.Sensitive || field.Sensitive
	return &moved
}

// unknown returns a value that the table cannot work out, for the reason given.
func (s scope) unknown(cause string) *doctree.Node {
	return &doctree.Node{Kind: doctree.Unknown, Unknown: &policy.Doubt{
		Kind: policy.NotEvaluated, Ref: s.title(), Origin: s.Root.Get("metadata", "name"),
		Cause: "in " + s.title() + ", " + cause, Remedy: "check its running pods",
	}}
}
