package lang

import (
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// choiceFunctions pick among their arguments, or change only a value's type or secrecy.
func choiceFunctions() map[string]function {
	to := func(t Type) function {
		return function{1, 1, func(c call) *Value { return c.convert(c.args[0], t) }}
	}
	return map[string]function{
		"coalesce":     {1, many, coalesce},
		"coalescelist": {1, many, coalesceList},
		"tobool":       to(Type{kind: Bool}),
		"tonumber":     to(Type{kind: Number}),
		"tostring":     to(Type{kind: String}),
		"tolist":       to(collectionOf(List, Type{})),
		"toset":        to(collectionOf(Set, Type{})),
		"tomap":        to(collectionOf(Map, Type{})),
		"sensitive":    {1, 1, func(c call) *Value { return c.MarkSensitive(c.args[0]) }},
		"issensitive": {1, 1, func(c call) *Value {
			if v := c.args[0]; v.Kind == Unknown && !v.Secrecy.Sensitive {
				return unknownOf(Bool, v.Why)
			}
			return NewBool(c.args[0].Secrecy.Sensitive)
		}},
		"nonsensitive": {1, 1, func(c call) *Value {
			v := c.args[0].Copy()
			v.Secrecy.Sensitive = false
			return v
		}},
	}
}

// firstOf returns the first of the items that is not empty.
func firstOf(c call, items []Item, isEmpty func(*Value) policy.Match) *Value {
	var found *Value
	var doubt *policy.Doubt
	for _, item := range items {
		v := item.Value
		empty := isEmpty(v)
		if empty == policy.Yes {
			continue
		}
		found = c.either(found, v.notNull(), doubt)
		if empty == policy.No {
			return found
		}
		doubt = cmp.Or(doubt, v.Why)
	}
	if found == nil {
		return c.failf("every argument of %s() is empty", c.name)
	}
	c.mayFailOn(doubt)
	return found
}

func coalesce(c call) *Value {
	items := itemsOf(c.args)
	c.unifyItems(items)
	return firstOf(c, items, func(v *Value) policy.Match {
		return max(c.equal(v, NewNull()), c.equal(v, NewString("")))
	})
}

func coalesceList(c call) *Value {
	for _, v := range c.args {
		if !v.maybeSequence() || v.Shape == Set {
			return c.refuse("lists", v)
		}
		c.Spend(len(v.items))
	}
	return firstOf(c, itemsOf(c.args), func(v *Value) policy.Match {
		switch items := v.Items(); {
		case len(items) == 0:
			return policy.Yes
		case slices.ContainsFunc(items, Item.isCertain):
			return policy.No
		}
		return policy.Maybe
	})
}
