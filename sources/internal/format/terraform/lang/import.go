package lang

import "github.com/fargatelint/fargatelint/sources/internal/files/filetext"

// Import returns a value of another evaluator as this one sees it under a name, such as dependency.vpc.outputs.subnets.
// What is known stays so, and each unknown is named by its path below that name. keeps says whether a value may still refer to an address.
func (e *Evaluator) Import(from *Evaluator, v *Value, as Reference, keeps func(address string) bool) *Value {
	if !e.Spend(1) {
		return pastLimit()
	}
	below := func(step string) Reference {
		inner := as
		if len(inner.Path)+len(step) <= longestPath {
			inner.Path += step
		}
		return inner
	}
	var imported *Value
	switch {
	case v.HasAttributes():
		whole := as
		whole.Attribute = func(name string) *Value {
			found, _ := from.find(v, NewString(name))
			return e.Import(from, found, below(stepText(NewString(name))), keeps)
		}
		imported = e.Refer(whole)
	case v.isOpaque():
		imported = e.Refer(as)
		imported.Shape, imported.Nullable = v.Shape, v.Nullable
	case v.IsMapping() || v.IsSequence():
		items := v.Items()
		for i, item := range items {
			key := item.Key
			if key == nil {
				key = NewInt(i)
			}
			items[i].Value = e.Import(from, item.Value, below(stepText(key)), keeps)
		}
		imported = e.rebuild(v, v.Shape, items).Copy()
		imported.At = filetext.Span{} // it is placed where it is chosen, which is the line to change
	default:
		imported = v.Copy()
	}
	imported.Refers, imported.MayNotRefer = "", false
	if v.Refers != "" && keeps(v.Refers) {
		imported.Refers, imported.MayNotRefer = v.Refers, v.MayNotRefer
	}
	return imported.With(v.Secrecy)
}
