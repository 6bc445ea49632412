package components

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// podFields are the fields of a described workload that go into its pod's spec as they are.
var podFields = []string{
	"serviceAccountName", "hostNetwork", "dnsPolicy", "priorityClassName", "nodeSelector", "affinity", "tolerations",
	"topologySpreadConstraints", "volumes", "initContainers", "containers",
}

// A workload is one entry of a description's "workloads", as the user's values make it.
type workload struct {
	*evaluation
	entry *doctree.Node
}

// workload returns the document of a workload, followed by those of its service account, Service, claim and autoscaler.
func (in *installation) workload(entry *doctree.Node) []input.Document {
	w := workload{in.newEvaluation(entry.Scalar("prefix")), entry}
	context := in.Context
	if condition := w.field("when"); condition != nil {
		switch holds, tested := w.test(condition.Text); holds {
		case policy.No:
			return nil
		case policy.Maybe:
			context.Uncertain = cmp.Or(context.Uncertain, tested.FirstUnknown())
		}
	}
	w.variables["Part"] = w.get("part")
	most, _ := strconv.Atoi(w.get("nameLength").Scalar())
	w.variables["Workload"] = truncated(w.get("name"), cmp.Or(most, nameLength))

	root := w.root()
	roots := []*doctree.Node{root, w.serviceAccount(root), w.companion("Service", "service"), w.companion("PersistentVolumeClaim", "claim"), w.autoscaler(root)}
	context.Assumed = w.assumption()
	var documents []input.Document
	for _, root := range roots {
		if root != nil {
			documents = append(documents, input.Document{Root: root.Rewrite(asPrinted), Context: context})
		}
	}
	// Unlike a manifest's, a port of a chart that is not known may well be the kubelet's.
	root.Get("spec", "template", "spec", "containers").Walk(func(n *doctree.Node) {
		if n.Key == "containerPort" && n.Unknown != nil {
			documents[0].UnknownSettings = append(slices.Clip(documents[0].UnknownSettings), n.Unknown)
		}
	})
	return documents
}

// field returns the expression for a key of the workload, or nil.
func (w workload) field(key string) *doctree.Node {
	return cmp.Or(w.entry.Get(key), w.description.Get("common", key))
}

// get works out a key that is no part of the pod.
func (w workload) get(key string) *doctree.Node { return w.eval(w.field(key), "") }

// newObject returns an object in the workload's namespace.
func (w workload) newObject(apiVersion, kind string, name *doctree.Node) *doctree.Node {
	root := w.object().With(w.node(policy.Known(apiVersion)), "apiVersion").With(w.node(policy.Known(kind)), "kind")
	if namespace := w.get("namespace"); isSet(namespace) != policy.No {
		root = with(root, namespace, "metadata", "namespace")
	}
	return with(root, name, "metadata", "name")
}

// root returns the workload's own object.
func (w workload) root() *doctree.Node {
	kind, apiVersion := cmp.Or(w.field("kind").Scalar(), "Deployment"), "apps/v1"
	if kind == "Job" {
		apiVersion = "batch/v1"
	}
	root := w.newObject(cmp.Or(w.field("apiVersion").Scalar(), apiVersion), kind, w.variables["Workload"])
	root = with(root, w.get("objectLabels"), "metadata", "labels")
	root = with(root, w.get("objectAnnotations"), "metadata", "annotations")
	if spec := w.field("spec"); spec != nil {
		return with(root, w.eval(spec, "spec"), "spec")
	}
	root = root.With(w.pod(), "spec", "template")
	root = with(root, w.get("ttl"), "spec", "ttlSecondsAfterFinished")
	if kind == "Deployment" || kind == "StatefulSet" {
		root = with(root, w.get("replicas"), "spec", "replicas")
	}
	if kind == "StatefulSet" {
		root = with(root, w.get("claimTemplates"), "spec", "volumeClaimTemplates")
	}
	return root
}

func (w workload) pod() *doctree.Node {
	pod := w.object()
	for _, key := range []string{"labels", "annotations"} {
		pod = with(pod, w.eval(w.field(key), "metadata."+key), "metadata", key)
	}
	for _, key := range podFields {
		pod = with(pod, w.eval(w.field(key), "spec."+key), "spec", key)
	}
	more := w.get("podSpec")
	switch {
	case more.Is(doctree.Map):
		for _, member := range more.Children {
			pod = pod.With(member, "spec", member.Key)
			w.setBy["spec."+member.Key] = w.setBy[""] + "." + member.Key
		}
	case more.Is(doctree.Unknown):
		spec := *pod.Get("spec")
		spec.Unknown = more.Unknown
		pod = pod.With(&spec, "spec")
	}
	return pod
}

// serviceAccount returns the account of a workload that calls AWS, if the chart makes it.
func (w workload) serviceAccount(root *doctree.Node) *doctree.Node {
	value := w.field("needsRole").Scalar()
	if value == "" || isSet(w.value(value+".create")) != policy.Yes {
		return nil
	}
	account := w.newObject("v1", "ServiceAccount", root.Get("spec", "template", "spec", "serviceAccountName"))
	return with(account, w.value(value+".annotations"), "metadata", "annotations")
}

// companion returns the object that a key describes, or nil. It has the workload's name unless it gives another.
func (w workload) companion(kind, key string) *doctree.Node {
	fields := w.eval(w.field(key), key)
	if !fields.Is(doctree.Map) {
		return nil
	}
	return doctree.Overlay(w.newObject("v1", kind, w.variables["Workload"]), fields)
}

func (w workload) autoscaler(root *doctree.Node) *doctree.Node {
	bounds := w.get("autoscaling")
	if bounds == nil || root.Get("spec", "template") == nil || root.Scalar("kind") == "DaemonSet" {
		return nil
	}
	autoscaler := w.newObject("autoscaling/v1", "HorizontalPodAutoscaler", w.variables["Workload"])
	autoscaler = with(autoscaler, root.Get("kind"), "spec", "scaleTargetRef", "kind")
	autoscaler = autoscaler.With(w.variables["Workload"], "spec", "scaleTargetRef", "name")
	for _, end := range []string{"minReplicas", "maxReplicas"} {
		unknown := doctree.NewUnknown(w.unknown(end, end+" is left to the chart"), w.at)
		autoscaler = autoscaler.With(cmp.Or(bounds.Get(end), unknown), "spec", end)
	}
	return autoscaler
}

// assumption names, for the fields that have been worked out, the values that the user would change.
func (w workload) assumption() *policy.Assumption {
	assumed := *w.Assumed
	assumed.Values = map[string]string{}
	for field, name := range w.setBy {
		if field != "" && name != "" {
			assumed.Values[field] = w.asWritten(name)
		}
	}
	if account := w.field("needsRole").Scalar(); account != "" {
		assumed.RoleValue = w.asWritten(w.valueName(account + ".annotations"))
	}
	return &assumed
}

// with sets a field unless its value is nil. The maps on the way get the place of the object.
func with(object, value *doctree.Node, path ...string) *doctree.Node {
	if value == nil {
		return object
	}
	if len(path) > 1 && object.Get(path[0]) == nil {
		object = object.With(&doctree.Node{Kind: doctree.Map, Span: object.Span}, path[0])
	}
	return object.With(value, path...)
}

// asPrinted gives a field the type that it has once a template has printed it.
func asPrinted(n *doctree.Node) {
	switch n.Key {
	case "containerPort", "hostPort", "replicas":
		if number, err := strconv.Atoi(n.Text); err == nil && n.Is(doctree.String) {
			n.Kind, n.Text = doctree.Number, strconv.Itoa(number)
		}
	case "hostNetwork", "allowPrivilegeEscalation":
		if n.Is(doctree.String) && (n.Text == "true" || n.Text == "false") {
			n.Kind = doctree.Bool
		}
	case "labels", "annotations", "nodeSelector": // some charts quote these
		for _, member := range n.Children {
			if member.Is(doctree.Bool) || member.Is(doctree.Number) {
				member.Kind = doctree.String
			}
		}
	}
}
