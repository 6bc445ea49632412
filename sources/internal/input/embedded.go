package input

import (
	"errors"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// An Unpacker parses the YAML or JSON that a document holds in its strings.
// All that it parses shares one [DocumentValues] limit.
type Unpacker struct{ values int }

// Unpack returns the first document in a string, placed at the string and as
// sensitive. If what, such as "yaml_body", is malformed, it records that in r
// and returns an unknown. Any other kind of node is returned as it is.
func (u *Unpacker) Unpack(r *Result, text *doctree.Node, what string) *doctree.Node {
	if !text.Is(doctree.String) {
		return text
	}
	malformed := doctree.NewUnknown(policy.Malformed, text.Span)
	if u.values > limits.DocumentValues.Max {
		return malformed
	}
	documents, errs := yamljson.ParseYAML(text.Span.Holds([]byte(text.Text)))
	if len(errs) > 0 {
		if limit, past := errors.AsType[limits.Limit](errs[0]); past {
			u.values += limit.Max
			r.Problems = append(r.Problems, limit.Problem(text))
		} else if text.Sensitive {
			// The parser's message may quote the text.
			r.Invalidf(text, "correct the syntax", "%s is malformed YAML", what)
		} else {
			r.Invalidf(text, "correct the syntax", "line %d of %s: %v", errs[0].Span.Line, what, errs[0])
		}
		return malformed
	}
	for _, document := range documents {
		document.Walk(func(n *doctree.Node) {
			n.Span, n.Sensitive, n.FromEnv = text.Span, text.Sensitive, text.FromEnv
			u.values++
		})
	}
	if u.values > limits.DocumentValues.Max {
		r.Problems = append(r.Problems, limits.DocumentValues.Problem(text))
		return malformed
	}
	if len(documents) == 0 {
		return nil
	}
	return documents[0]
}
