package lang

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// A Type is a variable's type constraint. The zero Type takes any value.
// Unlike typeexpr's, its defaults are expressions, which have a place.
type Type struct {
	kind Kind
	// elements has one type for a list, set or map, and one for each element of a tuple.
	elements []Type
	fields   []field
	hasAny   bool // among its elements or fields
}

type field struct {
	name     string
	typ      Type
	optional bool
	fallback *Expr
}

// IsScalar reports whether t is string, number or bool.
func (t Type) IsScalar() bool { return t.kind.isScalar() }

// HideDefaults keeps the defaults of optional attributes out of every snippet.
func (t Type) HideDefaults() {
	for _, element := range t.elements {
		element.HideDefaults()
	}
	for _, field := range t.fields {
		if field.typ.HideDefaults(); field.fallback != nil {
			field.fallback.Hide()
		}
	}
}

// SetOfStrings is the type set(string).
func SetOfStrings() Type { return collectionOf(Set, Type{kind: String}) }

func collectionOf(kind Kind, element Type) Type {
	return Type{kind: kind, elements: []Type{element}, hasAny: element.isOpen()}
}

func (t Type) isOpen() bool { return t.kind == Any || t.hasAny }

func kindNamed(name string) Kind {
	return Kind(max(0, slices.Index([]string{
		Bool: "bool", Number: "number", String: "string", Tuple: "tuple", List: "list", Set: "set", Object: "object", Map: "map",
	}, name)))
}

// ParseType reads a type constraint. What it does not understand constrains nothing.
func ParseType(x Expr) Type {
	part := func(syntax hclsyntax.Expression) Type { return ParseType(Expr{Syntax: syntax, Source: x.Source}) }
	call, isCall := x.Syntax.(*hclsyntax.FunctionCallExpr)
	if !isCall {
		switch kind := kindNamed(StaticText(x.Syntax)); {
		case kind.isScalar():
			return Type{kind: kind}
		case kind == List || kind == Map:
			return collectionOf(kind, Type{})
		}
		return Type{}
	}
	t := Type{kind: kindNamed(call.Name)}
	if len(call.Args) != 1 {
		return Type{}
	}
	tuple, isTuple := call.Args[0].(*hclsyntax.TupleConsExpr)
	object, isObject := call.Args[0].(*hclsyntax.ObjectConsExpr)
	switch {
	case t.kind == List || t.kind == Set || t.kind == Map:
		return collectionOf(t.kind, part(call.Args[0]))
	case t.kind == Tuple && isTuple:
		for i, element := range tuple.Exprs {
			t.elements = append(t.elements, part(element))
			t.hasAny = t.hasAny || t.elements[i].isOpen()
		}
	case t.kind == Object && isObject:
		for _, item := range object.Items {
			member, syntax := field{name: StaticText(item.KeyExpr)}, item.ValueExpr
			if optional, ok := syntax.(*hclsyntax.FunctionCallExpr); ok && optional.Name == "optional" && len(optional.Args) > 0 {
				member.optional, syntax = true, optional.Args[0]
				if len(optional.Args) > 1 {
					member.fallback = &Expr{Syntax: optional.Args[1], Source: x.Source}
				}
			}
			member.typ = part(syntax)
			t.fields, t.hasAny = append(t.fields, member), t.hasAny || member.typ.isOpen()
		}
	default:
		return Type{}
	}
	return t
}

// StaticText returns a bare word or a literal as text, or else "".
func StaticText(syntax hclsyntax.Expression) string {
	switch x := syntax.(type) {
	case *hclsyntax.ObjectConsKeyExpr:
		return StaticText(x.Wrapped)
	case *hclsyntax.TemplateExpr:
		if len(x.Parts) == 1 {
			if literal, ok := x.Parts[0].(*hclsyntax.LiteralValueExpr); ok {
				return StaticText(literal)
			}
		}
		return ""
	case *hclsyntax.LiteralValueExpr:
		if x.Val.Type() == cty.String {
			return x.Val.AsString()
		}
	}
	return hcl.ExprAsKeyword(syntax)
}

// Convert returns v as a value of type t, with the defaults of its optional
// attributes. Only the parts that do not fit become unknown.
func (e *Evaluator) Convert(v *Value, t Type, scope Scope, subject string) *Value {
	if v.At.Source != nil {
		scope.At = v.At
	}
	return e.frame(nil, scope, subject).convert(v, t)
}

// Scalar is Convert for a string, number or boolean that must not be null.
func (e *Evaluator) Scalar(v *Value, kind Kind, subject string) *Value {
	return e.frame(nil, Scope{At: v.At}, subject).need(v, kind)
}

// need returns v as a scalar of the given kind, which is not null.
func (f *frame) need(v *Value, kind Kind) *Value {
	if v.Kind == Null {
		return f.failf("it needs %s, not null", kind).With(v.Secrecy)
	}
	v = f.convert(v, Type{kind: kind})
	if v.Nullable {
		f.mayFailOn(v.Why)
	}
	return v.notNull()
}

func (f *frame) convert(v *Value, t Type) *Value {
	switch {
	case t.kind == Any, t.kind.isScalar() && v.Shape == t.kind:
		return v
	case !f.Spend(1):
		return pastLimit()
	case v.Kind == Null:
		v = v.Copy()
		v.Shape = t.kind
		return v
	case v.Shape != Any && (v.Shape.isScalar() != t.kind.isScalar() || v.Shape.isMapping() != t.kind.isMapping()):
		return f.failf("it needs %s, not %s", t.kind, v.kind()).within(v)
	case v.isOpaque():
		f.mayFailOn(v.Why)
		v = v.Copy()
		if v.Shape == String {
			v.composition = nil
		}
		v.Shape, v.Text, v.atLeast = t.kind, "", 0
		return v
	case t.kind.isScalar():
		return f.convertScalar(v, t.kind).within(v)
	case t.kind == Object:
		return f.convertObject(v, t)
	case t.kind == Tuple && v.partial:
		f.mayFailOn(v.Why)
		return &Value{Kind: Unknown, Shape: Tuple, Why: v.Why, Nullable: v.Nullable, Secrecy: v.Secrecy, At: v.At}
	case t.kind == Tuple && len(v.items) != len(t.elements):
		return f.failf("it needs a tuple of %d elements", len(t.elements)).within(v)
	}
	items := v.Items()
	for i, item := range items {
		element := t.elements[min(i, len(t.elements)-1)]
		items[i].Value = f.conditionally(item.Doubt, func() *Value { return f.convert(item.Value, element) })
	}
	if t.kind != Tuple && t.hasAny {
		f.unifyItems(items)
	}
	return f.rebuild(v, t.kind, items)
}

func (f *frame) convertScalar(v *Value, kind Kind) *Value {
	switch {
	case kind == String:
		return NewString(v.Text)
	case kind == Bool && v.Kind == String && slices.Contains([]string{"true", "1", "false", "0"}, v.Text):
		return NewBool(v.Text == "true" || v.Text == "1")
	case kind == Number && v.Kind == String && len(v.Text) < maxExponent:
		if number, err := cty.ParseNumberVal(v.Text); err == nil {
			return f.fromCty(number)
		}
	}
	return f.failf("it needs %s, not %s", kind, v.kind())
}

func (f *frame) convertObject(v *Value, t Type) *Value {
	items := make([]Item, 0, len(t.fields))
	for _, field := range t.fields {
		key := NewString(field.name)
		member, doubt := f.find(v, key)
		switch {
		case member == nil && !field.optional:
			member = f.failf("it needs the attribute %q", field.name)
		case member == nil:
			member = NewNull()
		case doubt != nil && field.optional:
			member = f.either(member, NewNull(), doubt)
		default:
			f.mayFailOn(doubt)
		}
		if field.fallback != nil && (member.Kind == Null || member.Nullable) {
			member = f.OrElse(member, f.Eval(*field.fallback, Scope{Level: f.scope.Level}, f.subject))
		}
		items = append(items, Item{Key: key, Value: f.convert(member, field.typ)})
	}
	converted := f.Collect(Object, items).within(v)
	if v.Nullable {
		return orNull(converted, v.Why)
	}
	return converted
}

// OrElse returns v, or fallback in case v is null.
func (e *Evaluator) OrElse(v, fallback *Value) *Value {
	switch {
	case v.Kind == Null:
		return fallback.With(v.Secrecy)
	case !v.Nullable:
		return v
	}
	return e.either(v.notNull(), fallback, v.Why).within(v)
}
