package kustomize

import (
	"slices"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// A piece is a stretch of one file of a request, such as an object or an entry of
// a list. The pieces that some objects need, put together in order, are a smaller
// request that gives the same for those objects.
//
// A name is a piece with no text. It needs every object that ever has that name,
// and each patch for it. They all need it in turn, so they are built together.
type piece struct {
	// number is the piece's place in the order in which Kustomize works.
	number int
	file   string
	text   []byte
	needs  []*piece
	// values are the scalars in the text. Any of them may be a name or an image.
	values   []string
	within   *resourceSet
	isObject bool
}

func (p *piece) need(others ...*piece) { p.needs = append(p.needs, others...) }

// A resourceSet is what a kustomization and its components work on.
type resourceSet struct {
	outer   *resourceSet
	objects []*member
	// images holds the entries of "images" by the last part of their name.
	images map[string][]*piece
}

// A member is an object of a set.
type member struct {
	*piece
	kind string
	// names are those that it has had, the present one last.
	names []string
	// written and namespace are its namespace at first and now.
	written, namespace string
	isClusterScoped    bool
}

// A graph is a request, cut into pieces.
type graph struct {
	root   string
	pieces []*piece
	names  map[string]*piece
	// whole is set if we cannot tell which pieces an object needs.
	whole bool
	// deleted holds the names and kinds that a patch may delete, and "" if it may delete any.
	deleted map[string]bool
}

var (
	// Kustomize keeps an object's earlier names in annotations of this domain.
	internalKey = lazy.Regexp(`internal\.config\.kubernetes\.io(?:(?:/|~1)fargatelint-\d+)?`)
	hashSuffix  = lazy.Regexp(`-[2456789bcdfghkmt]{10}$`)
	plainImage  = lazy.Regexp(`^(?:[\w.:-]+/)*([\w-]+)$`)
)

// add adds a piece. parsed is what its text says, if that matters.
func (g *graph) add(file string, text []byte, parsed *yaml.RNode, within *resourceSet, needs ...*piece) *piece {
	p := &piece{number: len(g.pieces), file: file, text: text, within: within, needs: needs}
	g.pieces = append(g.pieces, p)
	eachScalar(parsed.YNode(), false, func(text string, isKey bool) {
		if !isKey {
			p.values = append(p.values, text)
		}
		if strings.Contains(text, "internal.") {
			g.whole = g.whole || slices.Contains(internalKey().FindAllString(text, -1), "internal.config.kubernetes.io")
		}
	})
	return p
}

func eachScalar(n *yaml.Node, isKey bool, visit func(text string, isKey bool)) {
	if n == nil {
		return
	}
	if n.Kind == yaml.ScalarNode {
		visit(n.Value, isKey)
	}
	for i, child := range n.Content {
		eachScalar(child, n.Kind == yaml.MappingNode && i%2 == 0, visit)
	}
}

func (g *graph) name(text string) *piece {
	if g.names[text] == nil {
		g.names[text] = g.add("", nil, nil, nil)
	}
	return g.names[text]
}

// tie has a piece built with everything of a name.
func (g *graph) tie(p *piece, name string) {
	p.need(g.name(name))
	g.name(name).need(p)
}

// call gives an object a name. One that ends like a hash may turn out to be a generated object's.
func (g *graph) call(m *member, name string) {
	m.names = append(m.names, name)
	g.tie(m.piece, name)
	if at := hashSuffix().FindStringIndex(name); at != nil {
		g.tie(m.piece, name[:at[0]])
	}
}

// linkImages has each piece need the entries of "images" that may match one of its values.
func (g *graph) linkImages() {
	isSeparator := func(r rune) bool { return r == '/' || r == ':' || r == '@' }
	for _, p := range g.pieces {
		for set := p.within; set != nil; set = set.outer {
			if len(set.images) == 0 {
				continue
			}
			for _, value := range p.values {
				for word := range strings.FieldsFuncSeq(value, isSeparator) {
					p.need(set.images[word]...)
				}
			}
		}
	}
}

// linkNamespaces has a namespace's name need one object of those that start in it
// and end in the same other. Kustomize reads a reference with a namespace, such as
// a RoleBinding's subject, in one way if any object started there, and in another if none did.
func (g *graph) linkNamespaces(objects []*member) {
	linked := map[[2]string]bool{}
	for _, m := range objects {
		if move := [2]string{m.written, m.namespace}; !m.isClusterScoped && !linked[move] {
			g.name(m.written).need(m.piece)
			linked[move] = !g.mayDelete(m)
		}
	}
}

func (g *graph) mayDelete(m *member) bool {
	return g.deleted[""] || g.deleted[m.kind] || slices.ContainsFunc(m.names, func(name string) bool { return g.deleted[name] })
}
