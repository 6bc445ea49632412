package failure

import (
	"strings"
	"unicode"
)

// OneLine makes the words of a server or a library fit a one-line message: the
// first line, of a readable length, without what a terminal would act on.
func OneLine(text string) string {
	const longest = 400
	text, _, _ = strings.Cut(strings.TrimSpace(text), "\n")
	line := []rune(strings.TrimSpace(text))
	for i, r := range line {
		if !unicode.IsPrint(r) {
			line[i] = ' '
		}
	}
	if len(line) > longest {
		return string(line[:longest]) + "..."
	}
	return string(line)
}
