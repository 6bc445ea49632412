package lang

import (
	"cmp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/holes"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// Node returns v as a document. What has no place of its own gets its parent's.
func (e *Evaluator) Node(v *Value, parent filetext.Span) *doctree.Node {
	n := &doctree.Node{Text: v.Text, Sensitive: v.IsSecret(), FromEnv: v.Secrecy.FromEnv, Span: cmp.Or(v.At, parent)}
	if !e.Spend(1 + len(v.Text)/bytesPerStep) {
		return doctree.NewUnknown(policy.Malformed, n.Span)
	}
	if v.Refers != "" && v.Refers != Workspace && !v.MayNotRefer {
		n.Refers = new(v.Refers)
	}
	if v.Nullable {
		n.Uncertain = v.Why
	}
	switch {
	case v.Kind == Null:
	case v.isOpaque():
		n.Kind, n.Unknown, n.Rest = doctree.Unknown, v.Why, e.rest(v)
	case v.Kind.isScalar():
		n.Kind = [...]doctree.Kind{Bool: doctree.Bool, Number: doctree.Number, String: doctree.String}[v.Kind]
	case v.IsMapping():
		n.Kind = doctree.Map
	default:
		n.Kind = doctree.List
	}
	if v.isOpaque() {
		return n
	}
	for _, item := range v.Items() {
		if n.Kind == doctree.Map && item.Key.Kind == Unknown {
			n.Unknown = cmp.Or(n.Unknown, item.Key.Why)
			continue
		}
		if n.Kind == doctree.List && item.Doubt != nil && item.Value.isOpaque() && item.Value.Text == "" && !item.Value.isID() {
			n.Unknown = cmp.Or(n.Unknown, item.Value.Why)
			continue
		}
		child := e.Node(item.Value, n.Span)
		child.Uncertain = cmp.Or(item.Doubt, child.Uncertain)
		if n.Kind == doctree.Map {
			child.Key = item.Key.Text
		}
		n.Children = append(n.Children, child)
	}
	if len(n.Children) == 0 && n.Unknown != nil {
		n.Kind = doctree.Unknown
	}
	return n
}

// rest returns what is known of a string after its first hole, or nil. A text of several lines is no name, and has none.
func (e *Evaluator) rest(v *Value) *policy.Value {
	if v.Shape != String || v.composition == nil || v.spansLines() || !e.Spend(v.size/bytesPerStep) {
		return nil
	}
	var joined holes.Builder
	joined.Add(policy.Value{Sensitive: v.IsSecret(), FromEnv: v.Secrecy.FromEnv})
	for _, p := range v.pieces() {
		part := policy.Known(p.text)
		if p.hole != nil {
			part.Unknown = p.hole.Why
		}
		joined.Add(part)
	}
	return joined.Value().Rest
}
