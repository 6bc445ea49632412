package kustomize

import (
	"bytes"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

func identity(kind, namespace, name string) string { return kind + "/" + namespace + "/" + name }

func identityOf(object *doctree.Node) string {
	return identity(object.Scalar("kind"), object.Scalar("metadata", "namespace"), object.Scalar("metadata", "name"))
}

// objectsIn returns the documents with each List replaced by its items.
func objectsIn(documents []*doctree.Node) []*doctree.Node {
	var objects []*doctree.Node
	for _, document := range documents {
		if items := document.Get("items"); items != nil && strings.HasSuffix(document.Scalar("kind"), "List") {
			objects = append(objects, objectsIn(items.Items())...)
		} else {
			objects = append(objects, document)
		}
	}
	return objects
}

// newMap returns a map of those members that are not nil.
func newMap(members ...*doctree.Node) *doctree.Node {
	return &doctree.Node{Kind: doctree.Map, Children: slices.DeleteFunc(members, func(n *doctree.Node) bool { return n == nil })}
}

// newList returns a map's member, or nil if there are no items.
func newList(key string, items []*doctree.Node) *doctree.Node {
	if len(items) == 0 {
		return nil
	}
	return &doctree.Node{Kind: doctree.List, Key: key, Children: items}
}

// newText returns a map's member, or nil if the text is empty.
func newText(key, text string) *doctree.Node {
	if text == "" {
		return nil
	}
	return &doctree.Node{Kind: doctree.String, Key: key, Text: text}
}

// field returns a member whatever the case of its key, as Kustomize finds it.
func field(n *doctree.Node, key string) *doctree.Node {
	for _, member := range n.Items() {
		if strings.EqualFold(member.Key, key) && !member.Is(doctree.Null) {
			return member.Keyed(key)
		}
	}
	return nil
}

// fields returns the members of n with the given keys.
func fields(n *doctree.Node, keys ...string) []*doctree.Node {
	var members []*doctree.Node
	for _, key := range keys {
		if member := field(n, key); member != nil {
			members = append(members, member)
		}
	}
	return members
}

// entries returns the items of the lists with the given keys. A lone string counts as an item.
func entries(n *doctree.Node, keys ...string) []*doctree.Node {
	var items []*doctree.Node
	for _, member := range fields(n, keys...) {
		if member.Is(doctree.List) {
			items = append(items, member.Children...)
		} else {
			items = append(items, member)
		}
	}
	return slices.DeleteFunc(items, func(item *doctree.Node) bool { return item.Is(doctree.Null) })
}

// isInline reports whether an entry is YAML rather than a path.
func isInline(entry *doctree.Node) bool {
	return strings.Contains(entry.Text, "\n") || strings.HasPrefix(entry.Text, "{")
}

// parseInline parses the YAML that a string holds. What a block scalar holds
// gets its true lines; all else is placed at the string.
func parseInline(holder *doctree.Node) ([]*doctree.Node, []*yamljson.SyntaxError) {
	inner, outer := holder.Span.Holds([]byte(holder.Text)), holder.Span
	place := func(span filetext.Span) filetext.Span {
		if outer.Source == nil {
			return outer
		}
		line := outer.Line + span.Line
		indent, found := bytes.CutSuffix(outer.Source.Line(int(line)), inner.Line(int(span.Line)))
		if !found || len(indent) == 0 || len(bytes.TrimSpace(indent)) > 0 {
			return outer
		}
		placed := filetext.Span{Source: outer.Source, Line: line, Column: span.Column + int32(len(indent))}
		if span.EndColumn > 0 {
			placed.EndColumn = span.EndColumn + int32(len(indent))
		}
		return placed
	}
	documents, errs := yamljson.ParseYAML(inner)
	for _, document := range documents {
		document.Walk(func(n *doctree.Node) { n.Span, n.Sensitive = place(n.Span), holder.Sensitive })
	}
	for _, err := range errs {
		isHidden := holder.Sensitive || inner.HoldsSecret(int(err.Span.Line))
		err.Span = place(err.Span)
		if isHidden && err.Span.Source != nil {
			err.Span.Source.Hide(int(err.Span.Line), int(err.Span.Line))
		}
	}
	return documents, errs
}
