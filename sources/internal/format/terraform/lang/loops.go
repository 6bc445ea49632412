package lang

import (
	"cmp"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/policy"
)

// noItem is why the names of a for expression are unknown while there is no item. It never causes an error.
var noItem = &policy.Doubt{
	Kind: policy.NotEvaluated, Ref: "an empty collection",
	Cause: "the collection is empty",
}

// forExpression goes once through an unknown collection, with an unknown item,
// so that what does not depend on the item stays known.
func (f *frame) forExpression(x *hclsyntax.ForExpr) *Value {
	collection := f.eval(x.CollExpr)
	if !collection.IsIterable() {
		return f.failf("for needs a collection, not %s", collection.kind())
	}
	if collection.Nullable {
		f.mayFailOn(collection.Why)
	}
	outer, secrecy := len(f.bindings), collection.Secrecy
	if x.CondExpr != nil && collection.Kind != Unknown && len(collection.items) == 0 {
		// HCL tries the condition on unknowns first, so it can fail with no items at all.
		anything := NewUnknown(noItem)
		f.bindings = append(f.bindings, binding{name: x.ValVar, value: anything}, binding{name: x.KeyVar, value: anything})
		_, result := f.attempt(func() *Value { return f.eval(x.CondExpr) })
		f.failed = f.failed || result.failed
		f.mayFailOn(result.mayFail)
	}
	var items []Item
	for i, item := range collection.Items() {
		f.bindings = append(f.bindings[:outer], binding{name: x.ValVar, value: item.Value})
		if x.KeyVar != "" {
			f.bindings = append(f.bindings, binding{name: x.KeyVar, value: collection.KeyOf(i, item)})
		}
		if x.CondExpr != nil {
			keep := f.conditionally(item.Doubt, func() *Value { return f.need(f.eval(x.CondExpr), Bool) })
			secrecy = secrecy.And(keep.Secrecy)
			if keep.Kind == Bool && !keep.IsTrue() {
				continue
			}
			item.Doubt = cmp.Or(item.Doubt, keep.Why)
		}
		if x.KeyExpr != nil {
			item.Key = f.conditionally(item.Doubt, func() *Value { return f.need(f.eval(x.KeyExpr), String) })
			secrecy = secrecy.And(item.Key.Secrecy)
		}
		item.Value = f.conditionally(item.Doubt, func() *Value { return f.eval(x.ValExpr) })
		items = append(items, item)
		if f.stopped {
			break
		}
	}
	f.bindings = f.bindings[:outer]
	var result *Value
	switch {
	case x.KeyExpr == nil:
		result = f.Collect(Tuple, items)
	case x.Group:
		result = f.grouped(Object, Tuple, items)
	default:
		result = f.uniqueKeys(items)
	}
	return f.placedAtCaller(result.With(secrecy), collection)
}

// uniqueKeys returns an object, in which it is an error for a key to come twice.
func (f *frame) uniqueKeys(items []Item) *Value {
	seen := make(map[string]int, len(items))
	kept := items[:0]
	for _, item := range items {
		i, repeated := seen[item.Key.Text]
		switch {
		case item.Key.Kind == Unknown:
			f.mayFailOn(item.Key.Why)
			kept = append(kept, item)
		case !repeated:
			seen[item.Key.Text] = len(kept)
			kept = append(kept, item)
		case item.Doubt == nil && kept[i].Doubt == nil && item.unknownIndex == nil:
			return f.failf("for gives two items %s", quoted(item.Key))
		default:
			doubt := cmp.Or(item.Doubt, kept[i].Doubt, item.unknownIndex)
			f.mayFailOn(doubt)
			kept[i].Value = f.either(kept[i].Value, item.Value, doubt)
			if item.Doubt == nil {
				kept[i].Doubt = nil
			}
		}
	}
	return f.Collect(Object, kept)
}

// grouped gathers the values that share a key.
func (f *frame) grouped(outer, inner Kind, items []Item) *Value {
	var groups []Item
	members := map[string][]Item{}
	for _, item := range items {
		if item.Key.Kind == Unknown {
			return unknownOf(outer, item.Key.Why)
		}
		if members[item.Key.Text] == nil {
			groups = append(groups, item)
		}
		members[item.Key.Text] = append(members[item.Key.Text], item)
	}
	for i, group := range groups {
		if slices.ContainsFunc(members[group.Key.Text], Item.isCertain) {
			groups[i].Doubt = nil
		}
		groups[i].Value = f.Collect(inner, members[group.Key.Text])
	}
	return f.Collect(outer, groups)
}

func (f *frame) splat(x *hclsyntax.SplatExpr) *Value {
	source := f.eval(x.Source)
	each := func(doubt *policy.Doubt, item *Value) *Value {
		f.bindings = append(f.bindings, binding{symbol: x.Item, value: item})
		defer func() { f.bindings = f.bindings[:len(f.bindings)-1] }()
		return f.conditionally(doubt, func() *Value { return f.eval(x.Each) })
	}
	kind, items := Tuple, []Item{{Value: source}}
	switch {
	case source.Kind == Null && source.Shape.isSequence():
		return f.failf("a splat needs a list, not null")
	case source.Kind == Null:
		items = nil
	case source.isOpaque() && source.maybeSequence():
		f.mayFailOn(source.Why)
		return unknownOf(List, cmp.Or(each(source.Why, f.below(source, "[*]")).Why, source.Why)).within(source)
	case source.IsSequence():
		kind, items = min(source.Shape, List), source.Items()
	case source.Nullable:
		items[0] = Item{Value: source.notNull(), Doubt: source.Why}
	}
	for i, item := range items {
		items[i].Value = each(item.Doubt, item.Value)
	}
	return f.Collect(kind, items).With(source.Secrecy)
}
