package manifest

import (
	"cmp"
	"slices"
	"strconv"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// A path leads from an object to one of its fields.
type path []string

func (p path) to(steps ...string) path { return slices.Concat(p, steps) }

func (p path) item(list string, index int) path { return p.to(list, strconv.Itoa(index)) }

// value returns a decoded string with what the document knows about it.
func (r *reader) value(text string, at path, steps ...string) policy.Value {
	if node := r.root.Get(at...).Get(steps...); node != nil {
		return node.Detached()
	}
	return policy.Known(text)
}

// unknownAt returns a reason why the field, or anything in it, is not known.
func (r *reader) unknownAt(at path, steps ...string) *policy.Doubt {
	node := r.root
	for _, part := range [][]string{at, steps} {
		for _, step := range part {
			node = node.Get(step)
			if node == nil {
				return nil
			}
			if node.Uncertain != nil {
				return node.Uncertain
			}
		}
	}
	return node.FirstUnknown()
}

// isThere reports whether a field that was decoded is certain to be there, whatever its value.
func (r *reader) isThere(at path, steps ...string) bool {
	node := r.root.Get(at...)
	for _, step := range steps {
		node = node.Get(step)
		if node != nil && node.Uncertain != nil {
			return false
		}
	}
	return true
}

// labels returns the map at a path. If keys are given, it keeps only those.
func (r *reader) labels(decoded map[string]string, at path, keys ...string) policy.Labels {
	var labels policy.Labels
	if r.root == nil {
		if len(keys) == 0 && len(decoded) > 0 {
			labels.Items = make([]policy.Label, 0, len(decoded))
		}
		for key, text := range decoded {
			if len(keys) == 0 || slices.Contains(keys, key) {
				labels.Items = append(labels.Items, policy.Label{Key: policy.Known(key), Value: policy.Known(text)})
			}
		}
	} else if node := r.root.Get(at...); node != nil {
		labels.More = node.Unknown
		if len(keys) == 0 {
			labels.Items = make([]policy.Label, 0, len(node.Children)+1) // most controllers add one
		}
		for _, member := range node.Children {
			if len(keys) == 0 || slices.Contains(keys, member.Key) {
				value := member.Detached()
				key := policy.Value{Text: member.Key, Sensitive: node.Sensitive, Origin: value.Origin}
				labels.Items = append(labels.Items, policy.Label{Key: key, Value: value, Uncertain: cmp.Or(member.Uncertain, node.Uncertain)})
			}
		}
	}
	input.SortLabels(labels.Items)
	return labels
}

var generatedName = &policy.Doubt{
	Kind: policy.AfterApply, Ref: "metadata.generateName",
	Cause: "the name is generated when the object is created", Remedy: "give it a fixed name",
}

// meta returns an object's identity. A namespace that is left zero is assumed by the group stage.
func (r *reader) meta(metadata *metav1.ObjectMeta) policy.Meta {
	meta := policy.Meta{
		Name:      r.value(metadata.Name, nil, "metadata", "name"),
		Namespace: r.value(metadata.Namespace, nil, "metadata", "namespace"),
		Origin:    r.Origin,
		Source:    r.source,
	}
	if generate := r.value(metadata.GenerateName, nil, "metadata", "generateName"); meta.Name.Is("") && !generate.Is("") {
		meta.Name = generate
		meta.Name.Unknown, meta.Name.Rest = generatedName, nil // the name ends in random letters
	}
	if meta.Namespace.Is("") || r.OverrideNamespace {
		meta.Namespace = r.Namespace
	}
	return meta
}
