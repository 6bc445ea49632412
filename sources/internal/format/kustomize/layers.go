package kustomize

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sigs.k8s.io/kustomize/kyaml/utils"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// markPrefix starts the annotations by which Kustomize itself tells us which
// layers reached an object. It keeps those of this domain through a JSON patch.
const markPrefix = "internal.config.kubernetes.io/fargatelint-"

// A layer is one thing that sets fields: a file of objects, a patch, or a kustomization.
type layer struct {
	// objects are resources or strategic merge patches, by their identity.
	objects map[string][]*doctree.Node
	isBase  bool
	// inflated holds what a chart says of its objects, by their identity.
	inflated map[string]input.Document
	// operations are those of a JSON patch.
	operations []*doctree.Node
	// settings is a kustomization.
	settings     *doctree.Node
	replacements []*doctree.Node
	// doubt is set if the layer would have done more than we could.
	doubt *policy.Doubt
	// reachesAll is set for the kustomization that is being built, which needs no mark.
	reachesAll bool
}

// isIdle reports whether a kustomization sets no field that is traced, as with a base that only lists its resources.
func (l *layer) isIdle() bool {
	return l.doubt == nil && len(l.replacements) == 0 && len(fields(l.settings, tracedSettings...)) == 0
}

// addLayer returns the layer's mark.
func (p *plan) addLayer(l *layer) string {
	p.layers = append(p.layers, l)
	return markPrefix + strconv.Itoa(len(p.layers)-1)
}

func byIdentity(objects []*doctree.Node) map[string][]*doctree.Node {
	index := map[string][]*doctree.Node{}
	for _, object := range objects {
		index[identityOf(object)] = append(index[identityOf(object)], object)
	}
	return index
}

// takeMarks removes the marks from a built object, and returns their values by layer.
func takeMarks(object *doctree.Node) map[int]string {
	marks := map[int]string{}
	annotations := object.Get("metadata", "annotations")
	if annotations == nil {
		return marks
	}
	annotations.Children = slices.DeleteFunc(annotations.Children, func(member *doctree.Node) bool {
		number, isMark := strings.CutPrefix(member.Key, markPrefix)
		if index, err := strconv.Atoi(number); isMark && err == nil && index >= 0 {
			marks[index] = member.Text
		}
		return isMark
	})
	if metadata := object.Get("metadata"); len(annotations.Children) == 0 {
		metadata.Children = slices.DeleteFunc(metadata.Children, func(member *doctree.Node) bool { return member == annotations })
	}
	return marks
}

// place points each field of a built object at the line that last set it. It
// returns the reason, if any, why the real object may be different.
func (p *plan) place(object *doctree.Node, marks map[int]string, fallback filetext.Span) (doubt *policy.Doubt) {
	object.Walk(func(n *doctree.Node) { n.Span = filetext.Span{} })
	t := tracer{object: object, explained: map[*doctree.Node]bool{}}
	for index, l := range p.layers {
		if _, isMarked := marks[index]; !isMarked && !l.reachesAll {
			continue
		}
		doubt = cmp.Or(doubt, l.doubt)
		for _, written := range l.objects[marks[index]] {
			t.traceObject(written, l.isBase)
		}
		for _, operation := range l.operations {
			t.traceOperation(operation)
		}
		t.traceSettings(l.settings)
		for _, replacement := range l.replacements {
			t.traceReplacement(replacement)
		}
	}
	object.Span = cmp.Or(object.Span, fallback)
	object.Walk(func(n *doctree.Node) {
		for _, child := range n.Children {
			child.Span = cmp.Or(child.Span, n.Span)
		}
	})
	return doubt
}

// A tracer finds the line that set each field of a built object, going through the layers in order.
type tracer struct {
	object *doctree.Node
	// explained holds the scalars that some layer writes with the value that was built.
	explained map[*doctree.Node]bool
}

func (t tracer) traceObject(written *doctree.Node, isBase bool) {
	for _, member := range written.Children {
		switch {
		case isBase:
			t.object.Span = written.Span
			t.trace(t.object.Get(member.Key), member)
		case member.Key == "metadata":
			// A patch's name and kind only say what it is for.
			for _, key := range []string{"labels", "annotations"} {
				t.trace(t.object.Get("metadata", key), member.Get(key))
			}
		case member.Key != "kind" && member.Key != "apiVersion":
			t.trace(t.object.Get(member.Key), member)
		}
	}
}

// trace gives built the span of written if that created it, or set it to what it is.
func (t tracer) trace(built, written *doctree.Node) {
	if built == nil || written.Is(doctree.Null) {
		return
	}
	isScalar := built.Kind != doctree.Map && built.Kind != doctree.List
	same := isScalar && built.Text == written.Text
	// The name of a list's item is how a patch finds it.
	if built.Span.Source == nil || same && (built.Key != "name" || !t.explained[built]) {
		built.Span = written.Span
	}
	if same {
		t.explained[built] = true
		built.Sensitive = built.Sensitive || written.Sensitive
	}
	if built.Kind != written.Kind {
		return
	}
	if !isScalar { // a chart's map or list may have more members than are known
		built.Unknown = cmp.Or(built.Unknown, written.Unknown)
	}
	built.Uncertain = cmp.Or(built.Uncertain, written.Uncertain)
	index := indexChildren(built)
	for i, child := range written.Children {
		match := index[childKey(written, child)]
		if match == nil && built.Kind == doctree.List && len(built.Children) == len(written.Children) && built.Children[i].Span.Source == nil {
			match = built.Children[i]
		}
		t.trace(match, child)
	}
}

func indexChildren(parent *doctree.Node) map[string]*doctree.Node {
	index := make(map[string]*doctree.Node, len(parent.Children))
	for _, child := range slices.Backward(parent.Children) {
		index[childKey(parent, child)] = child
	}
	return index
}

// childKey tells a child from its siblings: by its key, or in a list by the field that it is merged on.
func childKey(parent, child *doctree.Node) string {
	if parent.Kind == doctree.Map {
		return child.Key
	}
	for _, key := range []string{"containerPort", "mountPath", "name"} {
		if value := child.Scalar(key); value != "" {
			return key + "=" + value
		}
	}
	var leaves []string
	child.Walk(func(n *doctree.Node) { leaves = append(leaves, n.Key+"="+n.Text) })
	slices.Sort(leaves[1:])
	return child.Text + strings.Join(leaves[1:], ",")
}

var unescapePointer = strings.NewReplacer("~1", "/", "~0", "~")

func (t tracer) traceOperation(operation *doctree.Node) {
	steps := strings.Split(operation.Scalar("path"), "/")[1:]
	if len(steps) == 0 {
		return
	}
	for i := range steps {
		steps[i] = unescapePointer.Replace(steps[i])
	}
	built, value := t.object.Get(steps...), operation.Get("value")
	switch operation.Scalar("op") {
	case "add", "replace":
		// Later operations may have moved an item, and "-" is no index at all.
		if list := t.object.Get(steps[:len(steps)-1]...); list.Is(doctree.List) && value != nil {
			built = indexChildren(list)[childKey(list, value)]
		}
		t.trace(built, value)
	case "copy", "move":
		built.Walk(func(n *doctree.Node) { n.Span = operation.Span })
	}
}

// tracedSettings are the fields of a kustomization that [tracer.traceSettings] follows. A layer that sets none of them is not traced.
var tracedSettings = []string{"namespace", "labels", "commonLabels", "commonAnnotations", "replicas"}

func (t tracer) traceSettings(k *doctree.Node) {
	t.traceEqual(t.object.Get("metadata", "namespace"), field(k, "namespace"))
	for _, labels := range entries(k, "labels") {
		spread := len(entries(labels, "fields")) > 0 || slices.ContainsFunc(fields(labels, "includeSelectors", "includeTemplates"),
			func(n *doctree.Node) bool { return n.Text == "true" })
		t.tracePairs(field(labels, "pairs"), "labels", spread)
	}
	t.tracePairs(field(k, "commonLabels"), "labels", true)
	t.tracePairs(field(k, "commonAnnotations"), "annotations", true)
	for _, entry := range entries(k, "replicas") {
		// The object may have got a prefix or suffix since.
		if strings.Contains(t.object.Scalar("metadata", "name"), field(entry, "name").Scalar()) {
			t.traceEqual(t.object.Get("spec", "replicas"), field(entry, "count"))
		}
	}
}

func (t tracer) traceEqual(built, written *doctree.Node) {
	if built != nil && written != nil && built.Text == written.Text {
		t.trace(built, written)
	}
}

// tracePairs traces labels or annotations: the object's own, and if they spread, those of its templates and selectors.
func (t tracer) tracePairs(pairs *doctree.Node, key string, spread bool) {
	if pairs == nil {
		return
	}
	within := t.object
	if !spread {
		within = t.object.Get("metadata")
	}
	within.Walk(func(n *doctree.Node) {
		if n.Key == key || key == "labels" && (n.Key == "matchLabels" || n.Key == "selector") {
			for _, pair := range pairs.Children {
				if built := n.Get(pair.Key); built != nil && built.Text == pair.Text {
					n.Span = cmp.Or(n.Span, pairs.Span)
					t.trace(built, pair)
				}
			}
		}
	})
}

// traceReplacement traces the targets that no earlier layer explains.
func (t tracer) traceReplacement(replacement *doctree.Node) {
	for _, target := range entries(replacement, "targets") {
		if kind := target.Scalar("select", "kind"); kind != "" && kind != t.object.Scalar("kind") {
			continue
		}
		for _, fieldPath := range entries(target, "fieldPaths") {
			for _, built := range follow(t.object, utils.SmarterPathSplitter(fieldPath.Text, ".")) {
				if !t.explained[built] && len(built.Children) == 0 {
					built.Span = fieldPath.Span
				}
			}
		}
	}
}

// follow returns the nodes at a replacement's path, whose steps may be "*" or "[name=value]".
func follow(n *doctree.Node, steps []string) []*doctree.Node {
	if len(steps) == 0 {
		return []*doctree.Node{n}
	}
	var found []*doctree.Node
	key, value, filters := strings.Cut(strings.Trim(steps[0], "[]"), "=")
	for i, child := range n.Children {
		if child.Key == key || n.Is(doctree.List) && (key == "*" || key == strconv.Itoa(i) || filters && child.Scalar(key) == value) {
			found = append(found, follow(child, steps[1:])...)
		}
	}
	return found
}
