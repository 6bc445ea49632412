package rewrite

import (
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// A notation writes new values.
type notation struct {
	key, text func(string) string
	// assign comes between a key and its value, and padding within the braces of one line.
	assign, padding string
	// comma ends each line of a map but the last.
	comma string
}

var plainWord = lazy.Regexp(`^[A-Za-z][\w./-]*$`)

// yamlString quotes all that some version of YAML could take for anything but a string.
func yamlString(text string) string {
	if !plainWord().MatchString(text) || slices.Contains([]string{"y", "n", "yes", "no", "on", "off", "true", "false", "null"}, strings.ToLower(text)) {
		return quoted(text)
	}
	return text
}

// quoted is for names and labels, whose few characters every syntax spells alike. [isSpellable] keeps out the rest.
func quoted(text string) string { return strconv.Quote(text) }

func isSpellable(settings []policy.Setting) bool {
	return !slices.ContainsFunc(settings, func(s policy.Setting) bool {
		return strings.ContainsFunc(s.Key+s.Text, func(c rune) bool { return c < ' ' || c > '~' || strings.ContainsRune(`"\$%`, c) }) ||
			!isSpellable(s.Fields) || !isSpellable(s.Items)
	})
}

func hclKey(key string) string {
	if hclsyntax.ValidIdentifier(key) && !slices.Contains([]string{"for", "null", "true", "false"}, key) {
		return key
	}
	return quoted(key)
}

var (
	yamlNotation = notation{key: yamlString, text: yamlString, assign: ": ", comma: ","}
	jsonNotation = notation{key: quoted, text: quoted, assign: ": ", comma: ","}
	hclNotation  = notation{key: hclKey, text: quoted, assign: " = ", padding: " "}
)

func isScalar(s policy.Setting) bool { return len(s.Fields)+len(s.Items) == 0 }

// value returns the lines of a value in brackets. With no step of indentation there is one.
func (n notation) value(s policy.Setting, step string) []string {
	opening, closing, padding, comma := "{", "}", n.padding, n.comma
	switch {
	case s.IsNumber:
		return []string{s.Text}
	case isScalar(s):
		return []string{n.text(s.Text)}
	case len(s.Items) > 0:
		opening, closing, padding, comma = "[", "]", "", ","
		if isScalar(s.Items[0]) {
			step = ""
		}
	}
	entries := n.entries(s, step)
	if step == "" {
		return []string{opening + padding + strings.Join(slices.Concat(entries...), ", ") + padding + closing}
	}
	for _, entry := range entries[:len(entries)-1] {
		entry[len(entry)-1] += comma
	}
	return slices.Concat([]string{opening}, indented(step, slices.Concat(entries...)), []string{closing})
}

// entries returns the lines of each field or item.
func (n notation) entries(s policy.Setting, step string) (entries [][]string) {
	for _, field := range s.Fields {
		lines := n.value(field, step)
		lines[0] = n.key(field.Key) + n.assign + lines[0]
		entries = append(entries, lines)
	}
	for _, item := range s.Items {
		entries = append(entries, n.value(item, step))
	}
	return entries
}

// blockYAML returns the lines of the fields or items of a setting. A list is indented by listStep below its key.
func blockYAML(s policy.Setting, step, listStep string) (lines []string) {
	for _, field := range s.Fields {
		switch key := yamlString(field.Key) + ":"; {
		case isScalar(field):
			lines = append(lines, key+" "+yamlNotation.value(field, "")[0])
		case len(field.Items) > 0:
			lines = slices.Concat(lines, []string{key}, indented(listStep, blockYAML(field, step, listStep)))
		default:
			lines = slices.Concat(lines, []string{key}, indented(step, blockYAML(field, step, listStep)))
		}
	}
	for _, item := range s.Items {
		inner := yamlNotation.value(item, "")
		if !isScalar(item) {
			inner = blockYAML(item, step, listStep)
		}
		lines = slices.Concat(lines, []string{"- " + inner[0]}, indented("  ", inner[1:]))
	}
	return lines
}

// isWhole reports whether a setting can be written where there is nothing yet: it refers to no item that exists.
func isWhole(s policy.Setting) bool {
	return !slices.ContainsFunc(s.Items, func(item policy.Setting) bool { return item.Key != "" || !isWhole(item) }) &&
		!slices.ContainsFunc(s.Fields, func(field policy.Setting) bool { return !isWhole(field) })
}
