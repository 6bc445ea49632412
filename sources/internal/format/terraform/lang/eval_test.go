package lang

import (
	"os"
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// evaluate returns the value of an expression, in which names come from bound.
func evaluate(tb testing.TB, text string, bound map[string]*Value) (*Value, outcome) {
	tb.Helper()
	syntax, err := ParseExpression(nil, []byte(text))
	if err != nil {
		tb.Fatalf("%s: %v", text, err)
	}
	e := &Evaluator{Tree: &filetext.Tree{FS: os.DirFS("testdata")}, Dirs: []string{"."}}
	f := e.frame(nil, Scope{Resolve: func(names []string) (*Value, int) { return bound[names[0]], 1 }}, "it")
	v := f.eval(syntax)
	return v, f.outcome
}

// asJSON returns the value of an expression as JSON, or "error" or "unknown".
func asJSON(tb testing.TB, text string) string {
	tb.Helper()
	switch v, result := evaluate(tb, "jsonencode("+text+")", nil); {
	case result.failed:
		return "error"
	case v.Why != nil || result.mayFail != nil:
		return "unknown"
	default:
		return v.Text
	}
}

// table returns expressions, each with its result.
func table(tb testing.TB) [][2]string {
	tb.Helper()
	text, err := os.ReadFile("testdata/expressions.txt")
	if err != nil {
		tb.Fatal(err)
	}
	var rows [][2]string
	for line := range strings.Lines(string(text)) {
		if expression, want, found := strings.Cut(strings.TrimSpace(line), "  ==>  "); found {
			rows = append(rows, [2]string{expression, want})
		}
	}
	return rows
}

func TestTable(t *testing.T) {
	for _, row := range table(t) {
		if got := asJSON(t, row[0]); got != row[1] {
			t.Errorf("%s = %s, want %s", row[0], got, row[1])
		}
	}
}

// show writes a value with * for an unknown, ! after one that may be null, and ? before an item in doubt.
func show(v *Value) string {
	text := v.Text
	switch {
	case v.Kind == Null:
		return "null"
	case v.isOpaque():
		text += "*"
	case !v.Kind.isScalar():
		var items []string
		for _, item := range v.items {
			one := show(item.Value)
			if item.Key != nil {
				one = show(item.Key) + "=" + one
			}
			if item.Doubt != nil {
				one = "?" + one
			}
			items = append(items, one)
		}
		text = "[" + strings.Join(items, " ") + "]"
	}
	if v.Nullable {
		text += "!"
	}
	return text
}

func TestWhatSurvivesAnUnknown(t *testing.T) {
	bound := map[string]*Value{"u": NewUnknown(&policy.Doubt{Cause: "u has no value"})}
	for text, want := range map[string]string{
		`"team-${u}-x"`:                                            "team-*",
		`format("%s-%02d-%s", "a", 1, u)`:                          "a-01-*",
		`upper(join("-", ["a", "b${u}", "c"]))`:                    "A-B*",
		`replace("x-HOLE", "HOLE", u)`:                             "x-*",
		`u ? "app-a" : "app-b"`:                                    "app-*",
		`u ? "same" : "same"`:                                      "same",
		`u ? "a" : null`:                                           "a*!",
		`u ? ["a", "b"] : ["a"]`:                                   "[a ?b]",
		`u ? { a = "1", b = "2" } : { a = "1" }`:                   "[a=1 ?b=2]",
		`regexall("a", replace(format("%300000s", ""), " ", "a"))`: "*!",
		`u && false`:                                               "false",
		`u || true`:                                                "true",
		`"a${u}" == "b"`:                                           "false",
		`"a${u}" != null`:                                          "true",
		`startswith("ab${u}", "a")`:                                "true",
		`length(concat(["a"], u)) > 0`:                             "true",
		`length([u, u])`:                                           "2",
		`contains([u, "a"], "a")`:                                  "true",
		`try({ a = u, b = "known" }.b, "x")`:                       "known",
		`try({ a = u }.b, "x")`:                                    "x",
		`try("a${u}", "b")`:                                        "*",
		`try(u.a, "b")`:                                            "*!",
		`can(u.a)`:                                                 "*",
		`lookup({ a = u, b = "known" }, "b", "x")`:                 "known",
		`{ a = "app-1", b = "app-2" }[u]`:                          "app-*",
		`coalesce("", "a", u)`:                                     "a",
		`coalesce(u, "a")`:                                         "*",
		`merge(u, { a = "1" })`:                                    "[a=1 ?*=*!]",
		`merge({ a = "1" }, u).a`:                                  "*!",
		`merge({ a = "1" }, { "b${u}" = "2" }).a`:                  "1",
		`flatten([["a"], u, ["b"]])`:                               "[a ?*! b]",
		`concat(["a"], u)[0]`:                                      "a",
		`concat(u, ["a"])[0]`:                                      "*!",
		`[for x in u : { ns = "a", id = x }]`:                      "[?[id=*! ns=a]]",
		`[for x in ["a", "b"] : x if x == "a" || u]`:               "[a ?b]",
		`compact(["a", "", u])`:                                    "[a ?*]",
		`setsubtract(["a", "b"], ["a", "c${u}"])`:                  "[b]",
		`length(slice(u, 0, 3))`:                                   "3",
		`yamldecode("a: x${u}\nb: known")`:                         "[a=x* b=known]",
		`yamldecode("a: 1\n${u}\nb: 2")`:                           "*!",
		`jsondecode("{\"a\": \"${u}\", \"b\": true}")`:             "[a=* b=true]",
		`jsondecode(jsonencode({ a = u, b = 1 })).b`:               "1",
	} {
		if v, _ := evaluate(t, text, bound); show(v) != want {
			t.Errorf("%s = %s, want %s", text, show(v), want)
		}
	}
}

func FuzzEval(f *testing.F) {
	for i, row := range table(f) {
		if i%8 == 0 {
			f.Add(row[0])
		}
	}
	for _, text := range randomExpressions(1, 40) {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := ParseExpression(nil, []byte(text)); err != nil {
			return
		}
		v, _ := evaluate(t, text, unknownInputs(true))
		if v.Kind == Unknown && v.Why == nil {
			t.Error("an unknown has no cause")
		}
		new(Evaluator).Node(v, filetext.Span{})
	})
}
