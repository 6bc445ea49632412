package components

import (
	"cmp"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// test works out a condition. It also returns the value that it last looked at, which for a maybe holds an unknown.
func (e *evaluation) test(condition string) (policy.Match, *doctree.Node) {
	holds, tested := policy.Yes, (*doctree.Node)(nil)
	for term := range strings.SplitSeq(condition, " and ") {
		term, isNegated := strings.CutPrefix(term, "not ")
		match, value := e.term(term)
		if isNegated {
			match = policy.Yes - match
		}
		if match <= holds && value != nil {
			tested = value
		}
		holds = min(holds, match)
	}
	return holds, tested
}

func (e *evaluation) term(term string) (policy.Match, *doctree.Node) {
	name, rest, _ := strings.Cut(term, " ")
	if name == "version" {
		return yesIf(e.isVersion(rest)), nil
	}
	value := cmp.Or(e.variables[name], e.value(name))
	switch operator, operand, _ := strings.Cut(rest, " "); operator {
	case "":
		return isSet(value), value
	case "given":
		return yesIf(isSet(value) != policy.No), value
	case "present":
		return yesIf(value != nil), value
	case "=":
		return policy.Equal(value.Value(), policy.Known(operand)), value
	case "has":
		return has(value, operand), value
	}
	panic("a description has the condition " + term)
}

func yesIf(condition bool) policy.Match {
	if condition {
		return policy.Yes
	}
	return policy.No
}

// isSet reports whether a template takes a value for true.
func isSet(n *doctree.Node) policy.Match {
	switch {
	case n.Is(doctree.Null):
		return policy.No
	case n.Uncertain != nil, n.Unknown != nil && n.Text == "" && len(n.Children) == 0:
		return policy.Maybe
	case n.Is(doctree.Bool), n.Is(doctree.Number):
		return yesIf(n.Text != "false" && n.Text != "0")
	}
	return yesIf(n.Text != "" || len(n.Children) > 0)
}

// has reports whether a key or a scalar at or below value holds text.
func has(value *doctree.Node, text string) (found policy.Match) {
	value.Walk(func(n *doctree.Node) {
		// The unknown end of "--flag=..." or of a variable's value makes no other flag or variable.
		isOpen := n.Unknown != nil && !strings.Contains(n.Text, "=") && (n == value || n.Key == "")
		if strings.Contains(n.Text, text) || n != value && strings.Contains(n.Key, text) {
			found = policy.Yes
		} else if isOpen {
			found = max(found, policy.Maybe)
		}
	})
	return found
}
