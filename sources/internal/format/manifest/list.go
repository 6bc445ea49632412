package manifest

import (
	"cmp"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// IsList reports whether a document is a list of objects. kubectl writes kind
// last, so one that was cut off has only apiVersion and items.
func IsList(root *doctree.Node) bool {
	if !root.Is(doctree.Map) || root.Get("items") == nil {
		return false
	}
	return isListHeader(root.Scalar("apiVersion"), root.Scalar("kind"))
}

func isListHeader(apiVersion, kind string) bool {
	return kind == "List" || kind == "PodList" || apiVersion != "" && (kind == "" || strings.HasSuffix(kind, "List"))
}

const cutOffMessage = "the list has no kind, as if it had been cut off"

const cutOffFix = "save the dump again, whole"

func listItems(doc input.Document) input.Result {
	var result input.Result
	root := doc.Root
	if root.Scalar("kind") == "" {
		result.Invalidf(root, cutOffFix, cutOffMessage)
	}
	if root.Scalar("metadata", "continue") != "" {
		result.Unresolved = append(result.Unresolved, onePage(root.Get("metadata", "continue")))
	}
	for _, item := range result.Expect(root.Get("items"), "items", doctree.List).Items() {
		result.Add(listItem(item, root.Scalar("apiVersion"), root.Scalar("kind"), doc.Context))
	}
	return result
}

// listItem asks for an item to be read. The API server leaves out each item's
// kind, which is then that of the list.
func listItem(item *doctree.Node, apiVersion, listKind string, context input.Context) input.Result {
	var result input.Result
	if !item.Is(doctree.Map) {
		result.Invalidf(item, "remove it", "an item of a list must be an object, not %s", item.Kind)
		return result
	}
	if item.Get("kind").Is(doctree.Null) {
		item = item.With(doctree.NewString(itemKind(listKind), filetext.Span{}), "kind")
	}
	if item.Get("apiVersion").Is(doctree.Null) {
		item = item.With(doctree.NewString(cmp.Or(apiVersion, "v1"), filetext.Span{}), "apiVersion")
	}
	if item.Scalar("kind") == "" {
		result.Invalidf(item.Get("kind"), "name the kind of the object", "kind must be a string that is not empty")
		return result
	}
	context.FromCluster = true
	result.Documents = []input.Document{{Root: item, Context: context}}
	return result
}

func itemKind(listKind string) string {
	return cmp.Or(strings.TrimSuffix(listKind, "List"), "Pod")
}

func onePage(at policy.Locator) *policy.Doubt {
	return &policy.Doubt{
		Kind: policy.Unreadable, Ref: "the next page",
		Cause:  "the list is one page of a longer one, so pods are missing from it",
		Remedy: "save all of it: kubectl get pods -A -o json",
		Origin: at,
	}
}
