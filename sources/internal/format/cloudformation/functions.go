package cloudformation

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
)

func (t *template) call(name string, argument, at *doctree.Node) *doctree.Node {
	arguments := argument.Items()
	takes := func(count int) bool { return argument.Is(doctree.List) && len(arguments) == count }
	switch {
	case name == "Ref" && isScalar(argument):
		return t.ref(argument.Text, at)
	case name == "Join", name == "Sub":
		return t.concat(t.parts(at), at)
	case name == "If" && takes(3):
		return t.choose(t.condition(arguments[0]), arguments[1], arguments[2], at)
	case name == "Select" && takes(2):
		return t.pick(t.eval(arguments[1]), at, t.eval(arguments[0]))
	case name == "Split" && takes(2) && isScalar(arguments[0]):
		return t.splitParts(t.parts(arguments[1]), arguments[0].Text, arguments[1])
	case name == "FindInMap" && (takes(3) || takes(4)):
		return t.findInMap(arguments, at)
	case name == "If", name == "Select", name == "Split", name == "FindInMap":
		return t.malformed(at, "Fn::%s has the wrong arguments", name)
	case name == "GetAtt" && takes(2):
		return t.deployed(arguments[0].Text+"."+arguments[1].Text, at)
	case name == "GetAtt":
		return t.deployed(argument.Text, at)
	case name == "ImportValue":
		return imported(t.eval(argument).Value(), at)
	}
	return t.unknownCall(policy.NotEvaluated, at, name+" is not evaluated", useLiteral)
}

// imported is Fn::ImportValue. An export is the same in every stack that asks for its name.
func imported(name policy.Value, at *doctree.Node) *doctree.Node {
	ref := "export " + name.String()
	if !name.IsKnown() || name.Sensitive {
		ref = "export " + digest([]byte(name.Spelling()))
	}
	return doctree.NewUnknown(&policy.Doubt{
		Kind: policy.AfterApply, Ref: ref,
		Cause: "the export " + name.String() + " comes from another stack", Remedy: useLiteral, Origin: at,
	}, at.Span)
}

// parts returns the pieces that Fn::Join or Fn::Sub puts together, or else the
// one value of n.
func (t *template) parts(n *doctree.Node) []*doctree.Node {
	switch name, argument := function(n); {
	case name == "Sub" && isScalar(argument):
		return t.substitute(argument, nil, n)
	case name == "Sub" && argument.Get("0").Is(doctree.String):
		return t.substitute(argument.Get("0"), argument.Get("1"), n)
	case name == "Sub":
		return []*doctree.Node{t.unknownCall(policy.NotEvaluated, n, "Fn::Sub of a function is not evaluated", useLiteral)}
	case name == "Join" && argument.Is(doctree.List) && len(argument.Children) == 2 && isScalar(argument.Children[0]):
		return t.join(argument.Children[0], t.eval(argument.Children[1]), n)
	case name == "Join":
		return []*doctree.Node{t.malformed(n, "Fn::Join takes a delimiter and a list")}
	}
	return []*doctree.Node{t.eval(n)}
}

func (t *template) join(delimiter, list, at *doctree.Node) []*doctree.Node {
	if why := list.FirstUnknown(); !list.Is(doctree.List) && why == nil {
		return []*doctree.Node{t.malformed(at, "Fn::Join takes a delimiter and a list")}
	}
	if why := cmp.Or(list.Unknown, list.Uncertain); why != nil || !list.Is(doctree.List) {
		return []*doctree.Node{doctree.NewUnknown(cmp.Or(why, list.FirstUnknown()), at.Span)}
	}
	var parts []*doctree.Node
	for i, item := range list.Children {
		if item.Uncertain != nil {
			// An item that may be absent takes a delimiter with it, so nothing from here on is certain.
			return append(parts, doctree.NewUnknown(cmp.Or(item.Unknown, item.Uncertain), item.Span))
		}
		if i > 0 {
			parts = append(parts, delimiter)
		}
		parts = append(parts, item)
	}
	return parts
}

func (t *template) substitute(text, variables, at *doctree.Node) []*doctree.Node {
	var parts []*doctree.Node
	literal := func(piece string) { parts = append(parts, t.eval(doctree.NewString(piece, at.Span))) }
	rest := text.Text
	for t.afford(len(variables.Items()), at) {
		before, after, opens := strings.Cut(rest, "${")
		name, after, closes := strings.Cut(after, "}")
		if !opens || !closes {
			break
		}
		literal(before)
		if escaped, found := strings.CutPrefix(name, "!"); found {
			literal("${" + escaped + "}")
		} else if variable := variables.Get(strings.TrimSpace(name)); variable != nil {
			parts = append(parts, t.eval(variable))
		} else {
			parts = append(parts, t.ref(strings.TrimSpace(name), at))
		}
		rest = after
	}
	literal(rest)
	return parts
}

// concat joins the parts of a string, and keeps the known ones around the unknown.
func (t *template) concat(parts []*doctree.Node, at *doctree.Node) *doctree.Node {
	out := doctree.NewString("", at.Span)
	parts = slices.DeleteFunc(parts, func(part *doctree.Node) bool { return part.Is(doctree.String) && part.Text == "" && !part.Sensitive })
	if len(parts) == 1 && parts[0] != nil {
		out.Refers = parts[0].Refers
	}
	var joined holes.Builder
	for _, part := range parts {
		switch {
		case part.Is(doctree.Null):
			continue
		case part.Is(doctree.List), part.Is(doctree.Map):
			part = t.malformed(at, "a string cannot be made from %s", part.Kind)
		case !t.afford(len(part.Text), at):
			return doctree.NewUnknown(policy.Malformed, at.Span)
		}
		joined.Add(part.Value())
	}
	value := joined.Value()
	out.Text, out.Unknown, out.Rest, out.Sensitive = value.Text, value.Unknown, value.Rest, value.Sensitive
	if !value.IsKnown() {
		out.Kind = doctree.Unknown
	}
	return out
}

// splitParts keeps the ids of resources if the text is nothing but those and commas, since an id has no comma.
func (t *template) splitParts(parts []*doctree.Node, delimiter string, at *doctree.Node) *doctree.Node {
	if name, _ := function(at); name != "Sub" && name != "Join" {
		return t.split(parts[0], delimiter)
	}
	ids := &doctree.Node{Kind: doctree.List, Span: at.Span}
	filled := slices.DeleteFunc(slices.Clone(parts), func(part *doctree.Node) bool { return part.Is(doctree.String) && part.Text == "" })
	isOnlyIDs := delimiter == "," && len(filled)%2 == 1
	for i, part := range filled {
		if i%2 == 0 && part != nil && part.Refers != nil && part.Uncertain == nil {
			ids.Children = append(ids.Children, part)
		} else if i%2 == 0 || !part.Value().Is(delimiter) {
			isOnlyIDs = false
		}
	}
	if isOnlyIDs {
		return ids
	}
	return t.split(t.concat(parts, at), delimiter)
}

func (t *template) split(text *doctree.Node, delimiter string) *doctree.Node {
	switch {
	case text == nil:
		return nil
	case !isScalar(text) && text.Unknown != nil:
		return doctree.NewUnknown(text.Unknown, text.Span)
	case !isScalar(text):
		return t.unknownCall(policy.NotEvaluated, text, "Fn::Split is not given a string", useLiteral)
	case !t.afford(valueCost*(1+strings.Count(text.Text, delimiter)), text):
		return doctree.NewUnknown(policy.Malformed, text.Span)
	}
	list := &doctree.Node{Kind: doctree.List, Sensitive: text.Sensitive, Span: text.Span}
	for piece := range strings.SplitSeq(text.Text, delimiter) {
		list.Children = append(list.Children, &doctree.Node{Kind: doctree.String, Text: piece, Sensitive: text.Sensitive, Span: text.Span})
	}
	return list
}

// pick is Fn::Select.
func (t *template) pick(list, at, index *doctree.Node) *doctree.Node {
	if index.Is(doctree.Unknown) {
		return doctree.NewUnknown(index.Unknown, at.Span)
	}
	position, err := strconv.Atoi(index.Scalar())
	for i, item := range list.Items() {
		if i <= position && item.Uncertain != nil {
			return doctree.NewUnknown(item.Uncertain, at.Span)
		}
	}
	if item := list.Get(strconv.Itoa(position)); item != nil && err == nil {
		return item
	}
	// Other parameters than the defaults may well give a longer list.
	return t.unknownCall(policy.NotEvaluated, at, "Fn::Select finds no such item", useLiteral)
}

func (t *template) findInMap(arguments []*doctree.Node, at *doctree.Node) *doctree.Node {
	var found *doctree.Node
	for i, argument := range arguments[:3] {
		key := t.eval(argument)
		switch {
		case key.Is(doctree.Unknown):
			return doctree.NewUnknown(key.Unknown, at.Span)
		case i == 0:
			found = t.mappings[key.Scalar()]
		case !t.afford(len(found.Items()), at):
			return doctree.NewUnknown(policy.Malformed, at.Span)
		case found.Get("Fn::Transform") != nil:
			return t.unknownCall(policy.NotEvaluated, at, "Fn::Transform is expanded by CloudFormation", passProcessed)
		default:
			found = found.Get(key.Scalar())
		}
	}
	if found == nil && len(arguments) > 3 {
		found = arguments[3].Get("DefaultValue")
	}
	if found == nil {
		return t.unknownCall(policy.NotEvaluated, at, "Fn::FindInMap finds no such entry", useLiteral)
	}
	return t.eval(found)
}
