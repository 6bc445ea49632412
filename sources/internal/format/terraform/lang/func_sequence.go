package lang

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

func sequenceFunctions() map[string]function {
	return map[string]function{
		"alltrue":   onElements(1, func(c call, items []Item) *Value { return anyOrAll(c, items, false) }),
		"anytrue":   onElements(1, func(c call, items []Item) *Value { return anyOrAll(c, items, true) }),
		"chunklist": onElements(2, chunkList),
		"compact":   onElements(1, compact),
		"contains":  onElements(2, contains),
		"distinct":  onElements(1, distinct),
		"index":     onElements(2, indexOf),
		"matchkeys": onElements(3, matchKeys),
		"one":       onElements(1, one),
		"reverse":   onElements(1, reverse),
		"slice":     onElements(3, slice),
		"sort":      onElements(1, sortStrings),
		"sum":       onElements(1, sum),
		"flatten":   onElements(1, flatten),
		"element":   {2, 2, element},
		"concat":    {1, many, concat},
		"length":    {1, 1, length},
		// Terraform 0.15 dropped list() and map(); code that still has them means this.
		"list": {0, many, func(c call) *Value { return c.convert(c.Sequence(Tuple, c.args...), collectionOf(List, Type{})) }},
	}
}

// elements returns the items of an argument that must be a sequence, or else the error.
func (c call) elements(v *Value) ([]Item, *Value) {
	if !v.maybeSequence() {
		return nil, c.refuse("a list", v)
	}
	if v.isUntyped() || v.Nullable {
		c.mayFailOn(v.Why)
	}
	if !c.Spend(len(v.items)) {
		return nil, pastLimit()
	}
	return v.Items(), nil
}

// onElements makes a function of n arguments whose first is a sequence.
func onElements(n int, run func(c call, items []Item) *Value) function {
	return function{n, n, func(c call) *Value {
		items, refusal := c.elements(c.args[0])
		if refusal != nil {
			return refusal
		}
		return run(c, items)
	}}
}

// sequenceKind is the kind of a result that holds some of v's elements.
func sequenceKind(v *Value) Kind { return max(Tuple, min(v.Shape, List)) }

func length(c call) *Value {
	switch v := c.args[0]; {
	case v.Kind == String:
		return library(stdlib.StrlenFunc, Number).run(c)
	case v.Kind == Unknown:
		c.Spend(len(v.items))
		n := unknownOf(Number, v.Why)
		if v.Nullable || v.Shape == Any {
			c.mayFailOn(v.Why)
		}
		if v.Text != "" || slices.ContainsFunc(v.items, Item.isCertain) {
			n.atLeast = 1
		}
		return n
	case v.IsIterable():
		return NewInt(len(v.items))
	default:
		return c.refuse("a string or a collection", v)
	}
}

func chunkList(c call, items []Item) *Value {
	size := c.need(c.args[1], Number)
	n, whole := size.Int()
	switch {
	case size.Kind == Unknown:
		return size
	case c.args[0].Kind == Unknown:
		return c.unknown(List)
	case !whole || n < 0:
		return c.failf("chunklist() needs a whole size that is not negative")
	}
	c.unifyItems(items)
	var chunks []*Value
	for chunk := range slices.Chunk(items, cmp.Or(n, len(items), 1)) {
		chunks = append(chunks, c.Collect(List, chunk))
	}
	return c.Sequence(List, chunks...)
}

func compact(c call, items []Item) *Value {
	var kept []Item
	for _, item := range items {
		item.Value = c.conditionally(item.Doubt, func() *Value { return c.convert(item.Value, Type{kind: String}) })
		if v := item.Value; v.Kind == Unknown && (v.Nullable || v.Text == "" && !v.isID()) {
			item.Doubt, item.Value = cmp.Or(item.Doubt, v.Why), v.notNull()
		} else if v.Text == "" && !v.isID() {
			continue
		}
		kept = append(kept, item)
	}
	return c.Collect(List, kept)
}

func distinct(c call, items []Item) *Value {
	c.unifyItems(items)
	if !c.afford(c.args[0].size) {
		return pastLimit()
	}
	items = distinctItems(items)
	// An unknown may repeat another element, which moves all that follow.
	for i := range items {
		if why := items[i].Value.Why; why != nil && len(items) > 1 {
			items[max(i, 1)].unknownIndex = why
		}
	}
	return c.Collect(List, items)
}

func reverse(c call, items []Item) *Value {
	slices.Reverse(items)
	return c.Collect(sequenceKind(c.args[0]), items)
}

func element(c call) *Value {
	list, position := c.args[0], c.need(c.args[1], Number)
	if !list.maybeSequence() || list.Shape == Set {
		return c.refuse("a list", list)
	}
	n, whole := position.Int()
	switch {
	case position.Kind == Unknown, list.isOpaque():
	case !whole || len(list.items) == 0:
		return c.failf("element() needs a whole number and a list that is not empty")
	case list.partial && (n < 0 || n >= len(list.items) || list.items[n].unknownIndex != nil):
		position = unknownOf(Number, list.Why)
	case !list.partial:
		position = NewInt((n%len(list.items) + len(list.items)) % len(list.items))
	}
	return c.index(list, position)
}

func slice(c call, items []Item) *Value {
	list, from, to := c.args[0], c.need(c.args[1], Number), c.need(c.args[2], Number)
	start, wholeStart := from.Int()
	end, wholeEnd := to.Int()
	const fewEnoughToList = 64
	switch {
	case list.Shape == Set:
		return c.refuse("a list", list)
	case from.Kind == Unknown || to.Kind == Unknown:
		c.mayFailOn(cmp.Or(from.Why, to.Why))
		return c.Collect(sequenceKind(list), inDoubt(items, cmp.Or(from.Why, to.Why)))
	case !wholeStart || !wholeEnd || start < 0 || start > end || list.Kind != Unknown && end > len(items):
		return c.failf("slice() is out of range")
	case list.Kind != Unknown:
		return c.Collect(list.Kind, items[start:end])
	case end-start > fewEnoughToList:
		return c.unknown(List)
	}
	// The length is known even if the elements are not, as with availability zones.
	var values []*Value
	for i := start; i < end; i++ {
		values = append(values, c.index(list, NewInt(i)))
	}
	return c.Sequence(cmp.Or(list.Shape, List), values...)
}

func sortStrings(c call, items []Item) *Value {
	for i, item := range items {
		items[i].Value = c.conditionally(item.Doubt, func() *Value { return c.need(item.Value, String) })
		items[i].unknownIndex = cmp.Or(item.Doubt, items[i].Value.Why)
	}
	c.afford(c.args[0].size)
	slices.SortStableFunc(items, func(a, b Item) int { return strings.Compare(a.Value.Text, b.Value.Text) })
	if i := slices.IndexFunc(items, func(item Item) bool { return item.unknownIndex != nil }); i >= 0 && len(items) > 1 {
		items[0].unknownIndex = items[i].unknownIndex
	}
	return c.Collect(List, items)
}

func sum(c call, items []Item) *Value {
	if c.args[0].Kind == Unknown {
		return c.unknown(Number)
	}
	if len(items) == 0 {
		return c.failf("sum() needs a list that is not empty")
	}
	total := c.need(items[0].Value, Number)
	for _, item := range items[1:] {
		total = c.operate(hclsyntax.OpAdd, total, c.need(item.Value, Number))
	}
	return total
}

func concat(c call) *Value {
	kind := List
	var all []Item
	for _, list := range c.args {
		items, refusal := c.elements(list)
		if list.Shape == Set {
			refusal = c.refuse("a list", list)
		}
		if refusal != nil {
			return refusal
		}
		all = append(all, items...)
		if list.Shape != List {
			kind = Tuple
		}
	}
	if kind == List {
		unified := slices.Clone(all)
		if _, result := c.attempt(func() *Value { c.unifyItems(unified); return nil }); result.mayFail == nil {
			return c.Collect(List, unified)
		}
	}
	return c.Collect(Tuple, all)
}

func flatten(c call, items []Item) *Value {
	var flat []Item
	var add func(items []Item, outer Item)
	add = func(items []Item, outer Item) {
		for _, item := range items {
			item.Doubt, item.unknownIndex = cmp.Or(outer.Doubt, item.Doubt), cmp.Or(outer.unknownIndex, item.unknownIndex)
			switch v := item.Value; {
			case !c.Spend(1):
				return
			case v.isOpaque() && v.maybeSequence() && !v.isID():
				flat = append(flat, v.Items()...)
			case v.IsSequence():
				add(v.Items(), item)
			default:
				flat = append(flat, item)
			}
		}
	}
	add(items, Item{})
	return c.Collect(Tuple, flat)
}
