// Package lang evaluates expressions of the Terraform language.
//
// It walks hclsyntax's trees itself, on values of its own, because go-cty's
// cannot say where a value was written, why it is unknown, or which members of
// a partly unknown collection are certain. An error is an unknown too, so it
// spoils only what depends on it.
package lang

import (
	"math/big"
	"slices"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// A Kind is the outermost part of a value's type.
type Kind uint8

// The kinds. Any is only ever the shape of a value, or the kind of a type.
const (
	Any Kind = iota
	Null
	Unknown
	Bool
	Number
	String
	Tuple
	List
	Set
	Object
	Map
)

func (k Kind) String() string {
	return [...]string{
		"any value", "null", "an unknown", "a boolean", "a number", "a string", "a tuple", "a list", "a set", "an object", "a map",
	}[k]
}

func (k Kind) isScalar() bool   { return k == Bool || k == Number || k == String }
func (k Kind) isSequence() bool { return k == Tuple || k == List || k == Set }
func (k Kind) isMapping() bool  { return k == Object || k == Map }

// A Value is the result of an expression. It is not changed once it is shared.
//
// A collection whose keys or length are open has the kind Unknown, so that code
// which does not expect one is still right, but it keeps its items.
type Value struct {
	Kind Kind
	// Shape is the kind, or for a null or unknown the kind that its type gives it.
	Shape Kind
	// Secrecy covers everything within the value too.
	Secrecy Secrecy
	// Nullable is set on an unknown that may turn out to be null.
	Nullable bool
	// Text is a scalar as a string, or the known prefix of an unknown.
	Text string
	// Why is the reason that the value, or something within it, is unknown.
	Why *policy.Doubt
	// At is where the user wrote the value.
	At filetext.Span
	// Refers is the address of the resource whose id, ARN or name the value is.
	// If MayNotRefer is set, an unknown decides whether it is that or something else.
	Refers      string
	MayNotRefer bool
	// Files are those that the value was read from.
	Files []*filetext.Source

	contents
	number      *big.Float
	reference   *Reference
	composition *composition
	atLeast     int32 // a lower bound of an unknown length
	level       int16 // of the module that At is in
}

// contents are the items of a collection, and what is true of them together.
type contents struct {
	items   []Item
	size    int // in bytes, and itemSize for each
	depth   int16
	partial bool // the collection is an unknown whose items are listed
	ofItems Secrecy
}

// An Item is one element of a collection.
type Item struct {
	// Key is set in an object or map. It may be unknown.
	Key   *Value
	Value *Value
	// Doubt is set if the item stands for any number of such items, or none.
	Doubt *policy.Doubt
	// unknownIndex is set if the item's position is not known.
	unknownIndex *policy.Doubt
}

func (item Item) isCertain() bool { return item.Doubt == nil }

// NewNull returns a null of no type.
func NewNull() *Value { return &Value{Kind: Null} }

// NewString returns a known string.
func NewString(text string) *Value { return &Value{Kind: String, Shape: String, Text: text} }

// NewInt returns a known whole number.
func NewInt(n int) *Value {
	return &Value{Kind: Number, Shape: Number, Text: strconv.Itoa(n), number: new(big.Float).SetPrec(512).SetInt64(int64(n))}
}

// NewBool returns a known truth value.
func NewBool(truth bool) *Value {
	return &Value{Kind: Bool, Shape: Bool, Text: strconv.FormatBool(truth)}
}

// NewUnknown returns a value of which nothing is known.
func NewUnknown(why *policy.Doubt) *Value { return &Value{Kind: Unknown, Nullable: true, Why: why} }

// unknownOf returns an unknown that is not null.
func unknownOf(shape Kind, why *policy.Doubt) *Value {
	return &Value{Kind: Unknown, Shape: shape, Why: why}
}

// fromMatch returns a three-valued answer as a boolean.
func fromMatch(answer policy.Match, why *policy.Doubt) *Value {
	if answer == policy.Maybe {
		return unknownOf(Bool, why)
	}
	return NewBool(answer == policy.Yes)
}

// IsTrue reports whether v is known to be true.
func (v *Value) IsTrue() bool { return v.Kind == Bool && v.Text == "true" }

// IsSequence reports whether v is a tuple, list or set, though maybe an unknown one.
func (v *Value) IsSequence() bool { return v.Kind != Null && v.Shape.isSequence() }

// IsMapping reports whether v is an object or map, though maybe an unknown one.
func (v *Value) IsMapping() bool { return v.Kind != Null && v.Shape.isMapping() }

// isOpaque reports whether v is an unknown with no items to show.
func (v *Value) isOpaque() bool { return v.Kind == Unknown && !v.partial }

func (v *Value) isUntyped() bool    { return v.Kind == Unknown && v.Shape == Any }
func (v *Value) maybeMapping() bool { return v.IsMapping() || v.isUntyped() }
func (v *Value) maybeSequence() bool {
	return v.IsSequence() || v.isUntyped()
}

// IsIterable reports whether v may be a collection.
func (v *Value) IsIterable() bool { return v.maybeSequence() || v.IsMapping() }

// Int returns a known whole number of a size that can index a list.
func (v *Value) Int() (int, bool) {
	if v.Kind != Number || !v.number.IsInt() {
		return 0, false
	}
	n, _ := v.number.Int64()
	return int(max(min(n, 1<<31-1), -1<<31)), true
}

func (v *Value) weight() int { return itemSize + len(v.Text) + v.size }

// Copy returns a copy that the caller may change.
func (v *Value) Copy() *Value {
	copied := *v
	return &copied
}

// kind names v for a message.
func (v *Value) kind() Kind {
	if v.Kind == Unknown {
		return v.Shape
	}
	return v.Kind
}

// notNull returns what v is in case it is not null.
func (v *Value) notNull() *Value {
	if v.Nullable {
		v = v.Copy()
		v.Nullable = false
	}
	return v
}

// within returns v with what it inherits from the value that it was taken from.
func (v *Value) within(parent *Value) *Value {
	needsPlace := v.At.Source == nil && parent.At.Source != nil
	needsFiles := v.Files == nil && parent.Files != nil
	v = v.With(parent.Secrecy)
	if !needsPlace && !needsFiles {
		return v
	}
	v = v.Copy()
	if needsPlace {
		v.At, v.level = parent.At, parent.level
	}
	if needsFiles {
		v.Files = parent.Files
	}
	return v
}

func withFiles(files, more []*filetext.Source) []*filetext.Source {
	if files == nil {
		return more
	}
	const enough = 64
	for _, file := range more {
		if len(files) < enough && !slices.Contains(files, file) {
			files = append(slices.Clip(files), file)
		}
	}
	return files
}
