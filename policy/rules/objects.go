package rules

import (
	"cmp"
	"math"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

type objectName struct{ namespace, name string }

// An objectIndex finds the Kubernetes objects of a cluster that are certain to exist.
// One name can have several, from different overlays.
type objectIndex struct {
	byKind map[string][]*policy.Object
	byName map[kindAndName][]*policy.Object
}

// A kindAndName has no namespace for an object such as a PersistentVolume.
type kindAndName struct {
	kind string
	objectName
}

func indexObjects(objects []*policy.Object) objectIndex {
	index := objectIndex{byKind: map[string][]*policy.Object{}, byName: map[kindAndName][]*policy.Object{}}
	for _, o := range objects {
		if o.Uncertain != nil {
			continue
		}
		index.byKind[o.Kind] = append(index.byKind[o.Kind], o)
		name, known := nameOf(o.Namespace, o.Name)
		if o.Kind == "Namespace" || o.Kind == "PersistentVolume" || o.Kind == "GatewayClass" {
			name, known = objectName{name: o.Name.Text}, o.Name.IsKnown() // Kustomize or Helm may have given it a namespace
		}
		if known {
			key := kindAndName{o.Kind, name}
			index.byName[key] = append(index.byName[key], o)
		}
	}
	return index
}

func nameOf(namespace, name policy.Value) (objectName, bool) {
	return objectName{namespace.Text, name.Text}, namespace.IsKnown() && name.IsKnown()
}

// named returns the objects with a kind, namespace and name. There are none if one of those is not known.
func (index objectIndex) named(kind string, namespace, name policy.Value) []*policy.Object {
	key, known := nameOf(namespace, name)
	if !known {
		return nil
	}
	return index.byName[kindAndName{kind, key}]
}

// namespaces returns the Namespace objects with a name.
func (index objectIndex) namespaces(name policy.Value) []*policy.Object {
	return index.named("Namespace", policy.Value{}, name)
}

// namespacesOf returns the Namespace objects that hold w.
func (index objectIndex) namespacesOf(w *policy.Workload) []*policy.Object {
	return nearest(index.namespaces(w.Namespace), w, objectMeta)
}

func objectMeta(o *policy.Object) *policy.Meta { return &o.Meta }

func labelsOf(o *policy.Object) policy.Labels { return o.Data.Labels("metadata", "labels") }

func annotationsOf(o *policy.Object) policy.Labels { return o.Data.Labels("metadata", "annotations") }

// nearest returns the objects from w's own overlay or release, or else those with which it shares the most of its path.
func nearest[T any](objects []*T, w *policy.Workload, meta func(*T) *policy.Meta) []*T {
	return nearestTo(objects, &policy.Meta{Origin: w.Origin, Name: w.Name, Source: w.Source}, meta)
}

func nearestTo[T any](objects []*T, to *policy.Meta, meta func(*T) *policy.Meta) (found []*T) {
	if len(objects) < 2 {
		return objects
	}
	most := -1
	for _, object := range objects {
		switch shared := closeness(meta(object), to); {
		case shared > most:
			most, found = shared, []*T{object}
		case shared == most:
			found = append(found, object)
		}
	}
	return found
}

// closeness is greatest for one overlay or release, and otherwise counts the elements that two paths start with.
func closeness(a, b *policy.Meta) (shared int) {
	if a.Origin != "" && a.Origin == b.Origin {
		return math.MaxInt
	}
	steps := func(m *policy.Meta) []string {
		return strings.Split(policy.Locate(cmp.Or(m.Name.Origin, m.Source)).File, "/")
	}
	for left, right := steps(a), steps(b); shared < min(len(left), len(right)) && left[shared] == right[shared]; {
		shared++
	}
	return shared
}
