package filetext

import (
	"bytes"
	"io"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// maxSnippet keeps a minified file out of the report.
const maxSnippet = 400

// Decode returns r as UTF-8, going by its byte-order mark.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(transform.Nop))
}

// DecodeBytes is [Decode] for text that is at hand. The result is a copy.
func DecodeBytes(text []byte) []byte {
	decoded, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), text) // what does not decode is replaced
	return decoded
}

// A Source is the text of a file, or of a part of one. It is safe for concurrent use.
type Source struct {
	File      string
	Text      []byte // UTF-8, with lines that end in LF
	Untracked bool
	// LinesBefore is the number of lines of File that come before Text.
	LinesBefore int
	// Account is charged for what the text expands to.
	Account limits.Account

	// isFetched is set for a remote source's text, whose places are all askedAt.
	isFetched bool
	askedAt   Span

	// attached holds what [Attached] gives, by its type.
	attached sync.Map

	digest string
	mu     sync.Mutex
	starts []int
	hidden [][2]int
	// judged remembers [Source.HoldsSecret], since a place is located many times.
	judged map[int]bool
}

// Attached returns the source's one value of a type, which starts as zero. A parser keeps its result there.
func Attached[T any](s *Source) *T {
	value, _ := s.attached.LoadOrStore(reflect.TypeFor[T](), new(T))
	return value.(*T)
}

var markAfterNewline = []byte("\n\uFEFF")

// NewSource returns the source for text that is already UTF-8.
func NewSource(file string, text []byte) *Source {
	if bytes.IndexByte(text, '\r') >= 0 {
		text = []byte(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(text)))
	}
	if bytes.Contains(text, markAfterNewline) { // files were joined
		text = bytes.ReplaceAll(text, markAfterNewline, []byte("\n"))
	}
	if !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte("\uFFFD"))
	}
	return &Source{File: file, Text: text}
}

// Hide keeps the given lines out of every snippet, because they hold a secret.
// Places are worked out after all reading is done, so the order does not matter.
func (s *Source) Hide(firstLine, lastLine int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hidden = append(s.hidden, [2]int{firstLine, lastLine})
	clear(s.judged)
}

// HideAll is [Source.Hide] for a script, in which any word may be a secret.
func (s *Source) HideAll() {
	if !s.isHidden(math.MaxInt) {
		s.Hide(1, math.MaxInt)
	}
}

// Line returns the text of a line of the file, counted from 1. It is nil if there is no such line.
func (s *Source) Line(number int) []byte {
	start, end := s.LineStart(number), s.LineStart(number+1)
	if start == end {
		return nil
	}
	return bytes.TrimSuffix(s.Text[start:end], []byte("\n"))
}

// LineStart returns the offset in Text at which a line of the file starts. Past the last line it is the end of Text.
func (s *Source) LineStart(number int) int {
	starts := s.lineStarts()
	index := number - s.LinesBefore - 1
	if index >= len(starts) {
		return len(s.Text)
	}
	return starts[max(index, 0)]
}

// LineOf returns the line of the file that holds an offset in Text.
func (s *Source) LineOf(offset int) int {
	index, isStart := slices.BinarySearch(s.lineStarts(), offset)
	if isStart {
		index++
	}
	return index + s.LinesBefore
}

func (s *Source) lineStarts() []int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.starts == nil {
		s.starts = make([]int, 1, bytes.Count(s.Text, []byte("\n"))+1)
		for line := range bytes.Lines(s.Text) {
			if line[len(line)-1] == '\n' {
				s.starts = append(s.starts, s.starts[len(s.starts)-1]+len(line))
			}
		}
	}
	return s.starts
}

// isHidden reports whether [Source.Hide] was given a line.
func (s *Source) isHidden(number int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.hidden, func(lines [2]int) bool { return lines[0] <= number && number <= lines[1] })
}

func (s *Source) snippet(number int) string {
	line := s.Line(number)
	if len(line) > maxSnippet || s.holdsSecretOnce(number) {
		return ""
	}
	return string(bytes.TrimRight(line, " \t"))
}

// At returns the span from a column to the end of its line.
func (s *Source) At(line, column int) Span {
	return Span{Source: s, Line: int32(line), Column: int32(column)}
}

// A Span is a part of one line of a source. The zero Span is no place.
type Span struct {
	Source       *Source
	Line, Column int32 // from 1; a Column of 0 is the first character that is not blank
	EndColumn    int32 // just past the span; 0 is the end of the line
	// AtKey is set if the span starts at the key of a YAML or JSON value.
	AtKey bool
	// Tracer is as in [policy.Location].
	Tracer *policy.Tracer
}

// Account returns that of the span's source.
func (s Span) Account() limits.Account {
	if s.Source == nil {
		return limits.Account{}
	}
	return s.Source.Account
}

// Holds returns the source for a text that is written, or computed, at a span.
func (s Span) Holds(text []byte) *Source {
	source := NewSource("", text)
	source.Account = s.Account()
	return source
}

// Locate implements [policy.Locator].
func (s Span) Locate(...string) policy.Location {
	if s.Source == nil {
		return policy.Location{}
	}
	if s.Source.isFetched {
		at := s.Source.askedAt.Locate()
		at.Tracer = s.Tracer
		return at
	}
	at := policy.Location{
		File: s.Source.File, Untracked: s.Source.Untracked,
		Line: max(1, int(s.Line)), Column: int(s.Column), EndColumn: int(s.EndColumn), Tracer: s.Tracer,
	}
	at.Snippet = s.Source.snippet(at.Line)
	if at.Column == 0 {
		at.Column = 1 + len(at.Snippet) - len(strings.TrimLeft(at.Snippet, " \t"))
	}
	if end := utf8.RuneCountInString(at.Snippet) + 1; at.EndColumn == 0 || at.Snippet != "" && at.EndColumn > end {
		at.EndColumn = end
	}
	at.EndColumn = max(at.EndColumn, at.Column+1)
	return at
}

func (s *Source) holdsSecretOnce(number int) bool {
	s.mu.Lock()
	holds, isJudged := s.judged[number]
	s.mu.Unlock()
	if isJudged {
		return holds
	}
	holds = s.HoldsSecret(number)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.judged == nil {
		s.judged = map[int]bool{}
	}
	s.judged[number] = holds
	return holds
}
