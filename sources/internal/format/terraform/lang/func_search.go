package lang

import (
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// anyOrAll is anytrue when it looks for true, and alltrue when it looks for false.
func anyOrAll(c call, items []Item, sought bool) *Value {
	var why *policy.Doubt
	found := false
	for _, item := range items {
		v := c.conditionally(item.Doubt, func() *Value { return c.convert(item.Value, Type{kind: Bool}) })
		if v.Kind == Unknown || v.IsTrue() == sought {
			doubt := cmp.Or(item.Doubt, v.Why)
			why, found = cmp.Or(why, doubt), found || doubt == nil
		}
	}
	if !found && why != nil {
		return c.derived(unknownOf(Bool, why))
	}
	return c.derived(NewBool(found == sought))
}

func contains(c call, items []Item) *Value {
	answer := policy.No
	for _, item := range items {
		match := c.equal(item.Value, c.args[1])
		if item.Doubt != nil {
			match = min(match, policy.Maybe)
		}
		answer = max(answer, match)
	}
	return c.derived(fromMatch(answer, cmp.Or(c.why(), policy.Malformed)))
}

func indexOf(c call, items []Item) *Value {
	if c.args[0].Shape == Set {
		return c.refuse("a list", c.args[0])
	}
	for i, item := range items {
		switch match := c.equal(item.Value, c.args[1]); {
		case match == policy.Maybe, item.unknownIndex != nil:
			return c.derived(c.unknown(Number))
		case match == policy.Yes:
			return c.derived(NewInt(i))
		}
	}
	return c.failf("index() does not find the value")
}

func matchKeys(c call, items []Item) *Value {
	keys, refusal := c.elements(c.args[1])
	sought, otherRefusal := c.elements(c.args[2])
	switch {
	case refusal != nil || otherRefusal != nil:
		return cmp.Or(refusal, otherRefusal)
	case c.args[0].Kind == Unknown || c.args[1].Why != nil || c.args[2].Why != nil:
		return c.unknown(List)
	case len(items) != len(keys):
		return c.failf("matchkeys() needs as many keys as values")
	case !c.afford(c.args[1].size + c.args[2].size):
		return pastLimit()
	}
	all := append(keys, sought...)
	c.unifyItems(all)
	c.unifyItems(items)
	wanted := map[string]bool{}
	for _, item := range all[len(items):] {
		wanted[fingerprint(item.Value)] = true
	}
	var kept []Item
	for i, item := range items {
		if wanted[fingerprint(all[i].Value)] {
			kept = append(kept, item)
		}
	}
	return c.derived(c.Collect(List, kept))
}

func one(c call, items []Item) *Value {
	list := c.args[0]
	if list.Kind != Unknown && len(items) > 1 {
		return c.failf("one() needs at most one element")
	}
	if list.Kind == Unknown {
		c.mayFailOn(list.Why)
	}
	var found *Value
	for _, item := range items {
		found = c.either(found, item.Value, list.Why)
	}
	if !slices.ContainsFunc(items, Item.isCertain) {
		return c.either(found, NewNull(), list.Why)
	}
	return found
}
