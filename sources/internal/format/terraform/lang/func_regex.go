package lang

import (
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/zclconf/go-cty/cty/function/stdlib"

	"github.com/fargatelint/fargatelint/policy"
)

// regexCost is the worst case of a search, and of the matches that it returns.
func regexCost(pattern, text string) int {
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return len(pattern)
	}
	program, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return len(pattern)
	}
	return len(program.Inst) * (bytesPerStep + len(text))
}

func replacePattern(c call, text, pattern string, with *Value) *Value {
	compiled, matches, refusal := search(c, pattern, text)
	if refusal != nil {
		return refusal
	}
	if with.Kind != String {
		return c.derived(unknownOf(String, with.Why))
	}
	// The matches do not overlap, so each $1 adds at most the whole text.
	if !c.afford(matches*len(with.Text) + strings.Count(with.Text, "$")*len(text)) {
		return pastLimit()
	}
	return c.derived(NewString(compiled.ReplaceAllString(text, with.Text)))
}

// search counts the matches of a pattern. Each can take a pass over the whole
// text, so it gives up on a long text with very many.
func search(c call, pattern, text string) (compiled *regexp.Regexp, matches int, refusal *Value) {
	const mostWork = 200 << 20
	cost := regexCost(pattern, text)
	if !c.afford(cost) {
		return nil, 0, pastLimit()
	}
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return nil, 0, c.failWith(err)
	}
	most := mostWork / cost
	matches = len(compiled.FindAllStringIndex(text, most))
	if c.Spend(matches * cost / (8 * bytesPerStep)); matches == most {
		return nil, 0, c.giveUp(policy.NotEvaluated, c.subject, c.subject+" searches a long text that has too many matches", PlanRemedy)
	}
	return compiled, matches, nil
}

func regexAll(c call) *Value {
	if c.args[0].Kind == String && c.args[1].Kind.isScalar() {
		if _, _, refusal := search(c, c.args[0].Text, c.args[1].Text); refusal != nil {
			return refusal
		}
	}
	return library(stdlib.RegexAllFunc, List).run(c)
}
