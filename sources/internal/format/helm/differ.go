package helm

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
)

// unmark makes unknown whatever holds a marker. shortened is as in [rendering].
func unmark(document *doctree.Node, unknowns []*policy.Doubt, shortened map[int]bool) {
	holes.Fill(document, unknowns)
	for unknown := range shortened {
		why := unknowns[unknown]
		document.Walk(func(n *doctree.Node) {
			if n.Unknown == why {
				n.Rest = nil
			}
			for rest := n.Rest; rest != nil; rest = rest.Rest {
				if rest.Unknown == why {
					rest.Rest = nil
				}
			}
		})
	}
}

// markDifferences makes unknown whatever in n is not the same in other, a rendering with
// another stand-in for the unknown why.
func markDifferences(n, other *doctree.Node, why *policy.Doubt) {
	n.Unknown = cmp.Or(n.Unknown, other.Unknown)
	switch {
	case n.Kind == doctree.Map && other.Kind == doctree.Map:
		markDifferentMembers(n, other, why)
	case n.Kind == doctree.List && other.Kind == doctree.List:
		markDifferentItems(n, other, why)
	case n.Kind != other.Kind || !isSameText(n, other):
		if n.Kind == doctree.Null || other.Kind == doctree.Null {
			n.Uncertain = cmp.Or(n.Uncertain, why)
		}
		prefix := knownPrefix(n, other)
		n.Text, n.Rest = prefix, knownEnd(n, other, len(prefix))
		n.Kind, n.Children, n.Unknown = doctree.Unknown, nil, cmp.Or(n.Unknown, why)
	}
}

func markDifferentMembers(n, other *doctree.Node, why *policy.Doubt) {
	others := byKey(other)
	absent := &doctree.Node{}
	for _, member := range n.Children {
		markDifferences(member, cmp.Or(others[member.Key], absent), why)
		delete(others, member.Key)
	}
	for _, member := range other.Children {
		if others[member.Key] != nil {
			markDifferences(member, absent, why)
			n.Children = append(n.Children, member)
		}
	}
}

// markDifferentItems keeps the items that both lists have, and leaves the list open if there are others.
func markDifferentItems(n, other *doctree.Node, why *policy.Doubt) {
	if len(n.Children) == len(other.Children) && n.Unknown == nil {
		for i, item := range n.Children {
			markDifferences(item, other.Children[i], why)
		}
		return
	}
	others := map[string]*doctree.Node{}
	for _, item := range other.Children {
		others[identity(item)] = item
	}
	n.Unknown = cmp.Or(n.Unknown, why)
	n.Children = slices.DeleteFunc(n.Children, func(item *doctree.Node) bool {
		twin := others[identity(item)]
		if twin != nil {
			markDifferences(item, twin, why)
		}
		return twin == nil
	})
}

func identity(item *doctree.Node) string {
	return cmp.Or(item.Scalar("name"), string(item.AppendJSON(nil)))
}

func byKey(n *doctree.Node) map[string]*doctree.Node {
	members := make(map[string]*doctree.Node, len(n.Children))
	for _, member := range n.Children {
		members[member.Key] = member
	}
	return members
}

// knownPrefix returns the start that two strings share. It stops at the last
// whole word, since two hashes may well begin alike.
func knownPrefix(a, b *doctree.Node) string {
	shared := 0
	for shared < min(len(a.Text), len(b.Text)) && a.Text[shared] == b.Text[shared] {
		shared++
	}
	if a.Kind == doctree.Unknown && shared == len(a.Text) || b.Kind == doctree.Unknown && shared == len(b.Text) {
		return a.Text[:shared]
	}
	return strings.TrimRightFunc(a.Text[:shared], isInWord)
}

// knownEnd returns the end that two strings share after their first skipped bytes, or nil.
// Like [knownPrefix], it takes only whole words.
func knownEnd(a, b *doctree.Node, skipped int) *policy.Value {
	last := func(n *doctree.Node) string {
		if pieces := n.Value().Pieces(); len(pieces) > 1 {
			return pieces[len(pieces)-1]
		}
		return n.Text[skipped:]
	}
	ours, theirs := last(a), last(b)
	shared := 0
	for shared < min(len(ours), len(theirs)) && ours[len(ours)-1-shared] == theirs[len(theirs)-1-shared] {
		shared++
	}
	end := strings.TrimLeftFunc(ours[len(ours)-shared:], isInWord)
	// Two known strings may end alike by chance, as the names of two regions do.
	if end == "" || a.Rest == nil && b.Rest == nil {
		return nil
	}
	return &policy.Value{Text: end}
}

func isInWord(r rune) bool { return r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) }

// conceal marks as sensitive whatever in n is not the same in masked, a rendering
// with other secrets. fromEnv is as in [doctree.Node].
func conceal(n, masked *doctree.Node, fromEnv string) {
	if masked == nil || n.Kind != masked.Kind || !isSameText(n, masked) {
		n.Walk(func(below *doctree.Node) { below.Sensitive, below.FromEnv = true, fromEnv })
		return
	}
	members := byKey(masked)
	for i, child := range n.Children {
		var twin *doctree.Node
		if n.Kind == doctree.Map {
			twin = members[child.Key]
		} else if i < len(masked.Children) {
			twin = masked.Children[i]
		}
		conceal(child, twin, fromEnv)
		if n.Kind == doctree.Map && twin == nil {
			n.Sensitive, n.FromEnv = true, fromEnv // the key may be a secret
		}
	}
}

// isSameText reports whether two nodes have the same known parts.
func isSameText(a, b *doctree.Node) bool {
	if a.Rest == nil && b.Rest == nil {
		return a.Text == b.Text
	}
	return slices.Equal(a.Value().Pieces(), b.Value().Pieces())
}

// pairDocuments returns for each of documents its twin among others, or nil, and
// then the others that are left. Twins have the same kind, and if possible name.
func pairDocuments(documents, others []*doctree.Node) (twins, left []*doctree.Node) {
	twins = make([]*doctree.Node, len(documents))
	taken := map[*doctree.Node]bool{}
	kind := func(n *doctree.Node) string { return n.Scalar("kind") }
	kindAndName := func(n *doctree.Node) string { return kind(n) + "/" + n.Scalar("metadata", "name") }
	for _, key := range []func(*doctree.Node) string{kindAndName, kind} {
		waiting := map[string][]*doctree.Node{}
		for _, other := range others {
			if !taken[other] {
				waiting[key(other)] = append(waiting[key(other)], other)
			}
		}
		for i, document := range documents {
			if queue := waiting[key(document)]; twins[i] == nil && len(queue) > 0 {
				twins[i], waiting[key(document)], taken[queue[0]] = queue[0], queue[1:], true
			}
		}
	}
	return twins, slices.DeleteFunc(slices.Clone(others), func(other *doctree.Node) bool { return taken[other] })
}
