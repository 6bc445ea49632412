package holes

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// mostHoles bounds the work of comparing two values. The last hole stands for all that follows it.
const mostHoles = 32

// A Builder joins values into one string, and keeps the known text around their holes.
// The zero Builder is the empty string.
type Builder struct {
	// closed holds each hole so far with the text before it, and end the text after the last.
	closed    []policy.Value
	end       strings.Builder
	sensitive bool
	fromEnv   string
}

// Add appends a value.
func (b *Builder) Add(value policy.Value) {
	b.sensitive, b.fromEnv = b.sensitive || value.Sensitive, cmp.Or(b.fromEnv, value.FromEnv)
	for part := &value; part != nil && len(b.closed) < mostHoles; part = part.Rest {
		b.end.WriteString(part.Text)
		if part.IsKnown() {
			return
		}
		b.closed = append(b.closed, policy.Value{Text: b.end.String(), Unknown: part.Unknown})
		b.end.Reset()
	}
}

// Value returns the string. If any part was sensitive, all of it is.
func (b *Builder) Value() policy.Value {
	value := policy.Value{Text: b.end.String(), Sensitive: b.sensitive, FromEnv: b.fromEnv}
	for _, part := range slices.Backward(b.closed) {
		rest := value
		value.Text, value.Unknown, value.Rest = part.Text, part.Unknown, nil
		if !rest.Is("") {
			value.Rest = &rest
		}
	}
	return value
}
