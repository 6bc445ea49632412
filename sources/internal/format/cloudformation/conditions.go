package cloudformation

import (
	"cmp"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

func boolean(truth bool) *doctree.Node {
	return &doctree.Node{Kind: doctree.Bool, Text: strconv.FormatBool(truth)}
}

// condition returns the named condition as a boolean or an unknown with no text.
func (t *template) condition(name *doctree.Node) *doctree.Node {
	switch decided, started := t.decided[name.Text]; {
	case decided != nil:
		return decided
	case started:
		return t.malformed(name, "the condition %s depends on itself", name.Text)
	case t.conditions[name.Text] == nil:
		// A macro may add it.
		return t.unknown(policy.NotEvaluated, name.Text, name, "the condition "+name.Text+" is not in the template", passProcessed)
	}
	t.decided[name.Text] = nil
	t.decided[name.Text] = t.test(t.conditions[name.Text])
	return t.decided[name.Text]
}

func (t *template) test(n *doctree.Node) *doctree.Node {
	t.depth++
	defer func() { t.depth-- }()
	if !t.afford(valueCost, n) {
		return doctree.NewUnknown(policy.Malformed, n.Span)
	}
	name, argument := function(n)
	operands := argument.Items()
	switch other := cmp.Or(n.Get("Condition"), n.Get("!Condition")); {
	case other != nil:
		return t.condition(other)
	case name == "Equals" && len(operands) == 2:
		left, right := t.eval(operands[0]), t.eval(operands[1])
		if why := cmp.Or(left.FirstUnknown(), right.FirstUnknown()); why != nil {
			return doctree.NewUnknown(why, n.Span)
		}
		if isScalar(left) && isScalar(right) {
			return boolean(left.Text == right.Text)
		}
	case name == "Not" && len(operands) == 1:
		operand := t.test(operands[0])
		if operand.Is(doctree.Unknown) {
			return operand
		}
		return boolean(operand.Text == "false")
	case name == "And", name == "Or":
		result, decisive := boolean(name == "And"), boolean(name == "Or")
		for _, operand := range operands {
			operand = t.test(operand)
			if operand.Text == decisive.Text {
				return decisive
			} else if operand.Is(doctree.Unknown) {
				result = operand
			}
		}
		return result
	case n.Is(doctree.Bool):
		return n
	}
	return t.unknownCall(policy.NotEvaluated, n, "a condition of this form is not evaluated", "write it with Fn::Equals, Fn::Not, Fn::And and Fn::Or")
}

// choose is Fn::If.
func (t *template) choose(holds, then, otherwise, at *doctree.Node) *doctree.Node {
	switch holds.Text {
	case "true":
		return t.eval(then)
	case "false":
		return t.eval(otherwise)
	}
	doubt, first, second := holds.Unknown, t.eval(then), t.eval(otherwise)
	switch only := cmp.Or(first, second); {
	case only == nil:
		return nil
	case isScalar(first) && isScalar(second) && first.Text == second.Text:
		first.Sensitive = first.Sensitive || second.Sensitive
		return first
	case (first == nil || second == nil) && (only.Is(doctree.Map) || only.Is(doctree.List)):
		// A selector or label that may be absent still rules out the pods that it does not match.
		only.Uncertain = doubt
		if only.Is(doctree.List) {
			for _, item := range only.Children {
				item.Uncertain = doubt
			}
		}
		return only
	}
	either := doctree.NewUnknown(doubt, at.Span)
	if first == nil || second == nil || first.Uncertain != nil || second.Uncertain != nil {
		either.Uncertain = doubt
	}
	return either
}
