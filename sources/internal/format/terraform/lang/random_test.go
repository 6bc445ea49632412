package lang

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/policy"
)

// grammar gives the forms of a string, number, boolean, list of strings, map of
// strings and list of objects. The first few of each hold no other expression.
var grammar = map[string][]string{
	"S": {`"a"`, `"b-c"`, `""`, `"Team_1"`, `inS`, `inT`,
		`"x${<S>}"`, `"${<S>}-${<N>}"`, `(<B> ? <S> : <S>)`, `lower(<S>)`, `upper(<S>)`, `title(<S>)`, `trimprefix(<S>, <S>)`,
		`replace(<S>, "-", <S>)`, `replace(<S>, "/[a-c]/", <S>)`, `join(<S>, <L>)`, `format("%s.%d", <S>, <N>)`, `substr(<S>, <N>, <N>)`,
		`coalesce(<S>, <S>)`, `coalesce((<B> ? <S> : null), <S>)`, `lookup(<M>, <S>, <S>)`, `try(<M>[<S>], <S>)`, `try((<L>)[<N>], <S>)`, `<M>.a`, `(<L>)[0]`, `element(<L>, <N>)`,
		`try(<S>, <S>)`, `tostring(<N>)`, `jsonencode(<M>)`, `"%{if <B>}${<S>}%{else}z%{endif}"`, `"%{for v in <L>}${v};%{endfor}"`,
		`try(<O>[0].name, <S>)`, `coalesce(one(<L>), "none")`, `(<B> ? <N> : "n")`},
	"N": {`0`, `1`, `2`, `3`, `inN`, `inN`,
		`(<N> + <N>)`, `(<N> * <N> - 1)`, `(<N> % 2)`, `length(<L>)`, `length(<M>)`, `length(<S>)`, `length(toset(<L>))`, `max(<N>, <N>)`, `(<B> ? <N> : <N>)`,
		`try(index(<L>, <S>), 0)`, `sum(<O>[*].size)`},
	"B": {`true`, `false`, `true`, `false`, `inB`, `inB`,
		`!<B>`, `(<B> && <B>)`, `(<B> || <B>)`, `(<S> == <S>)`, `(<S> != <S>)`, `(<N> < <N>)`, `(<N> >= <N>)`, `(<N> == <N>)`, `(length(<L>) > 0)`, `contains(<L>, <S>)`,
		`can(<S>)`, `can(<M>[<S>])`, `startswith(<S>, <S>)`, `(toset(concat(<L>, ["a"])) == toset(concat(<L>, ["a"])))`, `alltrue([for v in <L> : v != <S>])`, `anytrue([<B>, <B>])`},
	"L": {`[]`, `["a"]`, `["b-c", "a", "a", ""]`, `tolist(["z", "a"])`, `inL`, `inL`,
		`[<S>, <S>]`, `(<B> ? <L> : <L>)`, `concat(<L>, <L>)`, `flatten([<L>, [<L>]])`, `distinct(<L>)`, `compact(<L>)`, `sort(<L>)`, `reverse(<L>)`,
		`keys(<M>)`, `values(<M>)`, `split("-", <S>)`, `[for v in <L> : "${v}${<S>}"]`, `[for i, v in <L> : "${i}${v}" if <B>]`, `[for v in <L> : v if v != <S>]`,
		`[for k, v in <M> : "${k}=${v}"]`, `[for k, v in toset(<L>) : k]`, `tolist(setunion(<L>, <L>))`, `tolist(setsubtract(<L>, <L>))`, `tolist(setintersection(<L>, <L>))`,
		`slice(<L>, 0, <N>)`, `try(slice(<L>, 1, 2), <L>)`, `coalescelist(<L>, <L>)`, `formatlist("%s/%s", <L>, <S>)`, `<O>[*].name`,
		`[for p in setproduct(<L>, <L>) : join("+", p)]`, `flatten(chunklist(<L>, 2))`},
	"M": {`{}`, `{ a = "1" }`, `{ a = "x", "b-c" = "" }`, `tomap({ z = "a" })`, `inM`, `inM`,
		`{ a = <S>, (<S>) = <S> }`, `(<B> ? <M> : <M>)`, `merge(<M>, <M>)`, `merge([for v in <L> : { (v) = <S> }]...)`, `tomap(<M>)`, `{ for v in distinct(<L>) : v => <S> }`,
		`{ for k, v in <M> : "p${k}" => v if v != <S> }`, `{ for k, v in { for v in <L> : v => v... } : k => join("", v) }`, `zipmap([<S>, <S>], [<S>, <S>])`,
		`{ for o in <O> : o.name => tostring(o.size) }`, `try(<M>, <M>)`, `jsondecode(jsonencode(<M>))`, `yamldecode(yamlencode(<M>))`},
	"O": {`[]`, `[{ name = "a", size = 1 }]`, `[{ name = "b", size = 2 }, { name = "a", size = 0 }]`, `[{ name = inS, size = 1 }]`, `[{ name = "c", size = inN }]`, `[]`,
		`[for v in <L> : { name = v, size = <N> }]`, `concat(<O>, <O>)`, `(<B> ? <O> : <O>)`, `tolist(toset(<O>))`, `[for o in <O> : merge(o, { name = <S> }) if o.size < <N>]`},
}

var nonterminal = regexp.MustCompile(`<[SNBLMO]>`)

func expand(r *rand.Rand, symbol string, depth int) string {
	const leaves = 6
	forms := grammar[symbol]
	if depth == 0 {
		forms = forms[:leaves]
	}
	return nonterminal.ReplaceAllStringFunc(forms[r.IntN(len(forms))], func(s string) string { return expand(r, s[1:2], r.IntN(depth)) })
}

func randomExpressions(seed uint64, n int) []string {
	r := rand.New(rand.NewPCG(seed, 0))
	texts := make([]string, n)
	for i := range texts {
		texts[i] = expand(r, string("SSNBLLMMO"[r.IntN(9)]), 5)
	}
	return texts
}

// inputValues are what each name of the grammar may turn out to be.
var inputValues = map[string][]string{
	"inS": {`"a"`, `""`, `"b-c"`, `"z"`}, "inT": {`"a"`, `"x"`}, "inN": {`0`, `1`, `2`}, "inB": {`true`, `false`},
	"inL": {`tolist(["a", "b-c"])`, `compact([])`, `tolist(["z"])`, `tolist(["", "a", "a"])`},
	"inM": {`tomap({ a = "q" })`, `tomap({ "b-c" = "a", z = "" })`, `zipmap([], compact([]))`},
}

var inputName = regexp.MustCompile(`\bin[STNBLM]\b`)

// withInputs replaces each name by one of its values.
func withInputs(r *rand.Rand, text string) string {
	choice := r.IntN(1 << 20)
	return inputName.ReplaceAllStringFunc(text, func(name string) string {
		return inputValues[name][choice/int(name[2])%len(inputValues[name])]
	})
}

func unknownInputs(typed bool) map[string]*Value {
	bound := map[string]*Value{}
	for name, shape := range map[string]Kind{"inS": String, "inT": String, "inN": Number, "inB": Bool, "inL": List, "inM": Map} {
		bound[name] = NewUnknown(&policy.Doubt{Cause: name})
		if typed {
			bound[name].Shape = shape
		}
	}
	return bound
}

// covers reports whether all that partial says is true of whole.
func covers(partial, whole *Value) bool {
	switch {
	case whole.Kind == Null:
		return partial.Kind == Null || partial.Nullable
	case partial.isOpaque():
		return strings.HasPrefix(whole.Text, partial.Text)
	case whole.Kind.isScalar():
		return partial.Kind.isScalar() && partial.Text == whole.Text
	case partial.IsMapping() != whole.IsMapping(), !partial.partial && len(partial.items) != len(whole.items):
		return false
	}
	fits := func(a, b Item) bool { return (a.Key == nil || covers(a.Key, b.Key)) && covers(a.Value, b.Value) }
	for i, item := range partial.items {
		if item.unknownIndex == nil && (i >= len(whole.items) || !fits(item, whole.items[i])) ||
			item.Doubt == nil && !slices.ContainsFunc(whole.items, func(other Item) bool { return fits(item, other) }) {
			return false
		}
	}
	return !slices.ContainsFunc(whole.items, func(other Item) bool {
		return !slices.ContainsFunc(partial.items, func(item Item) bool { return fits(item, other) })
	})
}

func TestNoValueOfAnUnknownContradictsWhatIsKnown(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 0))
	for i, text := range randomExpressions(3, 3000) {
		if !inputName.MatchString(text) {
			continue
		}
		partial, foreseen := evaluate(t, text, unknownInputs(i%2 == 0))
		for range 3 {
			filled := withInputs(r, text)
			whole, result := evaluate(t, filled, nil)
			switch {
			case result.mayFail != nil && !result.failed:
			case result.failed != foreseen.failed && (foreseen.failed || foreseen.mayFail == nil):
				t.Errorf("%s: failure foreseen: %v, but not so for\n%s", text, foreseen.failed, filled)
			case !result.failed && !covers(partial, whole):
				t.Errorf("%s = %s, but\n%s = %s", text, show(partial), filled, show(whole))
			}
		}
	}
}
