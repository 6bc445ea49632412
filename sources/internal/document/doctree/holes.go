package doctree

import (
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// maxHoles bounds the memory of one value. A text with more is a script, and no name or label.
const maxHoles = 32

// delimiters are what is left over when [placeholder] matches only a part of one, as it does
// in ${{ env.A }}, ${A:-${B}} and #{A}#.
const delimiters = "{}()<>#%@$"

// directive matches a placeholder that makes text conditional or repeats it, such as {{ if .a }} or <% end %>.
var directive = lazy.Regexp(`^(?:[#%]?\{+|<%)[-~\s]*(?:[#/^}]|(?:if|unless|else|elif|range|with|for|each|end|endif|endfor)\b)`)

// Holes returns text with a hole for each placeholder: "${ENV}-blue" is a hole and then "-blue".
// why gives the doubt for a placeholder. Only text that is certain to be in the result is kept,
// so "a{{ if .b }}-c{{ end }}-d" is "a", one hole and "-d".
func Holes(text string, why func(placeholder string) *policy.Doubt) policy.Value {
	found := placeholder.FindAllStringIndex(text, maxHoles+1)
	if len(found) == 0 {
		return policy.Known(text)
	}
	value := policy.Value{Text: text[:found[0][0]], Unknown: why(text[found[0][0]:found[0][1]])}
	if len(found) > maxHoles {
		return value
	}
	last, from := &value, firstHoleEnd(text, found)
	for _, at := range found {
		if at[0] >= from {
			last.Rest = &policy.Value{Text: text[from:at[0]], Unknown: why(text[at[0]:at[1]])}
			last, from = last.Rest, at[1]
		}
	}
	if from < len(text) {
		last.Rest = new(policy.Known(text[from:]))
	}
	return value
}

// firstHoleEnd returns where the first hole ends. It reaches to the last directive, and to the
// last delimiter outside the placeholders that were found.
func firstHoleEnd(text string, found [][]int) int {
	end := found[0][1]
	for i, at := range found {
		if directive().MatchString(text[at[0]:at[1]]) {
			end = at[1]
		}
		next := len(text)
		if i+1 < len(found) {
			next = found[i+1][0]
		}
		if stray := strings.LastIndexAny(text[at[1]:next], delimiters); stray >= 0 {
			end = at[1] + stray + 1
		}
	}
	return end
}
