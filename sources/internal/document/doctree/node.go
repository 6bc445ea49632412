// Package doctree is the tree of values that readers work on, whichever syntax or
// renderer it came from. Unlike decoded JSON, it holds unknowns, secrets and places.
package doctree

import (
	"cmp"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// A Kind is the type of a [Node].
type Kind uint8

// The kinds of JSON, and Unknown for a value of any type that cannot be known.
const (
	Null Kind = iota
	Bool
	Number
	String
	List
	Map
	Unknown
)

// String names the kind for a message.
func (k Kind) String() string {
	return [...]string{"null", "a boolean", "a number", "a string", "a list", "a map", "unknown"}[k]
}

// A Node is a value of a document, from YAML, JSON, HCL or a renderer. Methods
// take a nil Node as an absent value. A Node is not changed once it is shared.
type Node struct {
	Kind Kind
	// Sensitive is set on every node that must not be printed, children too.
	// On a map it covers the keys.
	Sensitive bool
	// FromEnv names the environment variable that a sensitive node was computed from, if any.
	FromEnv string
	// Key is the node's key in its parent map.
	Key string
	// Text is a string, a number or boolean as JSON writes it, or the known
	// prefix of an unknown.
	Text     string
	Children []*Node
	// Unknown says why the node is unknown. On a list or map it means that
	// there may be children besides those listed.
	Unknown *policy.Doubt
	// Rest is what follows the hole of an unknown string, as in [policy.Value].
	Rest *policy.Value
	// Uncertain is set if the node may not be there at all: an unknown that may
	// be null, or a block repeated an unknown number of times.
	Uncertain *policy.Doubt
	// Refers is the address of the resource whose id, ARN or name the value is, if that is certain.
	Refers *string
	// Span is where the user wrote it, starting at the key for a map's member.
	Span filetext.Span
}

// NewString returns a string node.
func NewString(text string, at filetext.Span) *Node { return &Node{Kind: String, Text: text, Span: at} }

// NewUnknown returns a node of which nothing is known.
func NewUnknown(why *policy.Doubt, at filetext.Span) *Node {
	return &Node{Kind: Unknown, Unknown: why, Span: at}
}

// Get returns the node at path, or nil. List indexes are written in decimal.
// What lies below an unknown node is unknown too.
func (n *Node) Get(path ...string) *Node {
	for _, step := range path {
		child := n.child(step)
		if child == nil && n != nil && n.Unknown != nil {
			return &Node{Kind: Unknown, Key: step, Unknown: n.Unknown, Uncertain: n.Unknown, Sensitive: n.Sensitive, FromEnv: n.FromEnv, Span: n.Span}
		}
		n = child
	}
	return n
}

func (n *Node) child(step string) *Node {
	switch {
	case n.Is(Map):
		for _, child := range n.Children {
			if child.Key == step {
				return child
			}
		}
	case n.Is(List):
		if index, err := strconv.Atoi(step); err == nil && 0 <= index && index < len(n.Children) {
			return n.Children[index]
		}
	}
	return nil
}

// Is reports whether the node has the given kind. An absent node is Null.
func (n *Node) Is(kind Kind) bool {
	if n == nil {
		return kind == Null
	}
	return n.Kind == kind
}

// Items returns the children of a list or map.
func (n *Node) Items() []*Node {
	if n == nil {
		return nil
	}
	return n.Children
}

// Scalar returns the text of the known scalar at path, or "".
func (n *Node) Scalar(path ...string) string {
	n = n.Get(path...)
	if n == nil || n.Kind == Unknown {
		return ""
	}
	return n.Text
}

// Value returns a scalar or unknown node as a value of the model.
func (n *Node) Value() policy.Value {
	if n == nil {
		return policy.Value{}
	}
	return policy.Value{Text: n.Text, Unknown: n.Unknown, Rest: n.Rest, Sensitive: n.Sensitive, FromEnv: n.FromEnv, Origin: n}
}

// Detached is [Node.Value] with only the span as the origin, so that the document can be freed.
func (n *Node) Detached() policy.Value {
	value := n.Value()
	if n != nil && !n.Sensitive {
		value.Origin = n.Span
	}
	return value
}

// With returns a copy of the map n in which the member at path is value.
// Missing maps on the way are made, and take the value's place in the source.
func (n *Node) With(value *Node, path ...string) *Node {
	if len(path) == 0 {
		return value
	}
	parent := Node{Kind: Map, Span: value.Span}
	if !n.Is(Null) {
		parent = *n
		parent.Kind = Map
	}
	member := *n.child(path[0]).With(value, path[1:]...)
	member.Key = path[0]
	parent.Children = SetMember(append([]*Node(nil), parent.Children...), &member)
	return &parent
}

// SetMember adds member, in place of any with the same key.
func SetMember(members []*Node, member *Node) []*Node {
	for i, old := range members {
		if old.Key == member.Key {
			members[i] = member
			return members
		}
	}
	return append(members, member)
}

// Walk calls visit for n and everything below it, parents first.
func (n *Node) Walk(visit func(*Node)) {
	if n == nil {
		return
	}
	visit(n)
	for _, child := range n.Children {
		child.Walk(visit)
	}
}

// FirstUnknown returns a reason why n or something below it is not known, or nil.
func (n *Node) FirstUnknown() *policy.Doubt {
	var found *policy.Doubt
	n.Walk(func(node *Node) { found = cmp.Or(found, node.Unknown, node.Uncertain) })
	return found
}

// Locate implements [policy.Locator].
func (n *Node) Locate(path ...string) policy.Location {
	if n == nil {
		return policy.Location{}
	}
	nearest := n
	for _, step := range path {
		n = n.child(step)
		if n == nil {
			break
		}
		if n.Span.Source != nil {
			nearest = n
		}
	}
	at := nearest.Span.Locate()
	if nearest != n {
		at.Tracer = nil // no value gave a field that is not there
	}
	if nearest.Sensitive {
		at.Snippet = ""
	}
	return at
}

// Rewrite returns a copy of n and all below it. It calls change on each copy,
// children first.
func (n *Node) Rewrite(change func(*Node)) *Node {
	if n == nil {
		return nil
	}
	copied := *n
	copied.Children = make([]*Node, len(n.Children))
	for i, child := range n.Children {
		copied.Children[i] = child.Rewrite(change)
	}
	change(&copied)
	return &copied
}

// Keyed returns a copy of n that can be a map's member.
func (n *Node) Keyed(key string) *Node {
	member := *n
	member.Key = key
	return &member
}

// CountValues returns the size of some documents, so that many which are each
// within [DocumentValues] can be held to it together.
func CountValues(documents ...*Node) int {
	count := 0
	for _, document := range documents {
		document.Walk(func(*Node) { count++ })
	}
	return count
}
