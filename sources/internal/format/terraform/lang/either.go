package lang

import (
	"cmp"
	"strings"
	"unicode/utf8"

	"github.com/fargatelint/fargatelint/policy"
)

// either returns what is true of a value that is a or b, as why turns out.
// A nil a is no candidate.
func (e *Evaluator) either(a, b *Value, why *policy.Doubt) *Value {
	if a == nil || a == b {
		return b
	}
	if !e.Spend(1 + len(a.items) + len(b.items) + (len(a.Text)+len(b.Text))/bytesPerScan) {
		return pastLimit()
	}
	if a.Kind == Null {
		a, b = b, a
	}
	var v *Value
	switch {
	case a.Kind == b.Kind && a.Text == b.Text && (a.Kind == Null || a.Kind.isScalar()):
		return a.With(b.Secrecy)
	case b.Kind == Null:
		v = orNull(a, why)
	case a.isOpaque() && len(b.items) == 0, b.isOpaque() && len(a.items) == 0:
		v = eitherScalar(a, b, why)
	case a.maybeMapping() && b.maybeMapping() && (a.IsMapping() || b.IsMapping()):
		v = e.Collect(max(a.Shape, b.Shape), e.eitherMembers(a, b, why))
	case a.maybeSequence() && b.maybeSequence() && (a.Shape == Set) == (b.Shape == Set):
		v = e.Collect(max(a.Shape, b.Shape), e.eitherElements(a, b, why))
	default:
		v = eitherScalar(a, b, why)
	}
	if (a.Nullable || b.Nullable) && !v.Nullable {
		v = orNull(v, why)
	}
	v.Refers = cmp.Or(a.Refers, b.Refers)
	if b.Refers != "" && b.Refers != v.Refers {
		v.Refers = ""
	}
	v.MayNotRefer = a.MayNotRefer || b.MayNotRefer || a.Refers != b.Refers
	return v.With(a.Secrecy.And(b.Secrecy))
}

// orNull returns a value that is v or null, as why turns out.
func orNull(v *Value, why *policy.Doubt) *Value {
	v = v.Copy()
	if !v.isOpaque() && !v.Kind.isScalar() {
		v.items, v.partial = inDoubt(v.Items(), why), true
	}
	if v.Kind != Unknown {
		v.Kind, v.Why, v.composition = Unknown, why, nil
		if v.Shape != String {
			v.Text = ""
		}
	}
	v.Nullable = true
	return v
}

// inDoubt marks the items, in place, as ones that may be absent.
func inDoubt(items []Item, why *policy.Doubt) []Item {
	for i := range items {
		items[i].Doubt, items[i].unknownIndex = cmp.Or(items[i].Doubt, why), cmp.Or(items[i].unknownIndex, why)
	}
	return items
}

func eitherScalar(a, b *Value, why *policy.Doubt) *Value {
	v := unknownOf(Any, why)
	if a.Shape == b.Shape {
		v.Shape = a.Shape
	}
	if v.Shape == String {
		v.Text = commonPrefix(a.Text, b.Text)
	}
	if a.spansLines() || b.spansLines() {
		v.composition = &composition{anyLines: true}
	}
	return v
}

func commonPrefix(a, b string) string {
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	for n > 0 && n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return a[:n]
}

func (e *Evaluator) eitherMembers(a, b *Value, why *policy.Doubt) []Item {
	items := a.Items()
	inA := map[string]int{}
	wasCertain := make([]bool, len(items))
	for i, item := range items {
		wasCertain[i] = item.Doubt == nil
		if item.Key.Kind == String {
			inA[item.Key.Text] = i
		}
	}
	inDoubt(items, why)
	for _, item := range b.Items() {
		i, shared := inA[item.Key.Text]
		if !shared || item.Key.Kind != String {
			item.Doubt = cmp.Or(item.Doubt, why)
			items = append(items, item)
			continue
		}
		items[i].Value = e.either(items[i].Value, item.Value, why)
		if wasCertain[i] {
			items[i].Doubt = item.Doubt
		}
	}
	return items
}

func (e *Evaluator) eitherElements(a, b *Value, why *policy.Doubt) []Item {
	left, right := a.Items(), b.Items()
	pairUp := a.Kind != Unknown && b.Kind != Unknown && a.Kind != Set && len(left) == len(right)
	n := 0
	for ; n < min(len(left), len(right)) && left[n].unknownIndex == nil && right[n].unknownIndex == nil; n++ {
		if !pairUp && e.equal(left[n].Value, right[n].Value) != policy.Yes {
			break
		}
		left[n].Value = e.either(left[n].Value, right[n].Value, why)
	}
	inDoubt(left[n:], why)
	return append(left, inDoubt(right[n:], why)...)
}

// equal is Terraform's ==, under which a tuple is never a list.
func (e *Evaluator) equal(a, b *Value) policy.Match {
	if !e.Spend(1 + min(len(a.Text), len(b.Text))/bytesPerStep) {
		return policy.Maybe
	}
	if b.Kind == Unknown {
		a, b = b, a
	}
	if a.Kind == Unknown {
		if unknownMayEqual(a, b) {
			return policy.Maybe
		}
		return policy.No
	}
	if a.Kind != b.Kind || a.Text != b.Text || len(a.items) != len(b.items) {
		return policy.No
	}
	answer := policy.Yes
	for i := 0; i < len(a.items) && answer != policy.No; i++ {
		if a.Kind.isMapping() && a.items[i].Key.Text != b.items[i].Key.Text {
			return policy.No
		}
		answer = min(answer, e.equal(a.items[i].Value, b.items[i].Value))
	}
	return answer
}

func unknownMayEqual(a, b *Value) bool {
	switch {
	case b.Kind == Null, a.Nullable && b.Nullable:
		return a.Nullable
	case a.Shape == String && b.Shape == String:
		return mayEqual(a, b)
	case a.Shape == Number && b.Kind == Number:
		n, whole := b.Int()
		return a.atLeast == 0 || whole && n >= int(a.atLeast)
	}
	return a.Shape == Any || b.Shape == Any || a.Shape.isScalar() == b.Shape.isScalar()
}

// spansLines reports whether a string is known, or likely, to hold a line break.
func (v *Value) spansLines() bool {
	return strings.Contains(v.Text, "\n") || v.composition != nil && v.composition.anyLines
}
