package kustomize

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strconv"

	"sigs.k8s.io/kustomize/api/resource"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fargatelint/fargatelint/sources/internal/limits/child"
)

// partSize is how many objects are built at a time. The library compares each object
// with all the others at every step, but also has a cost for each build.
const partSize = 32

// errWhole says that the parts cannot stand for the whole build.
var errWhole = errors.New("the overlay has to be built whole")

// A pieceSet holds all that its pieces need.
type pieceSet map[*piece]bool

// include adds a piece and what it needs, and returns those that are new.
func (s pieceSet) include(pieces ...*piece) (added []*piece) {
	for pending := slices.Clone(pieces); len(pending) > 0; {
		p := pending[len(pending)-1]
		if pending = pending[:len(pending)-1]; !s[p] {
			s[p] = true
			added, pending = append(added, p), append(pending, p.needs...)
		}
	}
	return added
}

func countObjects(pieces []*piece) (count int) {
	for _, p := range pieces {
		if p.isObject {
			count++
		}
	}
	return count
}

// parts divides the pieces among builds, each with about size objects. The last has
// the pieces that no object needs, since the library may refuse one of them.
func (g *graph) parts(size int) (parts [][]*piece) {
	taken := pieceSet{}
	var part []*piece
	count := 0
	for _, p := range g.pieces {
		if p.isObject && !taken[p] {
			added := taken.include(p)
			if part, count = append(part, added...), count+countObjects(added); count >= size {
				parts, part, count = append(parts, part), nil, 0
			}
		}
	}
	return append(parts, append(part, taken.include(g.pieces...)...))
}

// around returns what a part needs, and that with everything whose name it spells.
// Those objects are there to be referred to, so their own references do not matter.
func (g *graph) around(part []*piece) (needed, all pieceSet) {
	needed = pieceSet{}
	added := needed.include(append([]*piece{g.pieces[0]}, part...)...)
	all = maps.Clone(needed)
	for _, p := range added {
		for _, value := range p.values {
			g.includeName(all, value)
		}
	}
	return needed, all
}

// includeName reports whether a value is a name that the set lacked.
func (g *graph) includeName(s pieceSet, value string) bool {
	name := g.names[value]
	return name != nil && len(s.include(name)) > 0
}

// saves reports whether the parts are less work than the whole.
func (g *graph) saves(parts [][]*piece) bool {
	total := countObjects(g.pieces)
	budget := total * total
	for _, part := range parts {
		_, all := g.around(part)
		count := countObjects(slices.Collect(maps.Keys(all)))
		if budget -= count * count; budget <= 0 {
			return false
		}
	}
	return true
}

// request puts pieces together.
func (g *graph) request(s pieceSet) request {
	r, index := request{Root: g.root}, map[string]int{}
	for _, p := range slices.SortedFunc(maps.Keys(s), func(a, b *piece) int { return cmp.Compare(a.number, b.number) }) {
		if p.file == "" {
			continue
		}
		if _, started := index[p.file]; !started {
			index[p.file], r.Files = len(r.Files), append(r.Files, file{Name: p.file})
		}
		f := &r.Files[index[p.file]]
		f.Data = append(f.Data, p.text...)
	}
	return r
}

// build returns what [buildWhole] would, or [errWhole].
func (g *graph) build(parts [][]*piece) ([]byte, error) {
	lines, size := make([][]byte, len(g.pieces)), 0
	var failed []*piece
	for _, part := range parts {
		objects, err := g.buildPart(part)
		if errors.Is(err, errWhole) {
			return nil, err
		} else if err != nil {
			failed = append(failed, part...)
			continue
		}
		for _, p := range part {
			if object := objects[p]; object != nil {
				if lines[p.number], err = jsonLine(object); err != nil {
					return nil, errWhole
				}
				if size += len(lines[p.number]); size > child.Output.Max {
					return nil, child.Output
				}
			}
		}
	}
	if failed != nil {
		// Together they fail with the fault that the whole build would meet first.
		_, err := g.buildPart(failed)
		return nil, cmp.Or(err, errWhole)
	}
	return slices.Concat(lines...), nil
}

// buildPart returns the built objects by their pieces. It starts again if one of them
// holds the name of an object that was left out, as a replacement may have put it together.
func (g *graph) buildPart(part []*piece) (map[*piece]*resource.Resource, error) {
	needed, all := g.around(part)
	for {
		built, err := runLibrary(g.request(all))
		if err != nil {
			return nil, err
		}
		objects, lacked := map[*piece]*resource.Resource{}, false
		for _, object := range built {
			number, err := strconv.Atoi(object.GetAnnotations(pieceMark)[pieceMark])
			if err != nil || number < 0 || number >= len(g.pieces) || objects[g.pieces[number]] != nil || object.PipeE(yaml.ClearAnnotation(pieceMark)) != nil {
				return nil, errWhole // a patch took the mark away, and with it the object's earlier names
			}
			if objects[g.pieces[number]] = object; needed[g.pieces[number]] {
				eachScalar(object.YNode(), false, func(text string, isKey bool) { lacked = !isKey && g.includeName(all, text) || lacked })
			}
		}
		if !lacked {
			return objects, nil
		}
	}
}
