package manifest

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest/operators"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// madePath is where the pods that an operator makes are put in a copy of their resource. No real field has this name.
var madePath = path{"(pods)"}

// madeSpec is what [operators.Pods.Spec] decodes to.
type madeSpec struct {
	Template             corev1.PodTemplateSpec         `json:"template"`
	VolumeClaimTemplates []corev1.PersistentVolumeClaim `json:"volumeClaimTemplates"`
}

// onlyMetadata leaves the rest of a custom resource to its own schema.
type onlyMetadata struct {
	Metadata metav1.ObjectMeta `json:"metadata"`
}

// readOperated reads a custom resource of a known operator, as one workload for each sort of pod.
// written is the document with the text of its placeholders.
func (r *reader) readOperated(operator *operators.Operator, written *doctree.Node) {
	o, ok := decode[onlyMetadata](r)
	if !ok {
		return
	}
	fault := r.addAllPods(operator, &o.Metadata, written)
	if fault != nil && !r.IsFinal && doctree.BarePlaceholder(fault.Found) != "" {
		r.root, r.result = doctree.BarePlaceholders(r.root), input.Result{}
		fault = r.addAllPods(operator, &o.Metadata, written)
	}
	if fault == nil {
		return
	}
	problem := r.problemOf(fault)
	r.result = input.Result{Problems: []policy.Problem{problem}}
	if r.ConvertsScalars && len(fault.Found.Items()) == 0 {
		r.result = mayBeAllowed(problem)
	}
}

func (r *reader) addAllPods(operator *operators.Operator, metadata *metav1.ObjectMeta, written *doctree.Node) *operators.Fault {
	meta := r.meta(metadata)
	found := operator.Pods(operators.Resource{Root: r.root, Written: written, Name: meta.Name, Namespace: meta.Namespace, Generated: generatedValue})
	if found.IsPastLimit {
		r.result.Problems = append(r.result.Problems, operators.Work.Problem(r.root.Get("kind")))
		return nil
	}
	if found.Fault != nil {
		return found.Fault
	}
	if found.More != nil {
		r.result.Unresolved = append(r.result.Unresolved, found.More)
	}
	for i := range found.Pods {
		pods := &found.Pods[i]
		part := reader{Context: r.Context, kind: r.kind, root: r.root.With(pods.Spec, madePath...), tree: pods.Spec}
		part.source, part.Uncertain = part.root, cmp.Or(r.Uncertain, pods.Uncertain)
		var spec madeSpec
		if err := part.unmarshal(&spec); err != nil {
			return faultOf(err, pods.Spec)
		}
		part.addPods(metadata, &spec, pods)
		r.result.Add(part.result)
		if len(part.result.Problems) > 0 {
			break // the resource has no name
		}
	}
	return nil
}

func faultOf(err error, decoded *doctree.Node) *operators.Fault {
	semantic, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return &operators.Fault{Found: decoded, Wanted: describe(nil)}
	}
	return &operators.Fault{Found: decoded.Get(slices.Collect(semantic.JSONPointer.Tokens())...), Wanted: describe(semantic.GoType)}
}

// problemOf reports a fault at the field that its value was copied from.
func (r *reader) problemOf(fault *operators.Fault) policy.Problem {
	found := fault.Found
	copiedFrom := pathTo(r.root, func(n *doctree.Node) bool {
		return n.Span == found.Span && n.Kind == found.Kind && n.Text == found.Text
	})
	if copiedFrom != nil {
		return r.wrongType(r.root, copiedFrom, fault.Wanted)
	}
	// It was worked out from a field, or lies within a text such as podSpecPatch.
	madeFrom := pathTo(r.root, func(n *doctree.Node) bool { return n.Span == found.Span })
	key := policy.Value{Text: cmp.Or(found.Key, "an item"), Sensitive: found.Sensitive}.String()
	problem := r.malformed(r.root, madeFrom, "gives "+key+" a value that is not "+fault.Wanted)
	problem.Fix = "write " + fault.Wanted + " there"
	return problem
}

// pathTo returns the path of the innermost field that is sought, or nil.
func pathTo(parent *doctree.Node, isSought func(*doctree.Node) bool) path {
	for i, child := range parent.Children {
		key := child.Key
		if parent.Is(doctree.List) {
			key = strconv.Itoa(i)
		}
		below := pathTo(child, isSought)
		if below != nil || isSought(child) {
			return append(path{key}, below...)
		}
	}
	return nil
}

func (r *reader) addPods(metadata *metav1.ObjectMeta, spec *madeSpec, pods *operators.Pods) {
	at := madePath.to("template")
	lacksContainers := len(spec.Template.Spec.Containers) == 0 && r.unknownAt(at, "spec", "containers") == nil
	if name := r.meta(metadata).Name; lacksContainers && pods.Needs == nil && !name.Is("") {
		r.addPatch(name)
		return
	}
	w := r.workload(metadata, &spec.Template, at)
	if w == nil {
		return
	}
	w.Replicas, w.Pod.Operated = pods.Replicas, new(pods.Operated)
	r.claimTemplates(w, spec.VolumeClaimTemplates, madePath)
	if pods.Finished {
		w.Phase = "Succeeded" // no rule tells it from one that failed
	}
	if pods.Needs != nil {
		w.Pod.UnknownSize = pods.Needs.IfMissing
	}
	if pods.OpenLabels {
		r.openLabels(w, "whatever runs a "+r.kind+", or is run by it, can add labels to its pods")
	}
	for i := range w.Pod.Containers {
		container := &w.Pod.Containers[i]
		container.Unprivilege = pods.Unprivilege.Scalar(container.Name.Text)
	}
}

// readCustom reads a custom resource with a pod template, whose controller is not known. Only its
// own schema says what the template may hold, so a spec that is not a pod's is no error.
func readCustom(r *reader) {
	if _, ok := decode[object[struct {
		Template onlyMetadata `json:"template"`
	}]](r); !ok {
		return
	}
	o, ok := decode[object[struct {
		Template corev1.PodTemplateSpec `json:"template"`
	}]](r)
	if !ok {
		r.result = mayBeAllowed(r.result.Problems[0])
		return
	}
	w := r.workload(&o.Metadata, &o.Spec.Template, templatePath)
	if w == nil {
		return
	}
	if replicas, err := strconv.Atoi(r.root.Scalar("spec", "replicas")); err == nil {
		w.Replicas = replicas
	}
	r.openLabels(w, "the controller of a "+r.root.Get("kind").Value().String()+" may add labels to its pods")
}

// mayBeAllowed is the result for a wrong type that may be right by the schema of a custom resource.
func mayBeAllowed(problem policy.Problem) input.Result {
	return input.Result{Unresolved: []*policy.Doubt{{
		Kind: policy.UnknownKind, Ref: problem.Subject,
		Cause: problem.Message, Remedy: problem.Fix, Origin: problem.Origin,
	}}}
}

// openLabels notes that the pods of w may have labels besides those of its template.
func (r *reader) openLabels(w *policy.Workload, cause string) {
	w.Pod.Labels.More = cmp.Or(w.Pod.Labels.More, &policy.Doubt{
		Kind: policy.ControllerLabels, Ref: "the labels of a " + w.Kind, Origin: policy.Locate(r.source, "kind"),
		Cause:  cause,
		Remedy: "give the pods the label that the selector wants, or the annotation " + policy.ComputeType + ": ec2",
	})
}
