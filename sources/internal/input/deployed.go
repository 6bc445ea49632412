package input

import (
	"cmp"
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// NamespaceOf returns the namespace in which an object is deployed, or zero if
// the user's --namespace is to be assumed.
func (c Context) NamespaceOf(object *doctree.Node) policy.Value {
	own := doctree.Placeholders(object.Get("metadata", "namespace")).Value()
	if c.OverrideNamespace || own.Is("") {
		return c.Namespace
	}
	return own
}

// Within returns the context for what an object of this context deploys in its
// turn. The origins are chained, since two overlays may deploy one release.
func (c Context) Within(origin string, namespace policy.Value) Context {
	if c.Origin != "" {
		origin += " in " + c.Origin
	}
	return Context{Origin: origin, Namespace: namespace, Uncertain: c.Uncertain}
}

// Deployment returns what is doubted of the workloads that are read in this context.
func (c Context) Deployment() policy.Deployment {
	return policy.Deployment{Doubts: policy.Doubts(nil).With(policy.Existence(c.Uncertain))}
}

// Opaque returns a workload that stands for pods of which only the namespace is known.
func (c Context) Opaque(kind string, name policy.Value, why *policy.Doubt, at filetext.Span) *policy.Workload {
	return &policy.Workload{
		Kind: kind, Name: name, Namespace: c.Namespace, Origin: c.Origin,
		Replicas: -1, Deployment: c.Deployment(), Installer: c.Installer, Source: at,
		Pod: &policy.Pod{
			Labels: policy.Labels{More: why}, ServiceAccount: policy.Value{Unknown: why},
			UnknownSize: why, UnknownNodes: why,
		},
	}
}

// RepositoryPath returns the name in the tree of a path that is written
// relative to the root of a repository, or "" if it cannot be in the tree.
func RepositoryPath(written *doctree.Node) string {
	written = doctree.Placeholders(written)
	if written.FirstUnknown() != nil {
		return ""
	}
	name := path.Clean(cmp.Or(strings.TrimLeft(written.Scalar(), "/"), "."))
	if name == ".." || strings.HasPrefix(name, "../") {
		return ""
	}
	return name
}
