package lang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/fargatelint/fargatelint/policy"
)

func (f *frame) eval(x hclsyntax.Expression) *Value {
	if f.depth >= referenceDepth.Max {
		return f.Exceed(referenceDepth, f.here())
	}
	if !f.Spend(1) {
		return pastLimit()
	}
	outer := f.current
	f.current = x
	f.depth++
	v := f.placed(f.dispatch(x), x.Range())
	f.depth--
	f.read = f.read.And(v.Secrecy.OfEnv())
	// Even comparing or hashing a text takes time, if it is long enough.
	f.steps += len(v.Text) / bytesPerScan
	f.current = outer
	return v
}

func (f *frame) dispatch(syntax hclsyntax.Expression) *Value {
	switch x := syntax.(type) {
	case *hclsyntax.LiteralValueExpr:
		return f.literal(x.Val, x.SrcRange)
	case *hclsyntax.ParenthesesExpr:
		return f.eval(x.Expression)
	case *hclsyntax.TemplateWrapExpr:
		return f.eval(x.Wrapped)
	case *hclsyntax.TemplateExpr:
		if text := StaticText(x); text != "" && x.SrcRange.Start.Line == x.SrcRange.End.Line {
			return f.literal(cty.StringVal(text), x.SrcRange)
		}
		return f.template(x)
	case *hclsyntax.TemplateJoinExpr:
		parts := f.eval(x.Tuple)
		return f.join(NewString(""), parts.Items()).With(parts.Secrecy.OfEnv())
	case *hclsyntax.ScopeTraversalExpr:
		return f.resolve(x.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return f.traverse(f.eval(x.Source), x.Traversal)
	case *hclsyntax.IndexExpr:
		return f.index(f.eval(x.Collection), f.eval(x.Key))
	case *hclsyntax.TupleConsExpr:
		items := make([]Item, len(x.Exprs))
		for i, element := range x.Exprs {
			items[i].Value = f.eval(element)
		}
		return f.Collect(Tuple, items)
	case *hclsyntax.ObjectConsExpr:
		return f.object(x)
	case *hclsyntax.ObjectConsKeyExpr:
		if word := hcl.ExprAsKeyword(x.Wrapped); word != "" && !x.ForceNonLiteral {
			return NewString(word)
		}
		return f.eval(x.Wrapped)
	case *hclsyntax.ConditionalExpr:
		return f.conditional(x)
	case *hclsyntax.UnaryOpExpr:
		return f.operate(x.Op, f.need(f.eval(x.Val), operandKind(x.Op)))
	case *hclsyntax.BinaryOpExpr:
		return f.binary(x)
	case *hclsyntax.ForExpr:
		return f.forExpression(x)
	case *hclsyntax.SplatExpr:
		return f.splat(x)
	case *hclsyntax.AnonSymbolExpr:
		return f.bound("", x)
	case *hclsyntax.FunctionCallExpr:
		return f.call(x)
	}
	return NewUnknown(policy.Malformed)
}

// literal places a new value itself, which saves a copy of the commonest kind.
func (f *frame) literal(from cty.Value, r hcl.Range) *Value {
	v := f.fromCty(from)
	v.At, v.level = SpanOf(f.source, r), int16(f.scope.Level)
	return v
}

func (f *frame) bound(name string, symbol *hclsyntax.AnonSymbolExpr) *Value {
	for _, b := range slices.Backward(f.bindings) {
		if b.name == name && b.symbol == symbol {
			return b.value
		}
	}
	return nil
}

func (f *frame) resolve(traversal hcl.Traversal) *Value {
	names := []string{traversal.RootName()}
	if v := f.bound(names[0], nil); v != nil {
		return f.traverse(v, traversal[1:])
	}
	for _, step := range traversal[1:min(3, len(traversal))] {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			names = append(names, attribute.Name)
		} else if index, ok := step.(hcl.TraverseIndex); ok && index.Key.Type() == cty.String {
			names = append(names, index.Key.AsString())
		} else {
			break
		}
	}
	var v *Value
	used := len(names)
	if f.scope.Resolve != nil {
		v, used = f.scope.Resolve(names)
	}
	if v == nil {
		reason := strings.Join(names[:max(1, used)], ".") + " is not declared"
		if f.scope.Resolve == nil {
			// In a var file, the name may be a password that lacks its quotes.
			reason = "it holds a name where only a literal value may be"
		}
		v = f.Invalid(f.subject, reason, f.here())
		f.mayFailOn(v.Why)
		return v
	}
	return f.traverse(v, traversal[used:])
}

func (f *frame) traverse(v *Value, traversal hcl.Traversal) *Value {
	f.Spend(len(traversal))
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v = f.index(v, NewString(step.Name))
		case hcl.TraverseIndex:
			v = f.index(v, f.fromCty(step.Key))
		}
	}
	return v
}

func (f *frame) object(x *hclsyntax.ObjectConsExpr) *Value {
	layers := make([][]Item, len(x.Items))
	items := make([]Item, len(x.Items))
	for i, item := range x.Items {
		items[i].Key = f.need(f.eval(item.KeyExpr), String)
		items[i].Value = f.named(f.eval(item.ValueExpr), item.KeyExpr.Range(), item.ValueExpr.Range())
		layers[i] = items[i : i+1]
	}
	return f.Collect(Object, f.overlay(layers...))
}

func (f *frame) conditional(x *hclsyntax.ConditionalExpr) *Value {
	condition := f.need(f.eval(x.Condition), Bool)
	// The branch that is not taken still has a say in the type.
	a, ifTrue := f.attempt(func() *Value { return f.eval(x.TrueResult) })
	b, ifFalse := f.attempt(func() *Value { return f.eval(x.FalseResult) })
	if x, y := a, b; f.unify([]**Value{&x, &y}) {
		a, b = x, y
	} else {
		f.mayFailOn(f.mixedTypes())
	}
	if condition.Kind == Unknown {
		if ifTrue.failed || ifFalse.failed {
			f.mayFailOn(condition.Why)
		}
		f.mayFailOn(cmp.Or(ifTrue.mayFail, ifFalse.mayFail))
		return f.placedAtCaller(f.either(a, b, condition.Why), a, b).With(condition.Secrecy)
	}
	if !condition.IsTrue() {
		a, ifTrue = b, ifFalse
	}
	f.failed = f.failed || ifTrue.failed
	f.mayFailOn(ifTrue.mayFail)
	return a.With(condition.Secrecy)
}

// placedAtCaller places a value that has no place at the first input that a caller wrote.
func (f *frame) placedAtCaller(v *Value, inputs ...*Value) *Value {
	if i := slices.IndexFunc(inputs, f.fromCaller); i >= 0 && v.At.Source == nil {
		v = v.Copy()
		v.At, v.level = inputs[i].At, inputs[i].level
	}
	return v
}

func (f *frame) binary(x *hclsyntax.BinaryOpExpr) *Value {
	if x.Op == hclsyntax.OpLogicalAnd || x.Op == hclsyntax.OpLogicalOr {
		return f.logical(x)
	}
	a, b := f.eval(x.LHS), f.eval(x.RHS)
	if x.Op != hclsyntax.OpEqual && x.Op != hclsyntax.OpNotEqual {
		return f.operate(x.Op, f.need(a, Number), f.need(b, Number))
	}
	answer := f.equal(a, b)
	if x.Op == hclsyntax.OpNotEqual {
		answer = policy.Yes - answer
	}
	return fromMatch(answer, cmp.Or(a.Why, b.Why, policy.Malformed)).With(a.held().And(b.held()))
}

// logical lets either operand settle the answer, whatever becomes of the other.
func (f *frame) logical(x *hclsyntax.BinaryOpExpr) *Value {
	var why *policy.Doubt
	var all outcome
	var secrecy Secrecy
	settles := x.Op == hclsyntax.OpLogicalOr
	for _, operand := range []hclsyntax.Expression{x.LHS, x.RHS} {
		v, result := f.attempt(func() *Value { return f.need(f.eval(operand), Bool) })
		secrecy = secrecy.And(v.Secrecy)
		if v.Kind == Bool && v.IsTrue() == settles && !result.failed {
			f.mayFailOn(result.mayFail)
			return NewBool(settles).With(secrecy)
		}
		if !result.failed && v.Kind == Unknown {
			f.mayFailOn(v.Why)
			why = cmp.Or(why, v.Why)
		}
		all.mayFail = cmp.Or(all.mayFail, result.mayFail)
		if result.failed {
			all.failed, all.mayFail = true, cmp.Or(v.Why, all.mayFail)
		}
	}
	f.failed = f.failed || all.failed && why == nil
	f.mayFailOn(all.mayFail)
	if all.failed {
		why = cmp.Or(why, all.mayFail)
	}
	if why != nil {
		return unknownOf(Bool, why).With(secrecy)
	}
	return NewBool(!settles).With(secrecy)
}

func operandKind(op *hclsyntax.Operation) Kind {
	if op.Type == cty.Bool {
		return Bool
	}
	return Number
}

func (f *frame) operate(op *hclsyntax.Operation, operands ...*Value) *Value {
	a, b := operands[0], operands[len(operands)-1]
	secrecy := a.Secrecy.And(b.Secrecy)
	if why := cmp.Or(a.Why, b.Why); why != nil {
		// A length is often compared with zero, which its certain items settle.
		if n, whole := b.Int(); whole && n < int(a.atLeast) && op.Type == cty.Bool {
			return NewBool(op == hclsyntax.OpGreaterThan || op == hclsyntax.OpGreaterThanOrEqual).With(secrecy)
		}
		if op == hclsyntax.OpDivide || op == hclsyntax.OpModulo {
			f.mayFailOn(why)
		}
		return unknownOf(operandKind(op), why).With(secrecy)
	}
	args := make([]cty.Value, len(operands))
	for i, operand := range operands {
		args[i] = toCty(operand)
	}
	const stepsForArithmetic = 4
	f.Spend(stepsForArithmetic)
	result, err := op.Impl.Call(args)
	if err != nil {
		return f.failf("the arithmetic has no result")
	}
	return f.fromCty(result).With(secrecy)
}
