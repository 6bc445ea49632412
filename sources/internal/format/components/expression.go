package components

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
)

// An evaluation works out the expressions of one workload of a description.
type evaluation struct {
	*installation
	// prefix leads to the workload's own values.
	prefix string
	// variables are the references that are no values, such as $(Release).
	variables map[string]*doctree.Node
	// setBy collects the value that sets each field, by the field's path.
	setBy map[string]string
}

// eval returns what an expression gives, or nil. at is the dotted path of the field that it gives.
func (e *evaluation) eval(expression *doctree.Node, at string) *doctree.Node {
	switch {
	case expression.Is(doctree.Null):
		return nil
	case expression.Is(doctree.String):
		return e.interpolate(expression.Text, at)
	case expression.Is(doctree.List):
		return e.list(expression.Children, at)
	case !expression.Is(doctree.Map):
		return &doctree.Node{Kind: expression.Kind, Text: expression.Text, Span: e.at}
	case expression.Get("if") != nil:
		return e.choose(expression, at)
	case expression.Get("first") != nil:
		return e.first(expression.Get("first").Children, at)
	case expression.Get("merge") != nil:
		return e.merge(expression.Get("merge").Children, at)
	case expression.Get("unknown") != nil:
		return doctree.NewUnknown(e.unknown(e.prefix+cmp.Or(at, "values"), expression.Scalar("unknown")), e.at)
	}
	result := &doctree.Node{Kind: doctree.Map, Span: e.at}
	for _, member := range expression.Children {
		if value := e.eval(member, at+"."+member.Key); value != nil {
			result.Children = append(result.Children, value.Keyed(member.Key))
		}
	}
	return result
}

// list leaves out the items that give nothing, and splices in those that give a list.
func (e *evaluation) list(items []*doctree.Node, at string) *doctree.Node {
	result := &doctree.Node{Kind: doctree.List, Span: e.at}
	next := func() string { return at + "." + strconv.Itoa(len(result.Children)) }
	for _, item := range items {
		value, name := e.eval(item, next()), e.setBy[next()]
		delete(e.setBy, next())
		switch {
		case value == nil:
		case value.Is(doctree.Unknown) && value.Text == "":
			result.Unknown = value.Unknown
		case value.Is(doctree.List):
			result.Unknown = cmp.Or(result.Unknown, value.Unknown)
			for i, spliced := range value.Children {
				if name != "" {
					e.setBy[next()] = name + "[" + strconv.Itoa(i) + "]"
				}
				result.Children = append(result.Children, spliced)
			}
		case value.Is(doctree.Map) && len(value.Children) == 0 && value.Unknown == nil: // a list that was emptied with {}
		default:
			e.setBy[next()] = name
			result.Children = append(result.Children, value)
		}
	}
	return result
}

func (e *evaluation) choose(expression *doctree.Node, at string) *doctree.Node {
	holds, tested := e.test(expression.Scalar("if"))
	then, otherwise := expression.Get("then"), expression.Get("else")
	var result *doctree.Node
	switch holds {
	case policy.No:
		result = e.eval(otherwise, at)
	case policy.Yes:
		result = e.eval(then, at)
	default:
		result = e.eval(then, at)
		if !same(result, e.eval(otherwise, at)) {
			result = &doctree.Node{Kind: doctree.Unknown, Unknown: tested.FirstUnknown(), Uncertain: tested.FirstUnknown(), Span: tested.Span}
		}
	}
	// A scalar that one value switches on is that value's doing.
	if name := expression.Scalar("if"); otherwise == nil && !strings.Contains(name, " ") && result != nil && result.Children == nil {
		switched := *result
		result, switched.Span, e.setBy[at] = &switched, tested.Span, e.valueName(name)
	}
	return result
}

func same(a, b *doctree.Node) bool {
	return a.FirstUnknown() == nil && b.FirstUnknown() == nil && string(a.AppendJSON(nil)) == string(b.AppendJSON(nil))
}

// first returns the first alternative that is set. If none of the user's is, the first is the one to set.
func (e *evaluation) first(alternatives []*doctree.Node, at string) (value *doctree.Node) {
	name := ""
	for _, alternative := range alternatives {
		e.setBy[at] = ""
		value = e.eval(alternative, at)
		if isSet(value) != policy.No {
			name = cmp.Or(e.setBy[at], name)
			break
		}
		name = cmp.Or(name, e.setBy[at])
	}
	e.setBy[at] = name
	return value
}

func (e *evaluation) merge(parts []*doctree.Node, at string) *doctree.Node {
	result := &doctree.Node{Kind: doctree.Map, Span: e.at}
	for _, part := range parts {
		value := e.eval(part, at)
		if value == nil {
			continue
		}
		// An unknown is taken to add members, and to leave alone the labels that the chart selects its pods by.
		result.Unknown = cmp.Or(result.Unknown, value.Unknown)
		if value.Sensitive && value.Is(doctree.Map) {
			result.Sensitive, result.FromEnv = true, value.FromEnv
		}
		for i := 0; value.Is(doctree.Map) && i < len(value.Children); i++ {
			if member := value.Children[i]; !member.Is(doctree.Null) {
				member = member.Keyed(member.Key)
				member.Uncertain = cmp.Or(member.Uncertain, value.Uncertain)
				result.Children = append(result.Children, member)
			}
		}
	}
	slices.Reverse(result.Children) // the last of one key wins
	seen := map[string]bool{}
	result.Children = slices.DeleteFunc(result.Children, func(member *doctree.Node) bool {
		defer func() { seen[member.Key] = true }()
		return seen[member.Key]
	})
	return result
}

// interpolate fills in each $(reference). A text that is nothing else keeps the value's type and place.
func (e *evaluation) interpolate(text, at string) *doctree.Node {
	if name, found := strings.CutPrefix(text, "$("); found && strings.Index(name, ")") == len(name)-1 {
		return e.reference(strings.TrimSuffix(name, ")"), at)
	}
	var joined holes.Builder
	for {
		literal, rest, found := strings.Cut(text, "$(")
		joined.Add(policy.Known(literal))
		if !found {
			return e.node(joined.Value())
		}
		var name string
		name, text, _ = strings.Cut(rest, ")")
		joined.Add(e.reference(name, at).Value())
	}
}

func (e *evaluation) reference(name, at string) *doctree.Node {
	name, length, isCut := strings.Cut(name, ":")
	value, isVariable := e.variables[name]
	if !isVariable {
		value, e.setBy[at] = e.value(name), e.valueName(name)
	}
	if isCut {
		most, _ := strconv.Atoi(length)
		return truncated(value, most)
	}
	return value
}

// truncated shortens a name as charts do.
func truncated(name *doctree.Node, most int) *doctree.Node {
	if name == nil || len(name.Text) < most && name.Rest == nil {
		return name
	}
	short := *name
	short.Rest = nil // a long value in the hole may push it out
	if len(name.Text) >= most {
		short.Text = strings.TrimSuffix(name.Text[:most], "-")
	}
	return &short
}

func (e *evaluation) valueName(name string) string {
	if strings.HasPrefix(name, ".") {
		return strings.TrimPrefix(e.prefix+name, ".")
	}
	return name
}

// value returns the chart's value with a dotted name, or nil if it is null or this version of the chart lacks it.
func (e *evaluation) value(name string) *doctree.Node {
	for _, entry := range e.description.Get("only").Items() {
		if (entry.Key == name || entry.Key == e.valueName(name)) && !e.isVersion(entry.Text) {
			return nil
		}
	}
	value := e.values
	for step := range strings.SplitSeq(e.valueName(name), ".") {
		if value != nil && value.Uncertain != nil {
			value = doctree.NewUnknown(value.Uncertain, value.Span)
		}
		value = value.Get(step)
	}
	if value.Is(doctree.Null) {
		return nil
	}
	if value.Is(doctree.String) {
		return doctree.Placeholders(value)
	}
	return value
}
