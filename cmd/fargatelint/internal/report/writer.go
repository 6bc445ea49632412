package report

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// A Syntax says how a [Writer] may respell text without changing its meaning.
type Syntax int

// The syntaxes.
const (
	Text Syntax = iota
	JSON
	XML
)

// A Writer keeps text from the inputs from becoming a command to a CI runner,
// which reads both output streams. All output goes through one. An error stays
// until Flush returns it.
type Writer struct {
	// Colour turns on terminal colours.
	Colour bool

	out     *bufio.Writer
	syntax  Syntax
	partial []byte
}

// NewWriter returns a buffered writer.
func NewWriter(to io.Writer, syntax Syntax) *Writer {
	return &Writer{out: bufio.NewWriterSize(to, 64<<10), syntax: syntax}
}

// Write holds back a line until it is whole.
func (w *Writer) Write(text []byte) (int, error) {
	for line := range bytes.Lines(text) {
		w.partial = append(w.partial, line...)
		if line[len(line)-1] == '\n' {
			w.endLine()
		}
	}
	return len(text), nil
}

// Printf writes formatted text.
func (w *Writer) Printf(format string, args ...any) { _, _ = fmt.Fprintf(w, format, args...) }

// Flush writes all that is held back.
func (w *Writer) Flush() error {
	w.endLine()
	return w.out.Flush()
}

func (w *Writer) endLine() {
	line := w.defuse(w.partial)
	// ":::" marks a related place; the runner reads no command's name from it.
	if start := bytes.TrimSpace(line); bytes.HasPrefix(start, []byte("::")) && !bytes.HasPrefix(start, []byte("::: ")) {
		_, _ = w.out.WriteString([...]string{`\`, `\`, "&#8203;"}[w.syntax])
	}
	_, _ = w.out.Write(line)
	w.partial = w.partial[:0]
}

// defuse escapes "##[", which a runner takes for a command anywhere in a line, and a CR, which would start a new line.
func (w *Writer) defuse(line []byte) []byte {
	if bytes.Contains(line, []byte("##[")) {
		line = bytes.ReplaceAll(line, []byte("##["), []byte([...]string{"## [", `#\u0023[`, "#&#35;["}[w.syntax]))
	}
	if bytes.IndexByte(line, '\r') >= 0 {
		line = bytes.ReplaceAll(line, []byte("\r"), []byte(`\r`))
	}
	return line
}

// verbatim writes whole lines that must not be respelled, and that are known to hold no command, as those of a diff.
func (w *Writer) verbatim(lines string) {
	w.endLine()
	_, _ = w.out.WriteString(lines)
}

// command writes one of our own workflow commands, whose parts are escaped already.
func (w *Writer) command(line string) { _, _ = w.out.Write(w.defuse([]byte(line + "\n"))) }

// Printable spells out the characters that would end a line, steer a terminal or reorder text.
func Printable(text string) string {
	isHidden := func(c rune) bool { return c < ' ' || c > '~' && !unicode.IsGraphic(c) }
	if !strings.ContainsFunc(text, isHidden) {
		return text
	}
	var out strings.Builder
	for _, c := range text {
		if isHidden(c) {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(c), "'"))
		} else {
			out.WriteRune(c)
		}
	}
	return out.String()
}

// The terminal styles.
const (
	bold   = "1"
	red    = "1;31"
	green  = "1;32"
	yellow = "1;33"
	blue   = "1;34"
	cyan   = "36"
)

func (w *Writer) paint(style, text string) string {
	if !w.Colour {
		return text
	}
	return "\x1b[" + style + "m" + text + "\x1b[0m"
}
