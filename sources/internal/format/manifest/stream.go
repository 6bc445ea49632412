package manifest

import (
	"bytes"
	"errors"
	"io"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// StartsJSONList reports whether head is the start of a JSON list of objects:
// "items" comes after nothing but apiVersion, kind and metadata.
func StartsJSONList(head []byte) bool {
	if !bytes.Contains(head, []byte(`"items"`)) {
		return false // which spares most files a decoder
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(head), yamljson.LenientJSON...)
	if token, err := decoder.ReadToken(); err != nil || token.Kind() != '{' {
		return false
	}
	for {
		name, err := decoder.ReadToken()
		if err != nil || name.Kind() != '"' {
			return false
		}
		switch name.String() {
		case "items":
			return decoder.PeekKind() == '[' || decoder.PeekKind() == 0
		case "apiVersion", "kind", "metadata":
			if decoder.SkipValue() != nil {
				return false
			}
		default:
			return false
		}
	}
}

// StreamJSON reads JSON lists, one after another, without holding their text.
// It reports false if they turn out not to be lists of Kubernetes objects.
// Items other than pods come back as documents.
func StreamJSON(from io.Reader, file string, untracked bool) (input.Result, bool) {
	s := &stream{file: file, untracked: untracked, text: follower{from: from, cursor: yamljson.Cursor{Line: 1, Column: 1}}}
	s.decoder = jsontext.NewDecoder(&s.text, yamljson.LenientJSON...)
	for {
		err := s.list()
		switch {
		case errors.Is(err, io.EOF):
			return s.result, s.isOurs
		case err != nil:
			if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
				s.text.advance(min(syntax.ByteOffset, s.text.offset+int64(len(bytes.TrimRight(s.text.pending.Bytes(), " \r\n")))))
			}
			s.result.Problems = append(s.result.Problems, yamljson.JSONError(err, s.here()).Problem())
			return s.result, s.isOurs
		}
	}
}

type stream struct {
	file      string
	untracked bool
	text      follower
	decoder   *jsontext.Decoder
	result    input.Result
	isOurs    bool
	kept      atomic.Int64
}

func (s *stream) here() filetext.Span {
	return (&filetext.Source{File: s.file, Untracked: s.untracked}).At(s.text.cursor.Line, s.text.cursor.Column)
}

// list reads one top-level value. Its items are decoded on every core meanwhile.
func (s *stream) list() (err error) {
	if s.decoder.PeekKind() != '{' {
		if err := s.decoder.SkipValue(); err != nil {
			return err
		}
		return errors.New("malformed JSON: a list is followed by something that is not an object")
	}
	_, _ = s.decoder.ReadToken() // the brace that was just peeked
	s.text.advance(s.decoder.InputOffset() - 1)
	start := s.here()

	header := &doctree.Node{Kind: doctree.Map, Span: start}
	var batches []*batch
	hasItems := false
	defer func() {
		apiVersion, kind := header.Scalar("apiVersion"), header.Scalar("kind")
		if !hasItems {
			s.result.Documents = append(s.result.Documents, input.Document{Root: header})
		} else if isListHeader(apiVersion, kind) {
			s.isOurs = true
			for _, b := range batches {
				b.finish(&s.result, apiVersion, kind)
			}
			if err == nil {
				s.result.Add(listItems(input.Document{Root: header}))
			}
		}
	}()
	for s.decoder.PeekKind() != '}' {
		token, err := s.decoder.ReadToken()
		if err != nil {
			return err
		}
		name := token.String()
		if name == "items" && s.decoder.PeekKind() == '[' {
			hasItems = true
			if batches, err = s.items(header.Scalar("apiVersion"), header.Scalar("kind")); err != nil {
				return err
			}
			continue
		}
		member, err := s.next()
		if err != nil {
			return err
		}
		node, syntaxErr := member.parse()
		if syntaxErr != nil {
			return syntaxErr.Err
		}
		node.Key = name
		header.Children = append(header.Children, node)
	}
	_, err = s.decoder.ReadToken()
	return err
}

// next returns the next value, whose text lasts until the next read.
func (s *stream) next() (*item, error) {
	text, err := s.decoder.ReadValue()
	if err != nil {
		return nil, err
	}
	if len(text) > limits.FileSize.Max {
		return nil, limits.FileSize
	}
	end := s.decoder.InputOffset()
	s.text.advance(end - int64(len(text)))
	next := &item{text: text, at: policy.Location{
		File: s.file, Untracked: s.untracked, Line: s.text.cursor.Line, Column: s.text.cursor.Column,
	}}
	s.text.advance(end)
	return next, nil
}

func (s *stream) items(apiVersion, listKind string) ([]*batch, error) {
	work := make(chan *batch, runtime.GOMAXPROCS(0))
	var workers sync.WaitGroup
	for range cap(work) {
		workers.Go(func() {
			for b := range work {
				b.decode(apiVersion, listKind, &s.kept)
			}
		})
	}
	batches := []*batch{newBatch()}
	defer func() {
		work <- batches[len(batches)-1]
		close(work)
		workers.Wait()
	}()

	_, _ = s.decoder.ReadToken() // the bracket that was just peeked
	for s.decoder.PeekKind() != ']' {
		next, err := s.next()
		if err != nil {
			return batches, err
		}
		if s.kept.Load() > int64(otherValues.Max) {
			return nil, otherValues
		}
		next.keepsText = s.decoder.InputOffset() < exactPlacesWithin
		if last := batches[len(batches)-1]; last.add(next) {
			work <- last
			batches = append(batches, newBatch())
		}
	}
	_, err := s.decoder.ReadToken()
	return batches, err
}

// A follower keeps the line and column of a stream, and bounds one value's size.
type follower struct {
	from    io.Reader
	pending bytes.Buffer // read, but not yet passed
	offset  int64
	cursor  yamljson.Cursor
}

func (f *follower) Read(p []byte) (int, error) {
	if f.pending.Len() > limits.FileSize.Max {
		return 0, limits.FileSize
	}
	n, err := f.from.Read(p)
	f.pending.Write(p[:n])
	return n, err
}

func (f *follower) advance(to int64) {
	if to > f.offset {
		f.cursor.Advance(f.pending.Next(int(to - f.offset)))
		f.offset = to
	}
}
