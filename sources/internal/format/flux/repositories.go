package flux

import (
	"bytes"
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

func known(v policy.Value) string {
	if !v.IsKnown() {
		return ""
	}
	return v.Text
}

func sourceOf(doc input.Document, sourceRef *doctree.Node) input.SourceRef {
	namespace := value(sourceRef, "namespace")
	if namespace.Is("") {
		namespace = doc.NamespaceOf(doc.Root)
	}
	return input.SourceRef{Kind: sourceRef.Scalar("kind"), Namespace: known(namespace), Name: known(value(sourceRef, "name"))}
}

// Repositories says which GitRepository objects point at another repository than the one being checked.
// r["infra"]["flux-system"] is true if every object of that name and namespace does.
type Repositories map[string]map[string]bool

// Sources are the objects that a Kustomization or a HelmRelease can refer to.
type Sources struct {
	Git    Repositories
	Charts ChartSources
	// Files are those that hold them.
	Files []string
}

// FindSources reads the sources in the named files, without building any overlay.
func FindSources(tree *filetext.Tree, names []string, isOther func(url string) bool) Sources {
	found := Sources{Git: Repositories{}}
	for _, name := range names {
		if extension := path.Ext(name); extension != ".yaml" && extension != ".yml" {
			continue
		}
		text, err := tree.Bytes(name)
		if err != nil || !bytes.Contains(text, []byte("source.toolkit.fluxcd.io")) {
			continue // what is wrong with a file is reported when it is read by itself
		}
		found.Files = append(found.Files, name)
		source := filetext.NewSource(name, filetext.DecodeBytes(text))
		source.Account = tree.Account(name)
		documents, _ := yamljson.ParseYAML(source)
		for _, object := range documents {
			found.Charts.Add(object)
			if object.Scalar("kind") != "GitRepository" || !strings.HasPrefix(object.Scalar("apiVersion"), "source.toolkit.fluxcd.io/") {
				continue
			}
			url := known(value(object, "spec", "url"))
			// "flux bootstrap" writes gotk-sync.yaml into the repository that it names, which may have been renamed since.
			other := url != "" && path.Base(name) != "gotk-sync.yaml" && isOther(url)
			found.Git.add(known(value(object, "metadata", "namespace")), known(value(object, "metadata", "name")), other)
		}
	}
	return found
}

func (r Repositories) add(namespace, name string, other bool) {
	if r[name] == nil {
		r[name] = map[string]bool{}
	}
	soFar, seen := r[name][namespace]
	r[name][namespace] = other && (soFar || !seen)
}

// IsOther reports whether a sourceRef is certain to mean another repository: it matches at least one
// GitRepository, and all that it matches point elsewhere.
func (r Repositories) IsOther(ref input.SourceRef) (other bool) {
	for namespace, isOther := range r[ref.Name] {
		if namespace == "" || ref.Namespace == "" || namespace == ref.Namespace {
			if !isOther {
				return false
			}
			other = true
		}
	}
	return other
}
