package lang

import (
	"cmp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// Node returns v as a document. What has no place of its own gets its parent's.
func (e *Evaluator) Node(v *Value, parent filetext.Span) *doctree.Node {
	n := &doctree.Node{Text: v.Text, Sensitive: v.Sensitive, Span: cmp.Or(v.At, parent)}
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
		n.Kind, n.Unknown = doctree.Unknown, v.Why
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
		if child.Uncertain = cmp.Or(item.Doubt, child.Uncertain); n.Kind == doctree.Map {
			child.Key = item.Key.Text
		}
		n.Children = append(n.Children, child)
	}
	if len(n.Children) == 0 && n.Unknown != nil {
		n.Kind = doctree.Unknown
	}
	return n
}
