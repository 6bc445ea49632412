package tfresource

import (
	"cmp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// addResource makes an object of an AWS resource.
func (b *builder) addResource(resource input.Resource, row *kinds.Kind) {
	if resource.Data && IsCluster(resource) {
		return // its settings are not in the input
	}
	object := row.Object(policy.Meta{Origin: b.root.Dir, Source: resource.Body}, resource.Uncertain, func(field string) *doctree.Node {
		value := resource.Body.Get(field)
		if isCloudControl(resource.Type) {
			value = resource.Body
			for _, step := range row.Property(field) {
				value = value.Get(kinds.SnakeCase(step))
			}
			value = row.FromProperty(field, value)
		}
		switch {
		case kinds.IsPolicy(field):
			return b.parsed(value)
		case field == "cluster_name" && value != nil && resource.ClusterAddress != "":
			value = value.Keyed(field)
			value.Refers = &resource.ClusterAddress
		}
		return value
	})
	object.Address, object.In, object.Order = resource.Address, b.clusterOf(resource), resource.Order
	if IsCluster(resource) {
		object.In.Name, object.In.Ref = b.clusterNames[resource.Address], resource.Address
	}
	if resource.Order != nil && IsProfile(resource) && isCloudControl(resource.Type) {
		object.Order = &policy.Order{WaitsFor: resource.Order.WaitsFor, Unqueued: true}
	}
	b.Objects = append(b.Objects, object)
	if row.Name == kinds.Addon && resource.Body != nil {
		field := func(name string) *doctree.Node { return resource.Body.Get(name) }
		b.Addons = append(b.Addons, kinds.ReadAddon(object, func(name string) string { return name }, field, cmp.Or(field("addon_name"), resource.Body)))
	}
}

// parsed returns the YAML or JSON in a string. If that is malformed it is only unknown, since no placement depends on it.
func (b *builder) parsed(text *doctree.Node) *doctree.Node {
	return b.settingsUnpacker.Unpack(&input.Result{}, text, "")
}

// parseMapRoles makes a list of the text of mapRoles in a ConfigMap, which Terraform writes as a whole.
func (b *builder) parseMapRoles(object *doctree.Node) *doctree.Node {
	text := object.Get("data", "mapRoles")
	if !text.Is(doctree.String) || object.Scalar("kind") != "ConfigMap" {
		return object
	}
	if roles := b.parsed(text); roles.Is(doctree.List) {
		return object.With(roles, "data", "mapRoles")
	}
	return object
}
