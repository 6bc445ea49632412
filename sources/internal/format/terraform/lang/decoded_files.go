package lang

import (
	"sync"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// DecodedFiles holds what yamldecode(file(...)) and jsondecode(file(...)) give, so that
// many roots can read one large file for the work of one. It is safe for concurrent use.
type DecodedFiles struct{ values sync.Map }

type decodedKey struct {
	function string
	file     *filetext.Source
}

// decodedFile returns the shared result for a text that is the whole of a file. It returns nil for
// any other text, and for a file that does not decode, whose fault each caller reports in its own words.
func (c call) decodedFile(text *Value, parse func(*decoder) (*Value, error)) *Value {
	if c.Decoded == nil || text.Kind != String || len(text.Files) != 1 {
		return nil
	}
	file := text.Files[0]
	if remote.IsFetched(file.File) || text.Text != string(file.Text) {
		return nil
	}
	decode, _ := c.Decoded.values.LoadOrStore(decodedKey{c.name, file}, sync.OnceValue(func() *Value {
		// The work counts for the file, since it is chance which root asks first.
		own := NewEvaluator(c.Tree.View(), file.File)
		d := own.frame(nil, Scope{}, file.File).newDecoder(fileText(file))
		if d.unreadable {
			return nil
		}
		v, err := parse(d)
		if err != nil || d.failed || own.stopped || v.Why != nil {
			return nil
		}
		return v
	}))
	return decode.(func() *Value)()
}
