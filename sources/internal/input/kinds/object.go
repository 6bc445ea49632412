package kinds

import (
	"strings"
	"unicode"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// Object returns an object of this kind. field returns one of its top-level fields, or nil.
func (k *Kind) Object(meta policy.Meta, uncertain *policy.Doubt, field func(name string) *doctree.Node) input.Object {
	data := &policy.Data{}
	for _, dotted := range k.Fields {
		path := strings.Split(dotted, ".")
		node := field(path[0]).Get(path[1:]...)
		if node.Is(doctree.Null) {
			continue
		}
		parent := data
		for _, step := range path[:len(path)-1] {
			if parent.Get(step) == nil {
				parent.Items = append(parent.Items, &policy.Data{Key: step})
			}
			parent = parent.Get(step)
		}
		parent.Items = append(parent.Items, toData(path[len(path)-1], node))
	}
	return input.Object{Object: policy.Object{Kind: k.Name, Meta: meta, Uncertain: uncertain, Data: data}, Namespaced: k.Role == Namespaced}
}

func toData(key string, n *doctree.Node) *policy.Data {
	data := &policy.Data{Key: key, Value: n.Detached(), Uncertain: n.Uncertain}
	if n.Refers != nil {
		data.Refers = *n.Refers
	}
	for _, child := range n.Children {
		data.Items = append(data.Items, toData(child.Key, child))
	}
	return data
}

// CamelCase spells a field such as "cluster_name" as Pulumi does.
func CamelCase(field string) string { return field[:1] + PascalCase(field)[1:] }

// PascalCase spells it as CloudFormation does.
func PascalCase(field string) (name string) {
	for word := range strings.SplitSeq(field, "_") {
		name += strings.ToUpper(word[:1]) + word[1:]
	}
	return name
}

// SnakeCase spells a Kubernetes field, or a property of CloudFormation, as Terraform's providers do.
func SnakeCase(field string) string {
	var name strings.Builder
	for _, c := range field {
		if unicode.IsUpper(c) {
			name.WriteByte('_')
		}
		name.WriteRune(unicode.ToLower(c))
	}
	return strings.TrimPrefix(name.String(), "_")
}
