package doctree

import "github.com/fargatelint/fargatelint/policy"

// Digest stands for the value of n, wherever and however it was written. n may be nil.
func (n *Node) Digest() (digest policy.Digest) {
	if n == nil {
		return 0
	}
	digest = policy.Digest(n.Kind).With(n.Key, n.Text)
	if n.Unknown != nil {
		digest = digest.With(policy.Value{Unknown: n.Unknown, Rest: n.Rest}.Spelling())
	}
	for _, child := range n.Children {
		digest = digest.And(child.Digest())
	}
	return digest
}
