package helm

import (
	"strings"
	"unicode"

	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

var separator = lazy.Regexp(`(?m)^---\s*`)

// separated returns a template's output as YAML with the documents that Helm finds in it. Helm cuts at
// every line that starts with ---, whatever follows on it, and trims the start of each piece.
func separated(output string) string {
	output = strings.TrimLeftFunc(output, unicode.IsSpace)
	if !strings.Contains(output, "---") {
		return output
	}
	return separator().ReplaceAllLiteralString(output, "---\n")
}
