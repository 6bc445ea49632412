package doctree

import "strings"

// ChildName returns what a message calls the child of n at step, given the name
// of n. It leaves out sensitive keys, and stops growing once it is long, since
// each of a million children may get a copy.
func (n *Node) ChildName(name, step string) string {
	const longest = 300
	switch {
	case len(name) > longest:
		return strings.ToValidUTF8(name[:longest], "")
	case n.Is(List):
		return name + "[" + step + "]"
	case n.Sensitive, len(name)+len(step) > longest:
		return name
	}
	return name + "." + step
}
