package shell

import (
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// Unknowns are the holes in the words of one file.
type Unknowns struct {
	// doubts are by the numbers in their markers.
	doubts  []*policy.Doubt
	numbers map[string]int
}

// Hole returns the marker for something that is not known, such as "$TAG". That name is printed.
func (u *Unknowns) Hole(name string, at filetext.Span) string {
	number, exists := u.numbers[name]
	if !exists {
		if u.numbers == nil {
			u.numbers = map[string]int{}
		}
		number = len(u.doubts)
		u.numbers[name] = number
		u.doubts = append(u.doubts, &policy.Doubt{
			Kind: policy.Unset, Ref: name + " in " + at.Source.File,
			Cause:  name + " in " + at.Source.File + " is known only when it runs",
			Remedy: "write the value out, or pipe in what the command deploys: ... | fargatelint check . -", Origin: at,
		})
	}
	return holes.Marker(number)
}

// Value returns a word as a value that is written at a place.
func (u *Unknowns) Value(word string, at filetext.Span) policy.Value {
	value := holes.Value(word, u.doubts)
	value.Origin = at
	return value
}

// Why returns the doubt of the first hole in a word, or nil.
func (u *Unknowns) Why(word string) *policy.Doubt { return holes.Value(word, u.doubts).Unknown }

// Pattern returns a word with a * for each hole.
func (u *Unknowns) Pattern(word string) string {
	return strings.Join(holes.Value(word, u.doubts).Pieces(), "*")
}

// Fill turns the markers in a document into unknowns. It changes the document.
func (u *Unknowns) Fill(document *doctree.Node) { holes.Fill(document, u.doubts) }
