package yamljson

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

func spell(n *doctree.Node) string {
	text := fmt.Sprintf("(%v %q %q %d:%d-%d %v", n.Kind, n.Key, n.Text, n.Span.Line, n.Span.Column, n.Span.EndColumn, n.Span.AtKey)
	for _, child := range n.Children {
		text += spell(child)
	}
	return text + ")"
}

// agrees reports whether the simple parser took the text, and fails if the library reads it otherwise.
func agrees(t testing.TB, parser *simpleParser, text string) bool {
	converter := &yamlConverter{source: filetext.NewSource("", nil), linesBefore: 1}
	got := parser.parse(converter, text)
	if got == nil {
		return false
	}
	want, err := converter.parseWithLibrary([]byte(text), converter.source.At(1, 1))
	if err != nil {
		t.Fatalf("%q was taken, but: %v", text, err)
	}
	if spell(got) != spell(want) {
		t.Fatalf("%q:\n got %s\nwant %s", text, spell(got), spell(want))
	}
	return true
}

const simpleDocument = `---
# a comment
a:   b c # d
e:
f:
- 1
- g: "h # i"
  j: 'k'
-   - --l=m:n
o:
    p/q.r: {s: [1.0, yes, null], t: {} }

    u:
      /v,[w]#x
`

func FuzzSimpleYAML(f *testing.F) {
	if !agrees(f, new(simpleParser), simpleDocument) {
		f.Fatal("the parser declines what it is for")
	}
	for _, seed := range []string{
		simpleDocument, "a: b\n  c\n", "- a\n b", "a: 'b''c'", "a: [b: c]", "a: {b: c,}", "a: b: c", "a:\n  - b\n c: d", "a: |\n  b",
		"a: [True, FALSE, NULL, nuLL, No, e3, Inf, 1e3, 0x1f, 1_000, 250m, 1Gi, 2026-01-31]",
		"{y: n, Off: ON, null: No, name: nil, 1.0: off, a: 1, a: 2}", "{kind: a, metadata: b, kind: c, metadata: d}",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { agrees(t, new(simpleParser), text) })
}

func TestSimpleYAMLAgreesOnRandomLines(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	var parser simpleParser
	taken := 0
	for range 100_000 {
		var text strings.Builder
		for range 1 + random.IntN(4) {
			text.WriteString(pick("", "", "", " ", "  ", "  ", "    ") + pick("", "", "", "- ", "- - ", "-", "# ", "---") + pick("a: ", "a: ", "b:", "1: ", "", "a : ", "<<: "))
			for range random.IntN(3) {
				text.WriteString(pick("x", "x", "1", " ", " #", "#", ":", ",", "'y'", `"y"`, "'", "[x, 1]", "{k: x}", "[", "]", "{", "}", "--z", "&", "*", "?", "|", "~", "$"))
			}
			text.WriteString("\n")
		}
		if agrees(t, &parser, text.String()) {
			taken++
		}
	}
	if taken < 2000 {
		t.Errorf("only %d texts were taken", taken)
	}
}
