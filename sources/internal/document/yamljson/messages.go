package yamljson

import (
	"bytes"
	"errors"
	"io"
	"regexp"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// The text that does not parse may be a password, so no message made here quotes any of it.

var (
	yamlErrorLine = lazy.Regexp(`^yaml: (?:line (\d+): )?`)
	// unknownAnchor is the only message of the YAML parser that quotes its input, and it has no line.
	unknownAnchor = lazy.Regexp(`^yaml: unknown anchor '(.*)' referenced`)
)

// explainYAML returns the line of the document, from 1, and the message for an error of the YAML parser.
func explainYAML(err error, document []byte) (line int, message string) {
	if match := unknownAnchor().FindStringSubmatch(err.Error()); match != nil {
		return aliasLine(document, match[1]), "a value that starts with * is an alias, and no anchor has its name; quote it if it is text"
	}
	if match := yamlErrorLine().FindStringSubmatch(err.Error()); match != nil {
		line, _ = strconv.Atoi(match[1])
	}
	lines := bytes.Count(bytes.TrimRight(document, "\n"), []byte("\n")) + 1
	return min(max(line, 1), lines), yamlErrorLine().ReplaceAllString(err.Error(), "")
}

// aliasLine returns the first line on which *name stands where a value can start, or 1.
func aliasLine(document []byte, name string) int {
	alias, err := regexp.Compile(`(?m)^(?:[^#\n]*(?:[:?-][ \t]|[\[{,]))?[ \t]*\*` + regexp.QuoteMeta(name) + `(?:[^\w-]|$)`)
	if err != nil {
		return 1 // the name is too long for a pattern
	}
	at := alias.FindIndex(document)
	if at == nil {
		return 1
	}
	return 1 + bytes.Count(document[:at[0]], []byte("\n"))
}

// jsonQuotation is where the JSON parser quotes its input: the 'x' of "invalid character 'x' after
// object value", and the literal that it took a bare word for, which tells how the word starts.
var jsonQuotation = lazy.Regexp(" ['\"`].*?['\"`]( (?:at|after|in string|in number)\\b.*)$| ['\"`].*")

// JSONError words an error of the JSON parser for the user.
func JSONError(err error, at filetext.Span) *SyntaxError {
	limit, isPast := errors.AsType[limits.Limit](err)
	syntax, isSyntax := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case isPast:
		err = limit
	case errors.Is(err, io.ErrUnexpectedEOF):
		err = errors.New("malformed JSON: the text ends too early, as if it had been cut off")
	case isSyntax && syntax.Err != nil:
		err = errors.New("malformed JSON: " + jsonQuotation().ReplaceAllString(syntax.Err.Error(), "$1"))
	}
	return &SyntaxError{Span: at, Err: err, IsJSON: true}
}

// secretPlace matches a key under which a secret may stand, such as env: or "password":.
var secretPlace = lazy.Regexp(`(?i)(?:\b(?:env|args|command|data|stringData|literals|value)|(?:passw|secret|token|credential|api.?key)[\w.-]*)["']?\s*:`)

// hideIfSecret keeps the line of a syntax error out of snippets if it may hold a secret. Indentation
// cannot be trusted in a document that does not parse, so any line from the first [secretPlace] on may.
func hideIfSecret(at filetext.Span, document []byte, linesBefore int) {
	place := secretPlace().FindIndex(document)
	if place == nil {
		return
	}
	firstLine := linesBefore + 1 + bytes.Count(document[:place[0]], []byte("\n"))
	if line := int(at.Line); line >= firstLine {
		at.Source.Hide(line, line)
	}
}
