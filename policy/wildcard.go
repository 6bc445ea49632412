package policy

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// MatchWildcard reports whether text matches pattern, where * is any run of
// characters, ? is exactly one, and nothing else is special. It takes time
// proportional to the product of their lengths at worst.
func MatchWildcard(pattern, text string) bool {
	// Most patterns are told from most texts within a few bytes.
	p := 0
	for ; p < len(pattern) && pattern[p] != '*' && pattern[p] != '?'; p++ {
		if p == len(text) || pattern[p] != text[p] {
			return false
		}
	}
	t := p
	afterStar, retry := -1, 0
	for t < len(text) {
		_, width := utf8.DecodeRuneInString(text[t:])
		switch {
		case p < len(pattern) && pattern[p] == '*':
			p++
			if p == len(pattern) {
				return true
			}
			afterStar, retry = p, t
		case p < len(pattern) && pattern[p] == '?':
			p, t = p+1, t+width
		case p < len(pattern) && pattern[p] == text[t] && (width == 1 || strings.HasPrefix(pattern[p:], text[t:t+width])):
			p, t = p+width, t+width
		case afterStar >= 0:
			// Only the last star needs to take more: it can absorb whatever an earlier one could.
			_, width = utf8.DecodeRuneInString(text[retry:])
			retry += width
			p, t = afterStar, retry
		default:
			return false
		}
	}
	return strings.Trim(pattern[p:], "*") == ""
}

// matchEnds matches pattern against every text that starts with the first of some pieces, and ends with the last.
// So "shop-*" is certain to match "shop-${env}", and "*-blue" never matches "${env}-green".
func matchEnds(pattern string, pieces []string) Match {
	start := matchPrefix(pattern, pieces[0])
	suffix := pieces[len(pieces)-1]
	if start != Maybe || suffix == "" {
		return start
	}
	return matchPrefix(reversed(pattern), reversed(suffix))
}

func reversed(text string) string {
	characters := []rune(text)
	slices.Reverse(characters)
	return string(characters)
}

// matchPrefix matches pattern against every text that starts with prefix.
func matchPrefix(pattern, prefix string) Match {
	if strings.HasSuffix(pattern, "*") && MatchWildcard(pattern, prefix) {
		return Yes
	}
	for _, want := range pattern {
		got, width := utf8.DecodeRuneInString(prefix)
		if want == '*' || prefix == "" {
			return Maybe
		}
		if want != '?' && want != got {
			return No
		}
		prefix = prefix[width:]
	}
	if prefix == "" {
		return Maybe
	}
	return No
}

func hasWildcard(pattern string) bool {
	return strings.IndexByte(pattern, '*') >= 0 || strings.IndexByte(pattern, '?') >= 0
}
