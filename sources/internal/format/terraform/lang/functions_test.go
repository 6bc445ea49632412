package lang

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// TestAnyArguments gives every function arguments of every kind. No result may
// show a secret, or be unknown without a cause.
func TestAnyArguments(t *testing.T) {
	arguments := []string{
		`null`, `tostring(null)`, `true`, `0`, `-1`, `1.5`, `""`, `"a"`, `"%s"`, `"/a/"`, `[]`, `["a", "b"]`, `[null]`, `[[], [1]]`, `toset(["a"])`,
		`{}`, `{ a = ["b"] }`, `tomap({ a = "b" })`, `inS`, `inL`, `inM`, `inN`, `"a${inS}"`, `[inS, "a"]`, `concat(["a"], inL)`, `merge({ a = "b" }, inM)`,
		`(inB ? ["a"] : null)`, `(inB ? {} : null)`, `(inB ? 1 : null)`, `toset([inS, "a"])`,
		`sensitive("hush")`, `[sensitive("hush"), "a"]`, `sensitive(["hush"])`, `{ a = sensitive("hush") }`, `{ (sensitive("hush")) = ["a"] }`, `{ a = [sensitive("hush")] }`,
	}
	functionNamed("")
	r := rand.New(rand.NewPCG(6, 0))
	for _, name := range slices.Sorted(maps.Keys(functions)) {
		for i := range 150 {
			args := make([]string, min(functions[name].most, functions[name].fewest+r.IntN(3)))
			for i := range args {
				args[i] = arguments[r.IntN(len(arguments))]
			}
			if i%8 == 7 && len(args) > 0 {
				args[len(args)-1] += "..."
			}
			text := name + "(" + strings.Join(args, ", ") + ")"
			if _, err := ParseExpression(nil, []byte(text)); err != nil || name == "nonsensitive" {
				continue
			}
			v, _ := evaluate(t, text, unknownInputs(i%2 == 0))
			new(Evaluator).Node(v, filetext.Span{}).Walk(func(n *doctree.Node) {
				shown := ""
				if !n.Sensitive {
					shown = n.Key + n.Text
				}
				if n.Unknown != nil {
					shown += n.Unknown.Cause
				}
				if strings.Contains(strings.ToLower(shown), "hush") || n.Kind == doctree.Unknown && n.Unknown == nil {
					t.Fatalf("%s gives %+v", text, n)
				}
			})
		}
	}
}
