package argocd

import (
	"bytes"
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// skipMarker says why Argo CD passes over a file, or returns nil. The marker counts wherever it stands.
func skipMarker(tree *filetext.Tree, name string) *policy.Doubt {
	const marker = "+argocd:skip-file-rendering"
	source, err := tree.Source(name)
	if err != nil {
		return nil
	}
	before, _, found := bytes.Cut(source.Text, []byte(marker))
	if !found {
		return nil
	}
	return &policy.Doubt{
		Kind: policy.MayNotExist, Ref: name,
		Cause:  "Argo CD does not deploy " + name + ", which holds " + marker,
		Remedy: "remove the marker to deploy the file, or move the file out of the folder",
		Origin: source.At(1+bytes.Count(before, []byte("\n")), 0),
	}
}

// An identity is what Argo CD tells objects apart by.
type identity struct {
	group, kind, namespace, name string
	unknownNamespace             *policy.Doubt
}

// laterObjects holds the objects of an Application so far, each with the reason why it may not be there.
type laterObjects map[identity]*policy.Doubt

// filter drops the hooks that never run, and the objects that a later one replaces.
// It must be given the sources from the last to the first.
func (later laterObjects) filter(documents []input.Document) (created []input.Document) {
	for _, doc := range slices.Backward(documents) {
		name, namespace := value(doc.Root, "metadata", "name"), doc.NamespaceOf(doc.Root)
		// An object with no origin is in a file that Argo CD passes over.
		if name.IsKnown() && name.Text != "" && doc.Origin != "" {
			id := identity{path.Dir(doc.Root.Scalar("apiVersion")), doc.Root.Scalar("kind"), namespace.Spelling(), name.Text, namespace.Unknown}
			doubt, isRepeated := later[id]
			if isRepeated && doubt == nil {
				continue
			}
			later[id], doc.Uncertain = doc.Uncertain, cmp.Or(doc.Uncertain, doubt)
		}
		if !isNeverCreated(doc.Root) {
			created = append(created, doc)
		}
	}
	slices.Reverse(created)
	return created
}

// unsupportedHooks are those of Helm that Argo CD has no phase for.
var unsupportedHooks = []string{"test", "test-success", "test-failure", "pre-rollback", "post-rollback"}

// isNeverCreated reports whether an object is a hook that no sync runs. Argo CD's own annotation replaces Helm's.
func isNeverCreated(object *doctree.Node) bool {
	annotations := object.Get("metadata", "annotations")
	if own := annotations.Get("argocd.argoproj.io/hook"); own != nil {
		return strings.TrimSpace(own.Scalar()) == "Skip"
	}
	for hook := range strings.SplitSeq(annotations.Scalar("helm.sh/hook"), ",") {
		if !slices.Contains(unsupportedHooks, strings.TrimSpace(hook)) {
			return false
		}
	}
	return true
}
