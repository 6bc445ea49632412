package yamljson

import (
	"bytes"
	"sync"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// Parsed is a YAML text and what [ParseYAML] makes of it. It may be shared, so nothing in it may be changed.
type Parsed struct {
	Text      []byte
	Documents []*doctree.Node
	Errors    []*SyntaxError
}

// A reading keeps a result from its second use on. Most files are used once, and their trees would only take up memory.
type reading struct {
	mu      sync.Mutex
	wasUsed bool
	kept    *Parsed
}

type readings struct{ whole, withoutSchemas reading }

func (r *reading) get(parse func() Parsed) Parsed {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.kept != nil {
		return *r.kept
	}
	parsed := parse()
	if r.wasUsed && len(parsed.Errors) == 0 { // an error may be a limit of the run
		r.kept = &parsed
	}
	r.wasUsed = true
	return parsed
}

// Shared parses a file that many inputs may use, such as a base of Kustomize.
func Shared(source *filetext.Source) Parsed {
	return filetext.Attached[readings](source).whole.get(func() Parsed {
		documents, errs := ParseYAML(source)
		return Parsed{source.Text, documents, errs}
	})
}

// SharedWithoutSchemas is [Shared], but empties the schemas of CustomResourceDefinitions. They can
// take megabytes, and no rule reads them.
func SharedWithoutSchemas(source *filetext.Source) Parsed {
	if !bytes.Contains(source.Text, []byte(SchemaKey)) {
		return Shared(source)
	}
	return filetext.Attached[readings](source).withoutSchemas.get(func() Parsed {
		text := withoutSchemas(source.Text)
		documents, errs := parseText(source, text)
		if len(errs) > 0 { // as when an anchor was in a schema
			return Shared(source)
		}
		return Parsed{text, documents, nil}
	})
}

// SchemaKey is the field that holds the schema of a CustomResourceDefinition.
const SchemaKey = "openAPIV3Schema"

// withoutSchemas leaves empty lines in the place of each schema, so that all else keeps its line.
func withoutSchemas(text []byte) (rest []byte) {
	const outside = -1
	isDefinition, schemaIndent := false, outside
	for line := range bytes.Lines(text) {
		content := bytes.TrimLeft(line, " ")
		indent, content := len(line)-len(content), bytes.TrimSpace(content)
		if schemaIndent != outside && (indent > schemaIndent || len(content) == 0 || content[0] == '#') {
			rest = append(rest, '\n')
			continue
		}
		schemaIndent = outside
		switch {
		case isMarker(line, "---"):
			isDefinition = false
		case indent == 0 && string(content) == "kind: CustomResourceDefinition":
			isDefinition = true
		case isDefinition && string(content) == SchemaKey+":":
			schemaIndent = indent
			line = append(bytes.Clone(line[:indent]), SchemaKey+": {}\n"...)
		}
		rest = append(rest, line...)
	}
	return rest
}
