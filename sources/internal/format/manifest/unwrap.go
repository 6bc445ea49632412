package manifest

import (
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// Unwrap returns the objects in what jq and a watch write: arrays, streams and watch events. Of an
// object that comes several times it keeps the last state. It reports false if there is nothing of the kind.
func Unwrap(documents []*doctree.Node) (objects []*doctree.Node, changed bool) {
	if !slices.ContainsFunc(documents, func(n *doctree.Node) bool { return n.Get("kind") == nil || n.Get("metadata", "uid") != nil }) {
		return documents, false
	}
	latest := map[string]int{}
	var add func(n *doctree.Node)
	add = func(n *doctree.Node) {
		event := n.Scalar("type")
		switch {
		case n.Is(doctree.List) && slices.ContainsFunc(n.Children, isObjectOrEvent):
			changed = true
			for _, item := range n.Children {
				add(item)
			}
			return
		case isEvent(n):
			changed, n = true, n.Get("object")
		}
		if isBarePod(n) {
			changed, n = true, n.With(doctree.NewString("v1", filetext.Span{}), "apiVersion").With(doctree.NewString("Pod", filetext.Span{}), "kind")
		}
		uid := n.Scalar("metadata", "uid")
		if i, seen := latest[uid]; seen && uid != "" {
			changed, objects[i] = true, nil
		}
		if event != "DELETED" {
			latest[uid], objects = len(objects), append(objects, n)
		}
	}
	for _, document := range documents {
		add(document)
	}
	return slices.DeleteFunc(objects, func(n *doctree.Node) bool { return n == nil }), changed
}

func isEvent(n *doctree.Node) bool {
	return slices.Contains([]string{"ADDED", "MODIFIED", "DELETED"}, n.Scalar("type")) && n.Get("object").Is(doctree.Map)
}

// isBarePod recognises an item of the API server's PodList, which does not say what it is.
func isBarePod(n *doctree.Node) bool {
	return n.Get("kind") == nil && n.Get("spec", "containers") != nil && n.Scalar("metadata", "uid")+n.Scalar("status", "phase") != ""
}

func isObjectOrEvent(n *doctree.Node) bool {
	return n.Scalar("apiVersion") != "" && n.Scalar("kind") != "" && n.Get("metadata") != nil || IsList(n) || isEvent(n) || isBarePod(n)
}

// IsHandWritten reports whether an item of a list, or a whole list, has no sign of a cluster. A pod in a list is one.
func IsHandWritten(n *doctree.Node) bool {
	if IsList(n) {
		return !slices.ContainsFunc(n.Get("items").Items(), func(item *doctree.Node) bool { return !IsHandWritten(item) })
	}
	kind := n.Scalar("kind")
	return kind != "" && kind != "Pod" && n.Scalar("metadata", "uid")+n.Scalar("metadata", "resourceVersion") == "" && len(n.Get("status").Items()) == 0
}

// IsFromCluster reports whether a document was saved from a cluster.
func IsFromCluster(root *doctree.Node) bool {
	return IsList(root) || root.Scalar("kind") == "Pod" && root.Scalar("metadata", "uid")+root.Scalar("status", "phase") != ""
}
