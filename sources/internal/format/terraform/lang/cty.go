package lang

import (
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"github.com/fargatelint/fargatelint/policy"
)

// toCty converts a wholly known value, for a library function.
func toCty(v *Value) cty.Value {
	switch v.Kind {
	case Null:
		// The encoders take a null of no type for an unknown.
		return cty.NullVal(cty.String)
	case Bool:
		return cty.BoolVal(v.IsTrue())
	case Number:
		return cty.NumberVal(v.number)
	case String:
		return cty.StringVal(v.Text)
	case Object, Map:
		attributes := make(map[string]cty.Value, len(v.items))
		for _, item := range v.items {
			attributes[item.Key.Text] = toCty(item.Value)
		}
		return cty.ObjectVal(attributes)
	}
	elements := make([]cty.Value, len(v.items))
	for i, item := range v.items {
		elements[i] = toCty(item.Value)
	}
	return cty.TupleVal(elements)
}

func (f *frame) fromCty(from cty.Value) *Value {
	t := from.Type()
	switch {
	case !f.Spend(1), !from.IsKnown():
		return NewUnknown(policy.Malformed)
	case from.IsNull():
		return NewNull()
	case t == cty.String:
		return NewString(from.AsString())
	case t == cty.Bool:
		return NewBool(from == cty.True)
	case t == cty.Number:
		return f.fromNumber(from)
	}
	kind := Tuple
	switch {
	case t.IsListType():
		kind = List
	case t.IsObjectType():
		kind = Object
	case t.IsMapType():
		kind = Map
	}
	var items []Item
	for key, element := range from.Elements() {
		item := Item{Value: f.fromCty(element)}
		if kind.isMapping() {
			item.Key = NewString(key.AsString())
		}
		items = append(items, item)
	}
	return f.Collect(kind, items)
}

func (f *frame) fromNumber(from cty.Value) *Value {
	number := from.AsBigFloat()
	if exponent := number.MantExp(nil); number.IsInf() || exponent > maxExponent || exponent < -maxExponent {
		return f.giveUp(policy.NotEvaluated, f.subject, f.subject+" holds a number that is out of range", "use a smaller number")
	}
	v := &Value{Kind: Number, Shape: Number, number: number}
	if whole, accuracy := number.Int64(); accuracy == 0 && number.IsInt() && (whole != 0 || !number.Signbit()) {
		v.Text = strconv.FormatInt(whole, 10)
		return v
	}
	const stepsToFormat = 100
	f.Spend(stepsToFormat)
	v.Text = number.Text('f', -1)
	return v
}
