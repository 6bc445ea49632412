package yamljson

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// noBreakSpace comes with text that is copied from a web page or a chat. It looks like a space, and is a letter to a parser.
const noBreakSpace = "\u00a0"

// misplacedSpace finds one in the indentation of a line, or after its key.
var misplacedSpace = lazy.Regexp(`(?m)^[ \t-]*(?:[^\s#:]+: *)?\x{a0}`)

// RefuseNoBreakSpaces takes what came of parsing a source, and names a no-break space that may have caused an error.
// A document that is indented with them may parse, with its keys in the wrong places. It becomes an error too.
func RefuseNoBreakSpaces(source *filetext.Source, documents []*doctree.Node, errs []*SyntaxError) ([]*doctree.Node, []*SyntaxError) {
	if !bytes.Contains(source.Text, []byte(noBreakSpace)) {
		return documents, errs
	}
	for _, err := range errs {
		nameNoBreakSpace(source, err)
	}
	var sound []*doctree.Node
	for _, document := range documents {
		var indented *doctree.Node
		document.Walk(func(n *doctree.Node) {
			if indented == nil && strings.HasPrefix(n.Key, noBreakSpace) {
				indented = n
			}
		})
		if indented == nil {
			sound = append(sound, document)
			continue
		}
		hideIfSecret(indented.Span, source.Text, source.LinesBefore)
		errs = append(errs, &SyntaxError{Span: indented.Span, Err: errors.New("malformed YAML: the line is indented with no-break spaces, not plain ones")})
	}
	return sound, errs
}

func nameNoBreakSpace(source *filetext.Source, err *SyntaxError) {
	text := err.Document
	if text == nil {
		text = source.Text
	}
	at := misplacedSpace().FindIndex(text)
	if at == nil {
		return
	}
	offset := max(bytes.Index(source.Text, text), 0) + at[0]
	line := source.LinesBefore + 1 + bytes.Count(source.Text[:offset], []byte("\n"))
	err.Err = fmt.Errorf("%w (line %d has a no-break space in the place of a plain one)", err.Err, line)
}
