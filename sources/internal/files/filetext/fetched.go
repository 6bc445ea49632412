package filetext

import (
	"github.com/fargatelint/fargatelint/sources/internal/limits/parallel"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// CanFetch reports whether the user asked for remote sources to be fetched.
func (t *Tree) CanFetch() bool { return t.shared().Fetcher != nil }

// OfferFetch puts --fetch before another remedy, unless it was passed.
func (t *Tree) OfferFetch(remedy string) string {
	if t.CanFetch() {
		return remedy
	}
	return "pass --fetch, or " + remedy
}

// Fetch adds a remote source to the tree. It needs [Tree.CanFetch].
func (t *Tree) Fetch(source remote.Source) (remote.Fetched, error) { return t.shared().Fetcher(source) }

// Prefetch starts on a source that is sure to be asked for, so that several are fetched side by side.
func (t *Tree) Prefetch(source remote.Source) {
	if t.CanFetch() {
		// The reader that asks gets the same error, or the same panic.
		parallel.Start(func() (remote.Fetched, error) { return t.Fetch(source) })
	}
}

// HideSecret keeps the line of an address out of every snippet, if the address may hold a secret.
func (s Span) HideSecret(address string) {
	if s.Source != nil && remote.HasSecret(address) {
		s.Source.Hide(int(s.Line), int(s.Line))
	}
}

// SourceFor is [Tree.Source] for a file that may have been fetched. The user cannot open such
// a file, so every place in it is reported as askedAt.
func (t *Tree) SourceFor(name string, askedAt Span) (*Source, error) {
	source, err := t.Source(name)
	if err != nil || !source.isFetched {
		return source, err
	}
	return &Source{File: name, Text: source.Text, Account: source.Account, isFetched: true, askedAt: askedAt}, nil
}

// Fetched returns a place for what s asked to have fetched. It is reported as s, but is no value to rewrite.
func (s Span) Fetched() Span {
	return Span{Source: &Source{Account: s.Account(), isFetched: true, askedAt: s}}
}
