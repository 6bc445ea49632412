// Package manifest reads Kubernetes objects: workloads, the objects that they
// depend on, and lists of either.
package manifest

import (
	"cmp"
	"reflect"
	"strings"
	"unicode"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest/operators"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// Format reads Kubernetes objects.
var Format = input.Format{Read: Read, Markers: input.KubernetesMarkers}

// Read implements [input.Reader]. It takes every Kubernetes object, so the
// readers of particular kinds have to come before it.
func Read(doc input.Document) (input.Result, bool) {
	root := doc.Root
	if IsList(root) {
		return listItems(doc), true
	}
	apiVersion, kind := root.Scalar("apiVersion"), root.Scalar("kind")
	if !root.Is(doctree.Map) || apiVersion == "" || kind == "" {
		return unidentified(root)
	}
	row := kinds.InKubernetes(apiVersion, kind)
	operator := operators.Find(apiVersion, kind)
	// A Rollout is in both tables: with a workloadRef it is an object, which says how many pods another's template makes.
	hasOwnPods := operator != nil && root.Scalar("spec", "workloadRef", "kind") == ""
	isObject := row != nil && row.Role != kinds.Workload && !hasOwnPods
	readSpec := controllers[kind]
	switch {
	case isObject && !row.Keeps(root.Scalar("metadata", "name")):
		return input.Result{}, true
	case isObject:
	case operator != nil:
		readSpec = func(r *reader) { r.readOperated(operator, root) }
	case row == nil || readSpec == nil:
		if meant := meantKind(apiVersion, kind); meant != "" {
			var result input.Result
			result.Invalidf(root.Get("kind"), "write "+meant, "%s has no kind %q", apiVersion, kind)
			return result, true
		}
		if len(root.Get("spec", "template", "spec", "containers").Items()) == 0 {
			return input.Result{}, true
		}
		readSpec = readCustom
	}
	isConfigMap := isObject && kind == "ConfigMap"
	if isConfigMap {
		root = kinds.WithLines(root)
	}
	r := reader{Context: doc.Context, kind: kind, root: root}
	// What looks like a placeholder is legal in a ConfigMap's text, though in no field of a workload.
	if root.Scalar("metadata", "uid") == "" && (!isConfigMap || !doc.IsFinal && !doc.FromCluster) {
		r.root = doctree.Placeholders(root)
	}
	r.source, r.tree = cmp.Or(doc.Places, policy.Locator(r.root)), r.root
	if kind == "Pod" && root.Scalar("metadata", "uid") != "" && root.FirstUnknown() == nil && !isSensitive(root) {
		r.root = nil // a pod from a cluster is plain data, and its values need not hold on to the document
	}
	if isObject {
		r.object(row)
	} else {
		readSpec(&r)
		hideSecrets(root, &r.result)
	}
	return r.result, true
}

// meantKind returns the workload kind of which "deployment" or "Pod " is a spelling that Kubernetes refuses, or "".
func meantKind(apiVersion, kind string) string {
	kind = strings.TrimFunc(kind, func(c rune) bool { return !unicode.IsLetter(c) })
	for name := range controllers {
		if strings.EqualFold(name, kind) && kinds.InKubernetes(apiVersion, name) != nil {
			return name
		}
	}
	return ""
}

// object reads something that is not a workload, such as a Service. A malformed one is not
// ours to report, and the rules treat it as missing from the input.
func (r *reader) object(row *kinds.Kind) {
	if row.Type == nil || row.Unchecked || r.unmarshal(reflect.New(row.Type).Interface()) == nil {
		object := row.Object(r.meta(&metav1.ObjectMeta{}), r.Uncertain, func(name string) *doctree.Node { return r.root.Get(name) })
		object.IsFinal = r.IsFinal || r.FromCluster
		r.result.Objects = []input.Object{object}
	}
}

func isSensitive(root *doctree.Node) (found bool) {
	root.Walk(func(n *doctree.Node) { found = found || n.Sensitive })
	return found
}

// unidentified refuses a workload that lacks apiVersion or kind, as kubectl does.
func unidentified(root *doctree.Node) (input.Result, bool) {
	var result input.Result
	if root.Get("metadata", "name") == nil || root.Get("apiVersion") == nil && root.Get("kind") == nil {
		return result, false
	}
	if root.Get("spec", "template", "spec", "containers") == nil && root.Get("spec", "containers") == nil {
		return result, false
	}
	if unknown := root.FirstUnknown(); unknown != nil {
		result.Unresolved = append(result.Unresolved, unknown)
	} else {
		result.Invalidf(root, "give it both", "%q lacks apiVersion or kind", root.Get("metadata", "name").Value())
	}
	return result, true
}

// ReadPod reads the JSON of a pod from a cluster. It keeps only what the rules
// need, and not raw. The result has a problem, or else the pod and its ignores.
func ReadPod(raw []byte, origin policy.Locator) input.Result {
	r := reader{Context: input.Context{FromCluster: true}, kind: "Pod", json: raw, source: origin}
	readPod(&r)
	return r.result
}

// A reader reads one object. Decoding it into its Kubernetes type decides whether it is well-formed.
type reader struct {
	input.Context
	kind string
	// json is what is decoded. It is written from tree, unless the object came as JSON and tree is nil.
	json []byte
	tree *doctree.Node
	// root says what a Kubernetes type cannot: which values are unknown or sensitive, and where each
	// was written. It is nil for a pod from a cluster.
	root   *doctree.Node
	source policy.Locator
	result input.Result
}
