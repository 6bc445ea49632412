package lang

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// unifyItems gives the items' values one type, as the elements of a list need.
func (f *frame) unifyItems(items []Item) {
	column := make([]**Value, len(items))
	for i := range items {
		column[i] = &items[i].Value
	}
	if !f.unify(column) {
		f.mayFailOn(f.mixedTypes())
	}
}

// mixedTypes is an unknown rather than an error, since go-cty finds a common type in some odd cases.
func (f *frame) mixedTypes() *policy.Doubt {
	return f.Doubt(policy.NotEvaluated, f.subject, f.subject+" mixes values of different types", "give them one type", f.here())
}

// unify converts the values in place to the type that they all fit, and
// reports whether there is one.
func (f *frame) unify(column []**Value) bool {
	var shapes [Map + 1]int
	var listed []**Value
	for _, v := range column {
		if shapes[(*v).Shape]++; (*v).Kind != Null && !(*v).isOpaque() {
			listed = append(listed, v)
		}
	}
	typed := len(column) - shapes[Any]
	if typed == 0 || len(column) == 1 || !f.Spend(len(column)) {
		return true
	}
	kind := Any
	switch typed {
	case shapes[Bool], shapes[Number], shapes[String]:
		kind = Kind(slices.Index(shapes[Bool:], typed)) + Bool
	case shapes[Bool] + shapes[Number]:
		return false
	case shapes[Bool] + shapes[Number] + shapes[String]:
		kind = String
	case shapes[Object] + shapes[Map]:
		kind = Map
		if shapes[Map] == 0 && sameKeys(listed) {
			kind = Object
		}
	case shapes[Tuple] + shapes[List] + shapes[Set]:
		switch {
		case shapes[Tuple] == typed && sameKeys(listed):
			kind = Tuple
		case shapes[Set] > 0 && shapes[List] == 0:
			kind = Set
		default:
			kind = List
		}
	default:
		return false
	}
	if !kind.isScalar() && !f.unifyCollections(listed, kind) {
		return false
	}
	for _, v := range column {
		if (*v).Shape != kind && !(*v).isUntyped() {
			*v, _ = f.attempt(func() *Value { return f.convert(*v, Type{kind: kind}) })
		}
	}
	return true
}

// sameKeys reports whether tuples have one length, or objects the same attributes.
func sameKeys(column []**Value) bool {
	for _, v := range column {
		same := slices.EqualFunc((*v).items, (*column[0]).items, func(a, b Item) bool {
			return a.Key == nil || a.Key.Text == b.Key.Text
		})
		if !same {
			return false
		}
	}
	return true
}

func (f *frame) unifyCollections(listed []**Value, kind Kind) bool {
	rows := make([][]Item, len(listed))
	var columns [][]**Value
	for r, v := range listed {
		if !f.Spend(len((*v).items) / 4) {
			return true
		}
		rows[r] = slices.Clone((*v).items)
		for i := range rows[r] {
			c := 0
			if kind == Tuple || kind == Object {
				c = i
			}
			if c == len(columns) {
				columns = append(columns, nil)
			}
			columns[c] = append(columns[c], &rows[r][i].Value)
		}
	}
	for _, column := range columns {
		if !f.unify(column) {
			return false
		}
	}
	for r, v := range listed {
		if (*v).Shape != kind || !slices.Equal(rows[r], (*v).items) {
			*v = f.rebuild(*v, kind, rows[r])
		}
	}
	return true
}
