package yamljson

import (
	"sync"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// LatePlaces returns a locator for each of the documents of a YAML source, so that their trees can be freed.
// A tree takes many times the memory of its text, and most files have no finding. The source is parsed
// again the first time that a finding needs the line of a field.
func LatePlaces(source *filetext.Source, documents []*doctree.Node) []policy.Locator {
	count := len(documents)
	parse := sync.OnceValue(func() []*doctree.Node {
		again, _ := parseYAML(source, source.Text, limits.Counter{}, count) // it was counted and reported the first time
		return again
	})
	places := make([]policy.Locator, count)
	for i := range places {
		places[i] = &latePlaces{parse, i, documents[i].Span}
	}
	return places
}

type latePlaces struct {
	parse func() []*doctree.Node
	index int
	start filetext.Span
}

func (l *latePlaces) Locate(path ...string) policy.Location {
	if len(path) == 0 {
		return l.start.Locate()
	}
	return l.parse()[l.index].Locate(path...)
}
