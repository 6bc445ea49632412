package rewrite

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// A Draft is a file with edits that have yet to be saved.
type Draft struct {
	Name string
	// Saved is what the file holds.
	Saved []byte
	// old holds each saved line with its ending, and edited the text that now stands for that line.
	// Both have one more entry, for what is added at the end.
	old, edited []string
	source      *filetext.Source
}

const byteOrderMark = "\uFEFF"

// encodingOf leaves a byte-order mark in the text, so that it is written again.
func encodingOf(saved []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(saved, []byte{0xff, 0xfe}):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(saved, []byte{0xfe, 0xff}):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return encoding.Nop
}

// NewDraft returns a file of the tree, with no edits yet.
func NewDraft(tree *filetext.Tree, name string) (*Draft, error) {
	source, err := tree.Source(name)
	var saved []byte
	if err == nil {
		saved, err = tree.Bytes(name)
	}
	if err != nil {
		return nil, errors.New("it is not a file of this repository")
	}
	if !bytes.Equal(filetext.NewSource(name, filetext.DecodeBytes(saved)).Text, source.Text) {
		return nil, errors.New("the file has changed since it was read")
	}
	text, _ := encodingOf(saved).NewDecoder().Bytes(saved) // what does not decode is replaced, and such a file gets no patch
	lines := append(splitLines(string(text)), "")
	return &Draft{Name: source.File, Saved: saved, old: lines, edited: slices.Clone(lines), source: source}, nil
}

// Clone returns a draft whose further edits leave this one as it is.
func (d *Draft) Clone() *Draft {
	clone := *d
	clone.edited = slices.Clone(d.edited)
	return &clone
}

// splitLines ends a line at LF, CRLF or CR, as the readers do.
func splitLines(text string) (lines []string) {
	for text != "" {
		end := strings.IndexAny(text, "\r\n") + 1
		if end == 0 {
			end = len(text)
		} else if strings.HasPrefix(text[end-1:], "\r\n") {
			end++
		}
		lines, text = append(lines, text[:end]), text[end:]
	}
	return lines
}

// Bytes returns the file with its edits, in the encoding that it had.
func (d *Draft) Bytes() []byte {
	text, _ := encodingOf(d.Saved).NewEncoder().Bytes([]byte(strings.Join(d.edited, ""))) // UTF-16 can spell all that it decoded
	return text
}

// Apply takes edits whose lines count in the text as it is now.
func (d *Draft) Apply(edits []policy.Edit) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b policy.Edit) int { return cmp.Or(a.Line-b.Line, a.Column-b.Column) })
	number := 0
	for i, text := range d.edited {
		lines := splitLines(text)
		if i == len(d.edited)-1 {
			lines = append(lines, "")
		}
		var out strings.Builder
		for _, line := range lines {
			done := 0
			for number++; len(edits) > 0 && edits[0].Line == number; edits = edits[1:] {
				start := max(offsetOf(line, edits[0].Column), done)
				out.WriteString(line[done:start] + edits[0].Text)
				done = max(offsetOf(line, edits[0].EndColumn), start)
			}
			out.WriteString(line[done:])
		}
		d.edited[i] = out.String()
	}
}

func offsetOf(line string, column int) int {
	offset := len(line) - len(strings.TrimPrefix(line, byteOrderMark))
	for range column - 1 {
		_, width := utf8.DecodeRuneInString(line[offset:])
		offset += width
	}
	return offset
}
