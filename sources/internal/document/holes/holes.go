// Package holes lets a parser or a renderer work on a text that is only partly known.
// Each unknown goes into the text as a numbered marker, and the markers in what comes
// out are turned back into unknowns.
package holes

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// A template may change a marker's case.
var markers = lazy.Regexp(`(?i)qzxv(\d+)q|jwvkz(\d+)j`)

// Marker returns the word that stands for a hole. It is fit for any name or label, and is a plain string in YAML.
func Marker(number int) string { return fmt.Sprintf("qzxv%dq", number) }

// OtherMarker returns a second word for the same hole, with another length and first letter.
func OtherMarker(number int) string { return fmt.Sprintf("jwvkz%dj", number) }

// Cut returns the number of the first marker in text, and the text on both sides of it.
func Cut(text string) (before string, number int, after string, found bool) {
	lower := strings.ToLower(text)
	if !strings.Contains(lower, "qzxv") && !strings.Contains(lower, "jwvkz") {
		return text, 0, "", false // as for most texts, which this tells far sooner than the pattern
	}
	at := markers().FindStringSubmatchIndex(text)
	if at == nil {
		return text, 0, "", false
	}
	number, err := strconv.Atoi(text[max(at[2], at[4]):max(at[3], at[5])])
	if err != nil {
		return text, 0, "", false
	}
	return text[:at[0]], number, text[at[1]:], true
}

// Split returns the numbers of the markers in text, and the pieces before, between and after them.
// A number that is not below count is no hole of ours, and the last piece starts before it.
func Split(text string, count int) (pieces []string, numbers []int) {
	for {
		before, number, after, found := Cut(text)
		if !found || number >= count {
			return append(pieces, text), numbers
		}
		pieces, numbers, text = append(pieces, before), append(numbers, number), after
	}
}

// Spell returns text with "(unknown)" for each marker.
func Spell(text string) string { return markers().ReplaceAllString(text, "(unknown)") }

// Fill turns the markers in a document into the doubts that have their numbers. It changes the document.
// A member whose key holds a marker is dropped, and leaves its map open.
func Fill(document *doctree.Node, doubts []*policy.Doubt) {
	document.Walk(func(n *doctree.Node) {
		if value := Value(n.Text, doubts); !value.IsKnown() {
			n.Kind, n.Text, n.Unknown, n.Rest = doctree.Unknown, value.Text, value.Unknown, value.Rest
		}
		n.Children = slices.DeleteFunc(n.Children, func(member *doctree.Node) bool {
			key := Value(member.Key, doubts)
			n.Unknown = cmp.Or(n.Unknown, key.Unknown)
			return !key.IsKnown()
		})
	})
}

// Value turns the markers in a text into the doubts that have their numbers.
func Value(text string, doubts []*policy.Doubt) policy.Value {
	pieces, numbers := Split(text, len(doubts))
	var joined Builder
	for i, number := range numbers {
		joined.Add(policy.Value{Text: pieces[i], Unknown: doubts[number]})
	}
	joined.Add(policy.Known(pieces[len(numbers)]))
	return joined.Value()
}
