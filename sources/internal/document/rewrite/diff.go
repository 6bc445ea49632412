package rewrite

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

const contextLines = 3

// The reasons why a file has no diff.
var (
	errSecretInDiff  = errors.New("its diff would show what may be a secret")
	errControlInDiff = errors.New("its diff would show a control character, or a command to a CI runner")
	errUTF16         = errors.New("it is UTF-16, which git does not patch")
)

// A change replaces the saved lines from start up to end, which count from 0.
type change struct {
	start, end int
	added      []string
}

// A hunk is some changes, with the lines from start up to end as their context.
type hunk struct {
	start, end int
	changes    []change
}

// Diff returns the lines of a unified diff, with their endings, that plain "git apply" takes.
//
// git needs no context before a change, and one line after it: a hunk with none goes to the end of
// the file. So the context stops at what may be a secret, and there is no diff if that one line is.
func (d *Draft) Diff() ([]string, error) {
	if encodingOf(d.Saved) != encoding.Nop {
		return nil, errUTF16
	}
	diff := []string{"--- " + diffName("a/"+d.Name), "+++ " + diffName("b/"+d.Name)}
	shift := 0
	for _, h := range d.hunks() {
		for i := h.start; i < h.end; i++ {
			if d.source.HoldsSecret(i + 1) {
				return nil, errSecretInDiff
			}
			if d.steers(i) {
				return nil, errControlInDiff
			}
		}
		var lines []string
		done, grown := h.start, 0
		for _, c := range h.changes {
			lines = slices.Concat(lines, marked(" ", d.old[done:c.start]), marked("-", d.old[c.start:c.end]), marked("+", c.added))
			done = c.end
			grown += len(c.added) - (c.end - c.start)
		}
		// To git, a lone CR ends no line.
		before := h.start - count(d.old[:h.start], endsInCR)
		heading := fmt.Sprintf("@@ -%s +%s @@\n", span(before, h.end-h.start), span(before+shift, h.end-h.start+grown))
		diff = slices.Concat(diff, []string{heading}, lines, marked(" ", d.old[done:h.end]))
		shift += grown
	}
	return diff, nil
}

func (d *Draft) changes() (changes []change) {
	for i, old := range d.old {
		if d.edited[i] == old {
			continue
		}
		c := change{i, i + 1, splitLines(d.edited[i])}
		if old == "" {
			c.end = i
		} else if last := len(c.added) - 1; last >= 0 && c.added[last] == old {
			c.end, c.added = i, c.added[:last] // lines are only put in before it
		}
		changes = append(changes, c)
	}
	return changes
}

// hunks gives each change its context, and joins those whose contexts meet.
func (d *Draft) hunks() (hunks []hunk) {
	lineCount := len(d.old) - 1
	isContext := func(i int) bool { return 0 <= i && i < lineCount && !d.source.MayHoldSecret(i+1) && !d.steers(i) }
	for _, c := range d.changes() {
		h := hunk{start: c.start, end: min(c.end+1, lineCount), changes: []change{c}}
		for h.start > c.start-contextLines && isContext(h.start-1) {
			h.start--
		}
		for h.end < c.end+contextLines && isContext(h.end) {
			h.end++
		}
		if last := len(hunks) - 1; last >= 0 && hunks[last].end >= h.start {
			hunks[last].end = max(hunks[last].end, h.end)
			hunks[last].changes = append(hunks[last].changes, c)
		} else {
			hunks = append(hunks, h)
		}
	}
	return hunks
}

// steers reports whether a saved line would act on a terminal or a CI runner. A diff cannot escape it and still apply.
func (d *Draft) steers(i int) bool {
	line := d.old[i]
	isCommand := strings.Contains(line, "##[") || strings.HasPrefix(strings.TrimSpace(line), "::")
	text := strings.TrimSuffix(strings.TrimSuffix(line, "\r\n"), "\n")
	isControl := func(c rune) bool { return unicode.IsControl(c) && c != '\t' }
	const bareCSI = "\x9b" // opens an escape by itself, where it is no part of a character
	hasBareCSI := !utf8.ValidString(text) && strings.Contains(text, bareCSI)
	return isCommand || hasBareCSI || strings.ContainsFunc(text, isControl) || i > 0 && endsInCR(d.old[i-1])
}

func endsInCR(line string) bool { return strings.HasSuffix(line, "\r") }

func count(lines []string, is func(string) bool) (n int) {
	for _, line := range lines {
		if is(line) {
			n++
		}
	}
	return n
}

// diffName ends a header line. git reads a name up to a tab, or in quotes with octal escapes.
func diffName(name string) string {
	isSpecial := func(c rune) bool { return !unicode.IsPrint(c) || strings.ContainsRune(`"\#`, c) }
	switch {
	case strings.ContainsFunc(name, isSpecial):
	case strings.Contains(name, " "):
		return name + "\t\n"
	default:
		return name + "\n"
	}
	var quoted strings.Builder
	for _, b := range []byte(name) {
		if b >= utf8.RuneSelf || isSpecial(rune(b)) {
			fmt.Fprintf(&quoted, `\%03o`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + "\"\n"
}

func span(linesBefore, count int) string {
	return fmt.Sprintf("%d,%d", linesBefore+min(count, 1), count)
}

func marked(mark string, lines []string) (out []string) {
	for _, line := range lines {
		if strings.HasSuffix(line, "\n") {
			out = append(out, mark+line)
		} else {
			out = append(out, mark+line+"\n", "\\ No newline at end of file\n")
		}
	}
	return out
}
