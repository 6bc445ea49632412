// Package envname knows the words by which teams name their environments.
package envname

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
)

var usual = map[string]string{
	"prod": "prod", "production": "prod", "prd": "prod",
	"staging": "staging", "stage": "staging", "stg": "staging",
	"dev": "dev", "development": "dev", "develop": "dev",
	"test": "test", "testing": "test", "tst": "test",
	"qa": "qa", "uat": "uat", "preprod": "preprod", "nonprod": "nonprod", "sandbox": "sandbox", "sbx": "sandbox",
}

// Words splits a name such as "shop-prod_eu" in lower case. "pre-prod" and "non-prod" are one word.
func Words(name string) []string {
	words := strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) })
	for i := len(words) - 1; i > 0; i-- {
		if usual[words[i]] == "prod" && (words[i-1] == "pre" || words[i-1] == "non") {
			words = slices.Replace(words, i-1, i+1, words[i-1]+"prod")
		}
	}
	return words
}

// Of returns the usual spelling of the one environment in a name, such as "prod" for "shop-production", or "".
func Of(name string) (found string) {
	for _, word := range Words(name) {
		word = usual[word]
		if found != "" && word != "" && word != found {
			return ""
		} else if word != "" {
			found = word
		}
	}
	return found
}

// Same reports whether two names are alike but for punctuation and the spelling of the environment.
func Same(a, b string) bool { return a != "" && Key(a) == Key(b) }

// Key returns a text that is equal for names that are the [Same].
func Key(name string) string {
	words := Words(name)
	for i, word := range words {
		words[i] = cmp.Or(usual[word], word)
	}
	return strings.Join(words, "-")
}

// ValuesFolders are where charts keep the values of their environments.
var ValuesFolders = []string{"env", "environments", "envs", "values"}

// OfValuesFile returns X for values-X.yaml, values.X.yaml or X-values.yaml, and for X.yaml or
// X/values.yaml in one of the [ValuesFolders]. Otherwise it returns "".
func OfValuesFile(name string) string {
	extension, dir := path.Ext(name), path.Dir(name)
	if extension != ".yaml" && extension != ".yml" {
		return ""
	}
	stem := strings.TrimSuffix(path.Base(name), extension)
	for _, separator := range []string{"-", ".", "_"} {
		if rest, found := strings.CutPrefix(stem, "values"+separator); found {
			return rest
		}
		if rest, found := strings.CutSuffix(stem, separator+"values"); found {
			return rest
		}
	}
	if stem == "values" {
		stem, dir = path.Base(dir), path.Dir(dir)
	}
	if slices.Contains(ValuesFolders, path.Base(dir)) {
		return stem
	}
	return ""
}
