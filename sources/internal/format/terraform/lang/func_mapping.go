package lang

import (
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

func mappingFunctions() map[string]function {
	return map[string]function{
		"keys":      {1, 1, func(c call) *Value { return listMembers(c, func(item Item) *Value { return c.need(item.Key, String) }) }},
		"values":    {1, 1, func(c call) *Value { return listMembers(c, func(item Item) *Value { return item.Value }) }},
		"lookup":    {2, 3, lookup},
		"merge":     {0, many, merge},
		"transpose": {1, 1, transpose},
		"zipmap":    onElements(2, zipMap),
		"map":       {0, many, legacyMap},
	}
}

func listMembers(c call, part func(Item) *Value) *Value {
	v := c.args[0]
	switch {
	case !v.maybeMapping():
		return c.refuse("a map", v)
	case v.isOpaque():
		return c.unknown(List)
	case v.Nullable:
		c.mayFailOn(v.Why)
	}
	items := v.Items()
	for i, item := range items {
		items[i].Value = part(item)
	}
	if v.Shape == Map {
		return c.Collect(List, items)
	}
	return c.Collect(Tuple, items)
}

func lookup(c call) *Value {
	v, key := c.args[0], c.need(c.args[1], String)
	if !v.maybeMapping() {
		return c.refuse("a map", v)
	}
	if len(c.args) == 2 {
		return c.index(v, key)
	}
	if v.Nullable {
		c.mayFailOn(v.Why)
	}
	fallback := c.args[2]
	found, doubt := c.find(v, key)
	if found != nil && doubt == nil {
		return found
	}
	// The default takes the type of a map's elements.
	if v.Kind == Map && len(v.items) > 0 && v.items[0].Value.Shape.isScalar() {
		fallback = c.convert(fallback, Type{kind: v.items[0].Value.Shape})
	}
	return c.either(found, fallback, doubt)
}

func merge(c call) *Value {
	kind := Map
	var layers [][]Item
	for _, v := range c.args {
		if v.Shape != Map {
			kind = Object
		}
		switch {
		case v.Kind == Null:
			continue
		case !v.maybeMapping():
			return c.refuse("maps", v)
		case v.isUntyped():
			c.mayFailOn(v.Why)
		}
		if !c.Spend(len(v.items)) {
			return pastLimit()
		}
		layers = append(layers, v.Items())
	}
	items := c.overlay(layers...)
	// Only maps of one type give a map.
	differs := func(item Item) bool { return item.Value.Shape != items[0].Value.Shape }
	if len(c.args) == 0 || slices.ContainsFunc(items, differs) {
		kind = Object
	}
	return c.Collect(kind, items)
}

func transpose(c call) *Value {
	v := c.convert(c.args[0], collectionOf(Map, collectionOf(List, Type{kind: String})))
	switch v.Kind {
	case Null:
		return c.refuse("a map", v)
	case Unknown:
		c.mayFailOn(v.Why)
		return unknownOf(Map, v.Why)
	}
	var pairs []Item
	for _, member := range v.Items() {
		items, refusal := c.elements(member.Value)
		if refusal != nil {
			return refusal
		}
		for _, item := range items {
			pairs = append(pairs, Item{Key: c.need(item.Value, String), Value: member.Key, Doubt: item.Doubt})
		}
	}
	return c.grouped(Map, List, pairs)
}

func zipMap(c call, keys []Item) *Value {
	values, refusal := c.elements(c.args[1])
	kind := Object
	if c.args[1].Shape == List {
		kind = Map
	}
	switch {
	case refusal != nil:
		return refusal
	case c.args[1].Shape == Set:
		return c.refuse("a list", c.args[1])
	case c.args[0].Kind == Unknown:
		return c.unknown(kind)
	case c.args[1].Kind != Unknown && len(keys) != len(values):
		return c.failf("zipmap() needs as many keys as values")
	}
	layers := make([][]Item, len(keys))
	for i, key := range keys {
		layers[i] = []Item{{Key: c.need(key.Value, String), Value: c.index(c.args[1], NewInt(i))}}
	}
	return c.Collect(kind, c.overlay(layers...))
}

func legacyMap(c call) *Value {
	if len(c.args)%2 != 0 {
		return c.failf("map() needs a value for each key")
	}
	var layers [][]Item
	for pair := range slices.Chunk(c.args, 2) {
		layers = append(layers, []Item{{Key: c.need(pair[0], String), Value: pair[1]}})
	}
	items := c.overlay(layers...)
	c.unifyItems(items)
	return c.Collect(Map, items)
}

func setFunctions() map[string]function {
	return map[string]function{
		"setunion":        onSets(1, many, func(c call, sets [][]Item) *Value { return c.Collect(Set, slices.Concat(sets...)) }),
		"setintersection": onSets(1, many, func(c call, sets [][]Item) *Value { return dropByMembership(c, sets, policy.No) }),
		"setsubtract":     onSets(2, 2, func(c call, sets [][]Item) *Value { return dropByMembership(c, sets, policy.Yes) }),
		"setproduct":      {2, many, setProduct},
	}
}

// onSets makes a function of sequences whose elements take one type.
func onSets(fewest, most int, run func(c call, sets [][]Item) *Value) function {
	return function{fewest, most, func(c call) *Value {
		var all []Item
		lengths := make([]int, len(c.args))
		for i, arg := range c.args {
			items, refusal := c.elements(arg)
			if refusal != nil || !c.afford(arg.size) {
				return cmp.Or(refusal, pastLimit())
			}
			all, lengths[i] = append(all, items...), len(items)
		}
		c.unifyItems(all)
		sets := make([][]Item, len(lengths))
		for i, n := range lengths {
			sets[i], all = all[:n:n], all[n:]
		}
		return run(c, sets)
	}}
}

// dropByMembership drops the first set's elements that are in another set (dropIf is Yes), or are not (No).
func dropByMembership(c call, sets [][]Item, dropIf policy.Match) *Value {
	kept := sets[0]
	for _, other := range sets[1:] {
		certain := map[string]bool{}
		var open []Item
		for _, item := range other {
			if item.Doubt == nil && item.Value.Why == nil {
				certain[fingerprint(item.Value)] = true
			} else {
				open = append(open, item)
			}
		}
		var next []Item
		for _, item := range kept {
			if !c.afford(item.Value.weight()) {
				return pastLimit()
			}
			answer, candidates := policy.No, open
			if item.Value.Why != nil {
				candidates = other
			} else if certain[fingerprint(item.Value)] {
				answer, candidates = policy.Yes, nil
			}
			for _, candidate := range candidates {
				if c.equal(item.Value, candidate.Value) != policy.No {
					answer, item.Doubt = policy.Maybe, cmp.Or(item.Doubt, item.Value.Why, candidate.Doubt, candidate.Value.Why)
				}
			}
			if answer != dropIf {
				next = append(next, item)
			}
		}
		kept = next
	}
	return c.Collect(Set, kept)
}

func setProduct(c call) *Value {
	kind := List
	type row struct {
		Item
		values []*Value
	}
	rows := []row{{}}
	for n, arg := range c.args {
		items, refusal := c.elements(arg)
		if refusal != nil || !c.afford(len(rows)*len(items)*(n+1)*itemSize) {
			return cmp.Or(refusal, pastLimit())
		}
		if c.unifyItems(items); arg.Shape == Set {
			kind = Set
		}
		var longer []row
		for _, r := range rows {
			for _, item := range items {
				doubts := Item{Doubt: cmp.Or(r.Doubt, item.Doubt), unknownIndex: cmp.Or(r.unknownIndex, item.unknownIndex)}
				longer = append(longer, row{doubts, append(slices.Clip(r.values), item.Value)})
			}
		}
		rows = longer
	}
	items := make([]Item, len(rows))
	for i, r := range rows {
		items[i] = r.Item
		items[i].Value = c.Sequence(Tuple, r.values...)
	}
	return c.Collect(kind, items)
}
