package operators

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// eval returns the value of an expression of the table. nil is null.
func (s scope) eval(expression hclsyntax.Expression) *doctree.Node {
	s.work++
	if s.isPastLimit() {
		return nil
	}
	switch x := expression.(type) {
	case *hclsyntax.LiteralValueExpr:
		return literal(x.Val)
	case *hclsyntax.ParenthesesExpr:
		return s.eval(x.Expression)
	case *hclsyntax.TemplateExpr:
		return join(s.evalAll(x.Parts))
	case *hclsyntax.ScopeTraversalExpr:
		return s.traverse(s.variable(x.Traversal.RootName()), x.Traversal[1:])
	case *hclsyntax.RelativeTraversalExpr:
		return s.traverse(s.eval(x.Source), x.Traversal)
	case *hclsyntax.IndexExpr:
		return s.member(s.eval(x.Collection), s.eval(x.Key).Scalar())
	case *hclsyntax.TupleConsExpr:
		return newList(s.evalAll(x.Exprs)...)
	case *hclsyntax.ObjectConsExpr:
		return s.object(x)
	case *hclsyntax.ForExpr:
		return s.repeat(x)
	case *hclsyntax.ConditionalExpr:
		return s.choose(x)
	case *hclsyntax.UnaryOpExpr:
		return truthOf(s.eval(x.Val)).not().node()
	case *hclsyntax.BinaryOpExpr:
		return s.operate(x)
	case *hclsyntax.FunctionCallExpr:
		return s.call(x)
	}
	panic(fmt.Sprintf("%s: the table cannot hold a %T", expression.Range(), expression))
}

func (s scope) evalAll(expressions []hclsyntax.Expression) []*doctree.Node {
	values := make([]*doctree.Node, len(expressions))
	for i, expression := range expressions {
		values[i] = s.eval(expression)
	}
	return values
}

func (s scope) traverse(n *doctree.Node, traversal hcl.Traversal) *doctree.Node {
	for _, traverser := range traversal {
		n = s.member(n, keyOf(traverser))
	}
	return n
}

// member returns a member of a map or an item of a list. It may be missing if its parent may be.
func (s scope) member(parent *doctree.Node, key string) *doctree.Node {
	if _, err := strconv.Atoi(key); err == nil {
		parent = s.expect(parent, doctree.List)
	} else {
		parent = s.expect(parent, doctree.Map)
	}
	s.work += len(parent.Items()) / 16
	child := parent.Get(key)
	if child.Is(doctree.Null) {
		return nil
	}
	return uncertain(child, parent.Uncertain)
}

func (s scope) object(x *hclsyntax.ObjectConsExpr) *doctree.Node {
	made := &doctree.Node{Kind: doctree.Map}
	for _, item := range x.Items {
		keyExpression := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr)
		key := newText(policy.Known(hcl.ExprAsKeyword(keyExpression.Wrapped)))
		if keyExpression.ForceNonLiteral || key.Text == "" {
			key = s.eval(keyExpression.Wrapped)
		}
		addMember(made, key, s.eval(item.ValueExpr))
	}
	return made
}

func addMember(made, key, value *doctree.Node) {
	switch {
	case key == nil || value.Is(doctree.Null):
	case key.Unknown != nil:
		made.Unknown = key.Unknown
	default:
		made.Sensitive = made.Sensitive || key.Sensitive
		made.Children = append(made.Children, value.Keyed(key.Text))
	}
}

// repeat evaluates a for expression. An element whose condition is not known may not be there.
func (s scope) repeat(x *hclsyntax.ForExpr) *doctree.Node {
	collection := s.eval(x.CollExpr)
	if x.KeyVar == "" || !collection.Is(doctree.Map) {
		collection = s.expect(collection, doctree.List)
	}
	made := newList()
	if x.KeyExpr != nil {
		made.Kind = doctree.Map
	}
	if collection == nil {
		return made
	}
	made.Unknown, made.Span = collection.Unknown, collection.Span
	for i, element := range collection.Children {
		if s.isPastLimit() {
			break
		}
		key := newNumber(float64(i))
		if collection.Is(doctree.Map) {
			key = newText(policy.Value{Text: element.Key, Sensitive: collection.Sensitive})
		}
		inner := s
		inner.loop = &loopVariable{x.ValVar, element, &loopVariable{x.KeyVar, key, s.loop}}
		isKept := truth{answer: policy.Yes}
		if x.CondExpr != nil {
			isKept = truthOf(inner.eval(x.CondExpr))
		}
		if isKept.answer == policy.No {
			continue
		}
		value := uncertain(inner.eval(x.ValExpr), cmp.Or(isKept.why, element.Uncertain, collection.Uncertain))
		if x.KeyExpr != nil {
			addMember(made, inner.eval(x.KeyExpr), value)
		} else if value != nil {
			made.Children = append(made.Children, value)
		}
	}
	return made
}

func (s scope) choose(x *hclsyntax.ConditionalExpr) *doctree.Node {
	condition := truthOf(s.eval(x.Condition))
	switch condition.answer {
	case policy.Yes:
		return s.eval(x.TrueResult)
	case policy.No:
		return s.eval(x.FalseResult)
	}
	return uncertain(condition.node(), condition.why)
}

func (s scope) operate(x *hclsyntax.BinaryOpExpr) *doctree.Node {
	left := s.eval(x.LHS)
	switch x.Op {
	case hclsyntax.OpLogicalAnd:
		if truthOf(left).answer == policy.No {
			return truth{}.node()
		}
		return truthOf(left).and(truthOf(s.eval(x.RHS))).node()
	case hclsyntax.OpLogicalOr:
		return truthOf(left).or(truthOf(s.eval(x.RHS))).node()
	case hclsyntax.OpEqual:
		return equal(left, s.eval(x.RHS)).node()
	case hclsyntax.OpNotEqual:
		return equal(left, s.eval(x.RHS)).not().node()
	}
	return s.calculate(arithmetic[x.Op], left, s.eval(x.RHS))
}

var arithmetic = map[*hclsyntax.Operation]func(a, b float64) float64{
	hclsyntax.OpAdd:      func(a, b float64) float64 { return a + b },
	hclsyntax.OpSubtract: func(a, b float64) float64 { return a - b },
	hclsyntax.OpMultiply: func(a, b float64) float64 { return a * b },
	hclsyntax.OpDivide:   func(a, b float64) float64 { return a / b },
}
