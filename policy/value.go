package policy

import (
	"cmp"
	"strconv"
	"strings"
)

// A Value is a string that may be sensitive, and may have holes where it is not known.
// "arn:${var.partition}:iam" is the Text "arn:", the hole var.partition, and the Rest ":iam".
type Value struct {
	Text      string  // the value, or what comes before its first hole
	Unknown   *Doubt  // why there is a hole after Text; nil if there is none
	Rest      *Value  // what follows that hole; nil if nothing known does
	Sensitive bool    // matched, but never printed
	FromEnv   string  // for a sensitive value, the environment variable that it was computed from, if any
	Origin    Locator // where the user wrote it; may be nil
}

// Known returns the plain value text.
func Known(text string) Value { return Value{Text: text} }

// IsKnown reports whether Text is the whole value.
func (v Value) IsKnown() bool { return v.Unknown == nil }

// Is reports whether v is known to be text.
func (v Value) Is(text string) bool { return v.Unknown == nil && v.Text == text }

// String returns the form of v that is safe to print.
func (v Value) String() string {
	switch {
	case v.Sensitive:
		return "(" + cmp.Or(v.FromEnv, "sensitive") + ")"
	case v.Unknown != nil:
		return v.Text + "(unknown)"
	}
	return v.Text
}

// Pieces returns the known text before, between and after the holes. A known value has one piece.
func (v Value) Pieces() []string {
	switch {
	case v.Unknown == nil:
		return []string{v.Text}
	case v.Rest == nil:
		return []string{v.Text, ""}
	}
	return append([]string{v.Text}, v.Rest.Pieces()...)
}

// Equal reports whether two values, which are not patterns, are the same.
// "${env}-blue" may be "prod-blue", and is never "${env}-green".
func Equal(a, b Value) Match {
	switch {
	case a.IsKnown() && b.IsKnown():
		if a.Text == b.Text {
			return Yes
		}
	case a.IsKnown():
		return Equal(b, a)
	case b.IsKnown():
		if fillsHoles(b.Text, a.Pieces()) {
			return Maybe
		}
	default:
		ours, theirs := a.Pieces(), b.Pieces()
		ourEnd, theirEnd := ours[len(ours)-1], theirs[len(theirs)-1]
		startAlike := strings.HasPrefix(a.Text, b.Text) || strings.HasPrefix(b.Text, a.Text)
		endAlike := strings.HasSuffix(ourEnd, theirEnd) || strings.HasSuffix(theirEnd, ourEnd)
		if startAlike && endAlike {
			return Maybe
		}
	}
	return No
}

// fillsHoles reports whether text is the pieces of a value with something in each hole between them.
func fillsHoles(text string, pieces []string) bool {
	text, found := strings.CutPrefix(text, pieces[0])
	for _, piece := range pieces[1 : len(pieces)-1] {
		if found {
			_, text, found = strings.Cut(text, piece)
		}
	}
	return found && strings.HasSuffix(text, pieces[len(pieces)-1])
}

// Spelling returns a text that is equal for values with the same known parts, and the
// same doubt in each hole. It may hold a secret, so it is only ever compared.
func (v Value) Spelling() string {
	spelling := strconv.Quote(v.Text) + v.Unknown.spelling()
	if v.Unknown != nil && v.Rest != nil && !v.Rest.Is("") {
		spelling += v.Rest.Spelling()
	}
	return spelling
}

// Map returns v with change applied to each of its known parts.
func (v Value) Map(change func(string) string) Value {
	v.Text = change(v.Text)
	if v.Rest != nil {
		v.Rest = new(v.Rest.Map(change))
	}
	return v
}

// A Label is a key and a value: of an object, or as patterns, of a selector.
type Label struct {
	Key, Value Value
	// Uncertain is set if the label may not be there at all, as when an
	// unknown value may be null.
	Uncertain *Doubt
}

// String returns key=value, safe to print.
func (l Label) String() string { return l.Key.String() + "=" + l.Value.String() }

// Labels is a set of labels or annotations.
type Labels struct {
	Items []Label // sorted by key
	More  *Doubt  // set if there may be others
}

// Get returns the label with the given key.
func (ls Labels) Get(key string) (Label, bool) {
	for i := range ls.Items {
		if ls.Items[i].Key.Is(key) {
			return ls.Items[i], true
		}
	}
	return Label{}, false
}

// Has reports whether the label key=value is in the set.
func (ls Labels) Has(key, value string) Match {
	return matchLabel(&Label{Key: Known(key), Value: Known(value)}, ls, nil)
}

// Unknowns lists what is not known about the set.
func (ls Labels) Unknowns() []*Doubt {
	var found unknowns
	for _, l := range ls.Items {
		found.add(l.Key.Unknown, l.Value.Unknown, l.Uncertain)
	}
	found.add(ls.More)
	return found
}

// String returns k=v,k=v, safe to print.
func (ls Labels) String() string {
	text := ""
	for _, l := range ls.Items {
		text += "," + l.String()
	}
	if ls.More != nil {
		text += ",(unknown)"
	}
	if text == "" {
		return ""
	}
	return text[1:]
}
