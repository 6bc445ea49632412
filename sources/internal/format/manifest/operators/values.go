package operators

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

func literal(value cty.Value) *doctree.Node {
	switch value.Type() {
	case cty.String:
		return newText(policy.Known(value.AsString()))
	case cty.Bool:
		return &doctree.Node{Kind: doctree.Bool, Text: strconv.FormatBool(value.True())}
	case cty.Number:
		number, _ := value.AsBigFloat().Float64()
		return newNumber(number)
	}
	return nil
}

func newText(value policy.Value) *doctree.Node {
	n := &doctree.Node{Kind: doctree.String, Text: value.Text, Unknown: value.Unknown, Rest: value.Rest, Sensitive: value.Sensitive, FromEnv: value.FromEnv}
	if !value.IsKnown() {
		n.Kind = doctree.Unknown
	}
	return n
}

func newNumber(number float64) *doctree.Node {
	return &doctree.Node{Kind: doctree.Number, Text: strconv.FormatFloat(number, 'f', -1, 64)}
}

// newList leaves out the nulls.
func newList(items ...*doctree.Node) *doctree.Node {
	return &doctree.Node{Kind: doctree.List, Children: slices.DeleteFunc(items, func(n *doctree.Node) bool { return n == nil })}
}

func newMap(members map[string]*doctree.Node) *doctree.Node {
	made := &doctree.Node{Kind: doctree.Map}
	for _, key := range slices.Sorted(maps.Keys(members)) {
		addMember(made, newText(policy.Known(key)), members[key])
	}
	return made
}

// uncertain returns n as a value that may not be there, if there is a reason.
func uncertain(n *doctree.Node, why *policy.Doubt) *doctree.Node {
	if n == nil || why == nil || n.Uncertain != nil {
		return n
	}
	copied := *n
	copied.Uncertain = why
	return &copied
}

// doubtOf says why a value is not known as a whole, or may not be there.
func doubtOf(n *doctree.Node) *policy.Doubt {
	if n == nil {
		return nil
	}
	return cmp.Or(n.Unknown, n.Uncertain)
}

// join puts texts together, and keeps what is known around their holes.
func join(parts []*doctree.Node) *doctree.Node {
	var whole policy.Value
	last := &whole
	for _, part := range parts {
		for piece := new(part.Value()); piece != nil; piece = piece.Rest {
			whole.Sensitive = whole.Sensitive || piece.Sensitive
			last.Text += piece.Text
			if piece.Unknown != nil {
				last.Unknown, last.Rest = piece.Unknown, &policy.Value{}
				last = last.Rest
			}
		}
	}
	return newText(whole)
}

// A truth is the value of a condition. why is set if the answer is maybe.
type truth struct {
	answer policy.Match
	why    *policy.Doubt
}

func certain(holds bool) truth {
	if holds {
		return truth{answer: policy.Yes}
	}
	return truth{}
}

// truthOf takes null, false and what is empty to be false.
func truthOf(n *doctree.Node) truth {
	if n.Is(doctree.Bool) && n.Text == "false" {
		return truth{}
	}
	return isSet(n)
}

// isSet reports whether a value is neither null nor empty.
func isSet(n *doctree.Node) truth {
	switch {
	case n.Is(doctree.Null):
		return truth{}
	case n.Uncertain != nil, n.Is(doctree.Unknown):
		return truth{policy.Maybe, doubtOf(n)}
	case n.Text != "", slices.ContainsFunc(n.Children, func(child *doctree.Node) bool { return child.Uncertain == nil }):
		return certain(true)
	case n.FirstUnknown() != nil:
		return truth{policy.Maybe, n.FirstUnknown()}
	}
	return truth{}
}

func (t truth) not() truth { return truth{policy.Yes - t.answer, t.why} }

func (t truth) and(other truth) truth {
	if other.answer < t.answer {
		return other
	}
	return t
}

func (t truth) or(other truth) truth { return t.not().and(other.not()).not() }

func (t truth) node() *doctree.Node {
	if t.answer == policy.Maybe {
		return &doctree.Node{Kind: doctree.Unknown, Unknown: t.why}
	}
	return literal(cty.BoolVal(t.answer == policy.Yes))
}

// equal compares scalars by their text, so true equals "true", as it does in the configuration of Spark and Flink.
func equal(a, b *doctree.Node) truth {
	switch {
	case a == nil && b == nil:
		return certain(true)
	case a == nil:
		return equal(b, a)
	case b == nil && a.Uncertain != nil:
		return truth{policy.Maybe, a.Uncertain}
	case b == nil:
		return certain(a.Is(doctree.Null))
	case isSamePlaceholder(a, b):
		return certain(true)
	}
	answer := policy.Equal(a.Value(), b.Value())
	if why := cmp.Or(doubtOf(a), doubtOf(b)); why != nil && answer != policy.No {
		return truth{policy.Maybe, why}
	}
	return truth{answer: answer}
}

// isSamePlaceholder is true of a volume and a mount that are both named "{{inputs.parameters.disk}}".
func isSamePlaceholder(a, b *doctree.Node) bool {
	return a.Unknown.Is(policy.Placeholder) && a.Uncertain == nil && b.Uncertain == nil && a.Value().Spelling() == b.Value().Spelling()
}

// number reads a number, which may be in quotes. It reports false for null and for an unknown.
func (e *evaluation) number(n *doctree.Node) (float64, bool) {
	if n.Is(doctree.Null) || doubtOf(n) != nil {
		return 0, false
	}
	number, err := strconv.ParseFloat(n.Text, 64)
	if err != nil || math.IsNaN(number) || math.IsInf(number, 0) {
		e.refuse(n, "a number")
		return 0, false
	}
	return number, true
}

// calculate returns a number that has the place of the first operand that is written. It is null if either is.
func (e *evaluation) calculate(operation func(a, b float64) float64, a, b *doctree.Node) *doctree.Node {
	x, knowsX := e.number(a)
	y, knowsY := e.number(b)
	result := newNumber(operation(x, y))
	if why := cmp.Or(doubtOf(a), doubtOf(b)); why != nil {
		result = &doctree.Node{Kind: doctree.Unknown, Unknown: why}
	} else if !knowsX || !knowsY {
		return nil
	}
	for _, operand := range []*doctree.Node{b, a} {
		if operand != nil && operand.Span.Source != nil {
			result.Span = operand.Span
			result.Sensitive = result.Sensitive || operand.Sensitive
		}
	}
	return result
}
