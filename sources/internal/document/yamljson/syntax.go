// Package yamljson parses YAML and JSON into document trees, with the meaning that kubectl gives them.
package yamljson

import (
	"errors"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// A SyntaxError is text that cannot be parsed, or that is past a [Limit].
type SyntaxError struct {
	Span filetext.Span
	Err  error
	// Document is the text of the YAML document that does not parse.
	Document []byte
	// IsJSON is set if the text was parsed as JSON. The span then starts at the very character that is wrong.
	IsJSON bool
}

func (e *SyntaxError) Error() string { return e.Err.Error() }
func (e *SyntaxError) Unwrap() error { return e.Err }

// Problem returns the error as a finding.
func (e *SyntaxError) Problem() policy.Problem {
	if limit, ok := errors.AsType[limits.Limit](e.Err); ok {
		return limit.Problem(e.Span)
	}
	return policy.Problem{Message: e.Error(), Fix: "correct the syntax", IsSyntax: true, Origin: e.Span}
}

func pastLimit(limit limits.Limit, at filetext.Span) *SyntaxError {
	return &SyntaxError{Span: at, Err: limit}
}

// lastWins keeps only the last member of each key, as kubectl does.
func lastWins(members []*doctree.Node) []*doctree.Node {
	const fewEnoughToScan = 16
	kept := members[:0]
	if len(members) <= fewEnoughToScan {
		for _, member := range members {
			kept = doctree.SetMember(kept, member)
		}
		return kept
	}
	index := make(map[string]int, len(members))
	for _, member := range members {
		if i, seen := index[member.Key]; seen {
			kept[i] = member
			continue
		}
		index[member.Key] = len(kept)
		kept = append(kept, member)
	}
	return kept
}
