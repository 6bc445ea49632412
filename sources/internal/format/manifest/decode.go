package manifest

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// An object is a Kubernetes object with the little of its status that matters.
type object[Spec any] struct {
	Kind     string            `json:"kind"`
	Metadata metav1.ObjectMeta `json:"metadata"`
	Spec     Spec              `json:"spec"`
	Status   struct {
		Phase string `json:"phase"`
	} `json:"status"`
}

// Matching is case-sensitive, as on the API server, and unknown fields pass.
var decodeOptions = json.JoinOptions(
	json.JoinOptions(yamljson.LenientJSON...),
	json.WithUnmarshalers(json.UnmarshalFunc(func(text []byte, quantity *resource.Quantity) error {
		if isHuge(text) {
			return resource.ErrNumeric
		}
		return quantity.UnmarshalJSON(text)
	})),
)

var hugeExponent = regexp.MustCompile(`[eE][-+]?\d{4}`)

// isHuge keeps 1e999999999 from the parser of quantities, which would work out every digit.
func isHuge(text []byte) bool {
	return len(text) > 64 || bytes.ContainsAny(text, "eE") && hugeExponent.Match(text)
}

// unmarshal decodes the object into what a pointer leads to.
func (r *reader) unmarshal(into any) error {
	if r.tree != nil {
		r.json = r.tree.AppendJSON(make([]byte, 0, 1<<10))
	}
	err := json.Unmarshal(r.json, into, decodeOptions)
	if err == nil {
		return nil
	}
	// kubectl reads 2.0 and writes 2, so the API server never sees the point.
	resent := jsontext.Value(r.json).Clone()
	if resent.Format(decodeOptions, jsontext.CanonicalizeRawFloats(true)) != nil {
		return err
	}
	return json.Unmarshal(resent, into, decodeOptions)
}

// decode fills a Kubernetes type from the object, or records why it cannot.
func decode[T any](r *reader) (*T, bool) {
	var decoded T
	err := r.unmarshal(&decoded)
	if r.isAtPlaceholder(err) {
		r.root = doctree.BarePlaceholders(r.root)
		r.tree, decoded = r.root, *new(T)
		err = r.unmarshal(&decoded)
	}
	if err != nil {
		r.result.Problems = append(r.result.Problems, r.typeProblem(err))
		return nil, false
	}
	return &decoded, true
}

// isAtPlaceholder reports whether a wrong type is one that a script has yet to fill in.
func (r *reader) isAtPlaceholder(err error) bool {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	return ok && !r.IsFinal && doctree.BarePlaceholder(r.root.Get(slices.Collect(semantic.JSONPointer.Tokens())...)) != ""
}

func (r *reader) typeProblem(err error) policy.Problem {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return policy.Problem{Message: yamljson.JSONError(err, filetext.Span{}).Error(), Fix: "correct the syntax", Origin: r.source}
	}
	root := r.root
	if root == nil {
		parsed, _ := yamljson.ParseJSON(filetext.NewSource("", r.json))
		root = append(parsed, nil)[0]
	}
	return r.wrongType(root, slices.Collect(semantic.JSONPointer.Tokens()), describe(semantic.GoType))
}

// malformed is the problem of a field. says is the rest of a sentence about it.
func (r *reader) malformed(root *doctree.Node, path []string, says string) policy.Problem {
	namespace := cmp.Or(root.Get("metadata", "namespace").Value().String(), r.Namespace.String())
	name := root.Get("metadata", "name").Value().String()
	return policy.Problem{
		Message: fmt.Sprintf("%s %s is malformed: %s %s", r.kind, strings.TrimPrefix(namespace+"/"+name, "/"), fieldName(root, path), says),
		Subject: r.kind + "/" + cmp.Or(namespace, "default") + "/" + name,
		Origin:  policy.Locate(r.source, path...),
	}
}

// wrongType is the problem of a field that must be what wanted says, such as "a list".
func (r *reader) wrongType(root *doctree.Node, path []string, wanted string) policy.Problem {
	found := root.Get(path...)
	problem := r.malformed(root, path, "must be "+wanted)
	problem.Fix = "write " + wanted + " here"
	if found != nil && found.Kind.String() != wanted {
		problem.Message += ", not " + found.Kind.String()
	}
	switch {
	case wanted == "a string" && (found.Is(doctree.Bool) || found.Is(doctree.Number)):
		problem.Repair = &policy.Repair{Summary: "quote the value of " + fieldName(root, path), Target: policy.UnquotedValue, Object: policy.Meta{Source: problem.Origin}}
		problem.Fix = "quote the value; Kubernetes refuses an unquoted " + strings.TrimPrefix(found.Kind.String(), "a ") + " here"
	case found.Is(doctree.String) && (wanted == "a boolean" || wanted == "a whole number"):
		problem.Fix += ", without quotes"
	}
	return problem
}

func fieldName(node *doctree.Node, path []string) string {
	var name strings.Builder
	for _, step := range path {
		switch {
		case node.Is(doctree.List):
			name.WriteString("[" + step + "]")
		case node != nil:
			name.WriteString("." + policy.Value{Text: step, Sensitive: node.Sensitive}.String())
		}
		node = node.Get(step)
	}
	return cmp.Or(strings.TrimPrefix(name.String(), "."), "it")
}

func describe(t reflect.Type) string {
	switch t {
	case nil:
		return "of another type"
	case reflect.TypeFor[resource.Quantity](), reflect.TypeFor[*resource.Quantity]():
		return "a quantity such as 250m or 512Mi"
	case reflect.TypeFor[intstr.IntOrString]():
		return "a whole number or a string"
	case reflect.TypeFor[metav1.Time]():
		return "a time such as 2026-01-31T12:00:00Z"
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.String:
		return "a string"
	case reflect.Bool:
		return "a boolean"
	case reflect.Slice:
		return "a list"
	case reflect.Map, reflect.Struct:
		return "a map"
	}
	return "a whole number"
}
