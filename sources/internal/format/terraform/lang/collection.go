package lang

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// Collect returns a collection of the items, which it takes over. The keys of
// an object or map must differ.
func (e *Evaluator) Collect(kind Kind, items []Item) *Value {
	v := &Value{Kind: kind, Shape: kind}
	for _, item := range items {
		v.size += item.Value.weight()
		v.depth = max(v.depth, item.Value.depth+1)
		if item.Key != nil {
			v.size += len(item.Key.Text)
		}
	}
	switch {
	case v.size > valueSize.Max:
		return e.Exceed(valueSize, e.at)
	case int(v.depth) > limits.Nesting.Max:
		return e.Exceed(limits.Nesting, e.at)
	case !e.Spend(len(items)), kind == Set && !e.afford(v.size):
		return pastLimit()
	case kind == Set:
		items = setOrder(items)
	case kind.isMapping():
		slices.SortStableFunc(items, compareKeys)
	}
	var open *policy.Doubt
	for i := range items {
		item := &items[i]
		v.Why = cmp.Or(v.Why, item.Value.Why)
		v.ofItems = v.ofItems.And(item.Value.held())
		switch {
		case kind.isMapping():
			open, item.unknownIndex = cmp.Or(open, item.Doubt, item.Key.Why), nil
			v.Secrecy = v.Secrecy.And(item.Key.Secrecy)
		case kind == Set:
			open, item.Key = cmp.Or(open, item.Doubt, item.Value.Why), nil
			// The order and the number of a set's items tell how they compare.
			v.Secrecy = v.Secrecy.And(item.Value.held().OfEnv())
		default:
			open = cmp.Or(open, item.Doubt, item.unknownIndex)
			item.Key, item.unknownIndex = nil, open
		}
	}
	if open != nil {
		v.Kind, v.partial, v.Why = Unknown, true, open
		for i := range items {
			if kind != Tuple && kind != List {
				items[i].unknownIndex = open
			}
		}
	}
	v.items = items
	return v
}

// Sequence returns a tuple, list or set of the values.
func (e *Evaluator) Sequence(kind Kind, values ...*Value) *Value {
	return e.Collect(kind, itemsOf(values))
}

func itemsOf(values []*Value) []Item {
	items := make([]Item, len(values))
	for i, value := range values {
		items[i].Value = value
	}
	return items
}

// Member returns an item for an object.
func Member(name string, value *Value) Item { return Item{Key: NewString(name), Value: value} }

// rebuild returns v with other items.
func (e *Evaluator) rebuild(v *Value, kind Kind, items []Item) *Value {
	rebuilt := e.Collect(kind, items).within(v)
	if v.Nullable && rebuilt.Kind != Unknown {
		rebuilt.Kind, rebuilt.partial, rebuilt.Why = Unknown, true, v.Why
	}
	rebuilt.Nullable = rebuilt.Nullable || v.Nullable
	return rebuilt
}

// compareKeys puts the known keys first, in order.
func compareKeys(a, b Item) int {
	if a.Key.Kind != String || b.Key.Kind != String {
		return cmp.Compare(b.Key.Kind, a.Key.Kind)
	}
	return strings.Compare(a.Key.Text, b.Key.Text)
}

// Items returns the elements of a collection, in a new slice. Those of an
// unknown are one unknown item that is in doubt.
func (v *Value) Items() []Item {
	if v.isOpaque() {
		return []Item{{Key: unknownOf(Any, v.Why).within(v), Value: NewUnknown(v.Why).within(v), Doubt: v.Why, unknownIndex: v.Why}}
	}
	items := slices.Clone(v.items)
	for i := range items {
		items[i].Value = items[i].Value.within(v)
		if items[i].Key != nil {
			items[i].Key = items[i].Key.within(v)
		}
	}
	return items
}

// KeyOf returns the key under which a for expression sees v's item at index.
func (v *Value) KeyOf(index int, item Item) *Value {
	switch {
	case item.Key != nil:
		return item.Key
	case v.Shape == Set:
		return item.Value
	case item.unknownIndex != nil:
		return unknownOf(Number, item.unknownIndex)
	}
	return NewInt(index)
}

// MayEqual reports whether two values may be the same string.
func MayEqual(a, b *Value) bool { return mayEqual(a, b) }

// mayEqual reports whether two strings, either of which may be only a prefix, can be one.
func mayEqual(a, b *Value) bool {
	return a.Text == b.Text ||
		a.Kind == Unknown && strings.HasPrefix(b.Text, a.Text) ||
		b.Kind == Unknown && strings.HasPrefix(a.Text, b.Text)
}

// overlay returns the items of all the layers, less those that a later layer
// replaces. What an unknown key may replace is left in doubt.
func (e *Evaluator) overlay(layers ...[]Item) []Item {
	var items []Item
	var unnamed []int
	named := map[string]int{}
	for _, layer := range layers {
		earlier, earlierUnnamed := len(items), unnamed
		for _, item := range layer {
			if item.Key.Kind == Unknown {
				if !e.Spend(earlier) {
					return nil
				}
				for i := range earlier {
					if mayEqual(items[i].Key, item.Key) {
						items[i].Doubt = cmp.Or(items[i].Doubt, item.Key.Why)
					}
				}
				items, unnamed = append(items, item), append(unnamed, len(items))
				continue
			}
			if !e.Spend(1 + len(earlierUnnamed)) {
				return nil
			}
			for _, i := range earlierUnnamed {
				if mayEqual(items[i].Key, item.Key) {
					items[i].Doubt = cmp.Or(items[i].Doubt, items[i].Key.Why)
				}
			}
			switch i, seen := named[item.Key.Text]; {
			case !seen:
				named[item.Key.Text] = len(items)
				items = append(items, item)
			case item.Doubt == nil:
				items[i] = item
			default:
				items[i].Value = e.either(items[i].Value, item.Value, item.Doubt)
			}
		}
	}
	return items
}

// distinctItems drops each known value that an earlier one equals.
func distinctItems(items []Item) []Item {
	seen := make(map[string]int, len(items))
	kept := items[:0]
	for _, item := range items {
		if item.Value.Why == nil {
			key := fingerprint(item.Value)
			if i, repeated := seen[key]; repeated {
				if item.Doubt == nil {
					kept[i].Doubt, kept[i].unknownIndex = nil, cmp.Or(kept[i].unknownIndex, kept[i].Doubt)
				}
				kept[i].Value = kept[i].Value.With(item.Value.held())
				continue
			}
			seen[key] = len(kept)
		}
		kept = append(kept, item)
	}
	return kept
}

// setOrder returns the distinct items in the order in which Terraform visits a set.
func setOrder(items []Item) []Item {
	items = distinctItems(items)
	prints := map[*Value]string{}
	for _, item := range items {
		if item.Value.Why == nil && !item.Value.Kind.isScalar() {
			prints[item.Value] = fingerprint(item.Value)
		}
	}
	rank := func(v *Value) Kind {
		if v.Why != nil {
			return Any
		}
		return v.Kind
	}
	slices.SortStableFunc(items, func(x, y Item) int {
		switch a, b := x.Value, y.Value; {
		case rank(a) != rank(b) || a.Why != nil:
			return cmp.Compare(rank(b), rank(a))
		case a.Kind == Number:
			return a.number.Cmp(b.number)
		case a.Kind.isScalar():
			return strings.Compare(a.Text, b.Text)
		default:
			return strings.Compare(prints[a], prints[b])
		}
	})
	return items
}

// fingerprint is the same for equal known values. It sorts collections as go-cty does.
func fingerprint(v *Value) string { return string(appendFingerprint(nil, v)) }

func appendFingerprint(out []byte, v *Value) []byte {
	switch v.Kind {
	case Null:
		return append(out, '~')
	case String:
		return strconv.AppendQuote(out, v.Text)
	case Bool, Number:
		return append(out, v.Text...)
	}
	brackets := [...]string{Tuple: "<>", List: "[]", Set: "(]", Object: "|>", Map: "{}"}[v.Kind]
	out = append(out, brackets[0])
	for _, item := range v.items {
		if item.Key != nil {
			out = append(strconv.AppendQuote(out, item.Key.Text), ':')
		}
		out = append(appendFingerprint(out, item.Value), ';')
	}
	return append(out, brackets[1])
}
