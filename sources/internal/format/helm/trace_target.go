package helm

import (
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// A target is the field that is being traced, as it is with every value.
type target struct {
	// documents are those of its template.
	documents []*doctree.Node
	// way holds its document first and the field last.
	way []*doctree.Node
}

// newTarget returns nil if the field is not in the documents.
func newTarget(f *field, documents []*doctree.Node) *target {
	t, siblings := &target{documents: documents}, documents
	if f.parent != nil {
		t = newTarget(f.parent, documents)
		if t == nil {
			return nil
		}
		siblings = t.node().Children
	}
	// An index counts only in a list, since a map loses the members whose keys are unknown.
	i := f.index
	if f.key != "" {
		i = slices.IndexFunc(siblings, func(n *doctree.Node) bool { return n.Key == f.key })
	}
	if i < 0 || i >= len(siblings) {
		return nil
	}
	t.way = append(t.way, siblings[i])
	return t
}

func (t *target) node() *doctree.Node { return t.way[len(t.way)-1] }

// find returns the field in another rendering of its template, or nil, and how many steps of the way to it are there.
func (t *target) find(others []*doctree.Node) (twin *doctree.Node, depth int) {
	twins, _ := pairDocuments(t.documents, others)
	twin = twins[slices.Index(t.documents, t.way[0])]
	for twin != nil {
		depth++
		if depth == len(t.way) {
			break
		}
		twin = counterpart(t.way[depth], t.way[depth-1], twin)
	}
	return twin, depth
}

// counterpart returns the child of other that stands for n, a child of parent. It may be nil.
func counterpart(n, parent, other *doctree.Node) *doctree.Node {
	if parent.Is(doctree.Map) {
		if member := other.Get(n.Key); !member.Is(doctree.Null) {
			return member
		}
		return nil
	}
	i := slices.IndexFunc(other.Children, func(item *doctree.Node) bool { return identity(item) == identity(n) })
	if i < 0 && len(other.Children) == len(parent.Children) {
		i = slices.Index(parent.Children, n)
	}
	if i < 0 {
		return nil
	}
	return other.Children[i]
}

// isShapedBy reports whether a value, whose keys are names, is to blame for a field that is still there
// without it, as twin. Many values change something in a container or a spec, and are not the fault.
func (t *target) isShapedBy(value *doctree.Node, names []string, twin *doctree.Node) bool {
	n := t.node()
	isOwnName := len(t.way) == 3 && t.way[1].Key == "metadata" && n.Key == "name"
	switch {
	case isOwnName || len(t.way) == 1: // these stand for the whole object
		return false
	case !n.Is(doctree.Map):
		return true
	case n.Key == "":
		// An item became another thing, as a volume does that is a hostPath in place of an emptyDir.
		isGone := func(member *doctree.Node) bool { return n.Get(member.Key) == nil }
		return n.Get("name") == nil || slices.ContainsFunc(twin.Children, isGone)
	}
	// It was copied into the field, as a label is, or as resources.requests.cpu is into resources.
	return slices.Contains(names, n.Key) || value.Text != "" && n.Get(names[len(names)-1]).Scalar() == value.Text
}

// within returns the part of a value that the field was made from, such as one item of extraVolumes.
func (t *target) within(value *doctree.Node) *doctree.Node {
	// The outermost copy tells apart two containers that are both privileged.
	for depth, outer := range t.way {
		var part *doctree.Node
		value.Walk(func(n *doctree.Node) {
			if part == nil && (n.Key == outer.Key || n == value) && isCopy(n, outer) {
				part = n
			}
		})
		for i := depth + 1; part != nil && i < len(t.way); i++ {
			part = counterpart(t.way[i], t.way[i-1], part)
		}
		if part != nil {
			return part
		}
	}
	// A template may spell out each item of a list itself.
	best, most := value, 0
	for i := 0; value.Is(doctree.List) && i < len(value.Children); i++ {
		if shared := sharedScalars(value.Children[i], t.node()); shared > most {
			best, most = value.Children[i], shared
		}
	}
	return best
}

// isCopy reports whether two nodes hold the same, whatever the order of their keys and the quotes around their scalars.
func isCopy(a, b *doctree.Node) bool {
	if a == nil || b == nil || a.Text != b.Text || len(a.Children) != len(b.Children) {
		return false
	}
	members := byKey(b)
	for i, child := range a.Children {
		other := b.Children[i]
		if a.Is(doctree.Map) {
			other = members[child.Key]
		}
		if !isCopy(child, other) {
			return false
		}
	}
	return true
}

// sharedScalars counts the scalars in a that are in b too.
func sharedScalars(a, b *doctree.Node) (count int) {
	texts := map[string]bool{}
	b.Walk(func(n *doctree.Node) { texts[n.Text] = true })
	a.Walk(func(n *doctree.Node) {
		if n.Text != "" && texts[n.Text] {
			count++
		}
	})
	return count
}
