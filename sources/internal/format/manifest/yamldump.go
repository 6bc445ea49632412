package manifest

import (
	"bytes"
	"regexp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

var yamlAnchor = regexp.MustCompile(`(?m)(?::|^ *-) &\w`)

// SplitYAMLList cuts a large list, as kubectl writes it, into lists of a few
// items each. The tree of a YAML document takes dozens of times the memory of
// its text, and the parts can be parsed one at a time and on every core. Any
// other source comes back whole.
func SplitYAMLList(source *filetext.Source) []*filetext.Source {
	const opening, closing = "apiVersion: v1\nitems:\n", "kind: List\n"
	text := source.Text
	if len(text) < exactPlacesWithin || !bytes.HasPrefix(text, []byte(opening+"- ")) {
		return []*filetext.Source{source}
	}
	end := bytes.LastIndex(text, []byte("\n"+closing)) + 1
	if end == 0 || bytes.Contains(text, []byte("\n---")) || bytes.Contains(text, []byte(" &")) && yamlAnchor.Match(text) {
		return []*filetext.Source{source}
	}
	var parts []*filetext.Source
	linesBefore := 0
	for items := text[len(opening):end]; len(items) > 0; {
		size := len(items)
		if size > batchBytes {
			if next := bytes.Index(items[batchBytes:], []byte("\n- ")); next >= 0 {
				size = batchBytes + next + 1
			}
		}
		parts = append(parts, &filetext.Source{
			File: source.File, Untracked: source.Untracked, LinesBefore: linesBefore, Account: source.Account,
			Text: bytes.Join([][]byte{[]byte(opening), items[:size], []byte(closing)}, nil),
		})
		linesBefore += bytes.Count(items[:size], []byte("\n"))
		items = items[size:]
	}
	return parts
}

// Compact lets go of the documents behind observed pods, as a stream does, and
// keeps only the place of each one's name.
func Compact(workloads []*policy.Workload) {
	for i, w := range workloads {
		if w.Observed() {
			w.Source = w.Locate()
			if i > 0 {
				shareReplica(workloads[i-1], w)
			}
		}
	}
}
