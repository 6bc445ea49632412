package kinds

import (
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// WithoutSecretType returns an object, or a list of objects, whose kind and apiVersion are safe to print.
// Reports name a custom workload, or a misspelled one, by its kind. If that is a secret, it becomes "(sensitive)" or the like.
func WithoutSecretType(object *doctree.Node) *doctree.Node {
	apiVersion, kind := object.Get("apiVersion").Value(), object.Get("kind").Value()
	if items := object.Get("items"); items.Is(doctree.List) && strings.HasSuffix(kind.Text, "List") {
		safe := *items
		safe.Children = nil
		for _, item := range items.Children {
			safe.Children = append(safe.Children, WithoutSecretType(item))
		}
		return object.With(&safe, "items")
	}
	if !apiVersion.Sensitive && !kind.Sensitive || !kind.IsKnown() || InKubernetes(apiVersion.Text, kind.Text) != nil {
		return object
	}
	hasPods := len(object.Get("spec", "template", "spec", "containers").Items()) > 0
	isMisspelled := first(func(k *Kind) bool {
		return k.Role == Workload && k.InGroup(apiVersion.Text) && strings.Contains(strings.ToLower(kind.Text), strings.ToLower(k.Name))
	}) != nil
	if !hasPods && !isMisspelled {
		return object
	}
	for _, key := range []string{"apiVersion", "kind"} {
		if written := object.Get(key); written.Is(doctree.String) {
			safe := *written
			safe.Text = written.Value().String()
			object = object.With(&safe, key)
		}
	}
	return object
}
