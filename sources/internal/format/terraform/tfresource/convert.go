package tfresource

import (
	"cmp"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// A conversion turns a value of the Kubernetes provider into the object that
// the provider sends, guided by the Go types of the API. What Terraform could
// not convert either is left as it is, for the manifest reader to report.
type conversion int

const (
	// fromBlocks reads the schema of the typed resources: snake_case, every
	// block a list, lists named in the singular, and "" for an unset string.
	fromBlocks conversion = iota
	// fromManifest reads an object that has its shape, but maybe not its scalar types.
	fromManifest
)

// value returns a new node, or nil if the field is unset.
func (c conversion) value(n *doctree.Node, t reflect.Type) *doctree.Node {
	if n.Is(doctree.Null) {
		return nil
	}
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	isScalarStruct := t == reflect.TypeFor[resource.Quantity]() || t == reflect.TypeFor[intstr.IntOrString]()
	// Before version 2 of the provider, limits and requests were blocks too.
	if c == fromBlocks && n.Is(doctree.List) && !isScalarStruct && (t.Kind() == reflect.Struct || t.Kind() == reflect.Map) {
		n = onlyBlock(n)
		if n == nil {
			return nil
		}
	}
	out := *n
	switch {
	case n.Is(doctree.Map) && t.Kind() == reflect.Struct && !isScalarStruct:
		out.Children = c.fields(n, t)
	case n.Is(doctree.Map) && t.Kind() == reflect.Map, n.Is(doctree.List) && t.Kind() == reflect.Slice:
		out.Children = nil
		for _, child := range n.Children {
			if converted := c.value(child, t.Elem()); converted != nil {
				converted.Key = child.Key
				out.Children = append(out.Children, converted)
			}
		}
		if c == fromBlocks && len(out.Children) == 0 && out.Unknown == nil {
			return nil
		}
	case n.Is(doctree.String) && n.Text == "" && c == fromBlocks && t.Kind() != reflect.String:
		return nil
	case n.Is(doctree.String), n.Is(doctree.Number), n.Is(doctree.Bool):
		convertScalar(&out, t)
	}
	return &out
}

// onlyBlock returns the item of a block that may appear once, or nil.
func onlyBlock(list *doctree.Node) *doctree.Node {
	certain := slices.IndexFunc(list.Children, func(item *doctree.Node) bool { return item.Uncertain == nil })
	if certain < 0 && len(list.Children) != 1 {
		why := list.FirstUnknown()
		if why == nil {
			return nil
		}
		return &doctree.Node{Kind: doctree.Unknown, Unknown: why, Uncertain: why, Sensitive: list.Sensitive, FromEnv: list.FromEnv, Span: list.Span}
	}
	block := *list.Children[max(certain, 0)]
	block.Uncertain = cmp.Or(block.Uncertain, list.Uncertain)
	if block.Kind == doctree.Null {
		block.Kind = doctree.Map // how state holds an empty block
	}
	return &block
}

func convertScalar(n *doctree.Node, t reflect.Type) {
	switch {
	case t.Kind() == reflect.String:
		n.Kind = doctree.String
	case t.Kind() == reflect.Bool:
		if truth, err := strconv.ParseBool(n.Text); err == nil {
			n.Kind, n.Text = doctree.Bool, strconv.FormatBool(truth)
		}
	case t.Kind() == reflect.Int32, t.Kind() == reflect.Int64, t == reflect.TypeFor[intstr.IntOrString]():
		base := 10
		if n.Kind == doctree.String && (n.Key == "mode" || n.Key == "default_mode") {
			base = 8
		}
		if whole, err := strconv.ParseInt(n.Text, base, 64); err == nil {
			n.Kind, n.Text = doctree.Number, strconv.FormatInt(whole, 10)
		}
	}
}

func (c conversion) fields(block *doctree.Node, t reflect.Type) []*doctree.Node {
	var members []*doctree.Node
	for _, member := range block.Children {
		name, fieldType := c.field(t, member.Key)
		switch {
		case c == fromBlocks && member.Key == "persistent_volume_source":
			members = append(members, c.value(member, reflect.TypeFor[corev1.PersistentVolumeSource]()).Items()...)
		case fieldType == nil && c == fromManifest:
			members = append(members, member)
		case fieldType == nil, c == fromBlocks && isUnset(member, fieldType):
		default:
			if converted := c.value(member, fieldType); converted != nil {
				converted.Key = name
				members = append(members, converted)
			}
		}
	}
	// Unlike Kubernetes, the provider sends true unless the block says otherwise.
	if c == fromBlocks && t == reflect.TypeFor[corev1.SecurityContext]() && block.Get("allow_privilege_escalation").Is(doctree.Null) {
		members = append(members, &doctree.Node{Kind: doctree.Bool, Key: "allowPrivilegeEscalation", Text: "true", Span: block.Span})
	}
	return members
}

// isUnset reports whether n is what plans and state write for an unset field.
func isUnset(n *doctree.Node, t reflect.Type) bool {
	switch {
	case n.Is(doctree.String):
		return n.Text == ""
	case n.Is(doctree.Number):
		return n.Text == "0" && t.Kind() == reflect.Int32
	}
	return false
}

// field returns the JSON name and the type of the field that key stands for.
func (c conversion) field(t reflect.Type, key string) (string, reflect.Type) {
	if c == fromManifest {
		return findField(t, func(name string) bool { return name == key })
	}
	// The rest of the metadata is the server's, and would make a Pod look observed.
	if t == reflect.TypeFor[metav1.ObjectMeta]() && !slices.Contains([]string{"name", "generate_name", "namespace", "labels", "annotations"}, key) {
		return "", nil
	}
	for field, argument := range renamedArguments {
		if key == argument {
			key = field
		}
	}
	key = strings.ReplaceAll(key, "_", "")
	plural := key + "s"
	return findField(t, func(name string) bool { return strings.EqualFold(name, key) || strings.EqualFold(name, plural) })
}

func findField(t reflect.Type, matches func(string) bool) (string, reflect.Type) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name != "" && matches(name) {
			return name, field.Type
		}
		if name == "" && field.Anonymous && field.Type.Kind() == reflect.Struct {
			if name, inlined := findField(field.Type, matches); inlined != nil {
				return name, inlined
			}
		}
	}
	return "", nil
}
