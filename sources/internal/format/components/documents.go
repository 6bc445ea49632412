package components

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

const (
	pipeRemedy = "pipe in the rendered chart: helm template NAME CHART | fargatelint check . -"
	// nameLength is where charts cut a name.
	nameLength = 63
)

// An installation is one release of a chart, or one add-on.
type installation struct {
	input.Context
	description *doctree.Node
	// at is where it is declared, and so the place of all that the user did not write.
	at      filetext.Span
	release policy.Value
	version *semver.Version
	// pinned is the version as the user wrote it, if it is one that the description holds for.
	pinned string
	values *doctree.Node
	// remedy is as in [input.Release].
	remedy string
}

// podFields are the fields of a described workload that go into its pod's spec as they are.
var podFields = []string{"serviceAccountName", "hostNetwork", "nodeSelector", "affinity", "tolerations", "volumes", "initContainers", "containers"}

// documents returns the objects that the description gives with the user's values.
func (in *installation) documents(given *doctree.Node) (result input.Result) {
	workloads := in.description.Get("workloads").Items()
	defaults := &doctree.Node{Kind: doctree.Map, Span: in.at}
	for _, workload := range workloads {
		for _, values := range []*doctree.Node{in.description.Get("common", "values"), workload.Get("values")} {
			values = in.evaluate(values)
			if values != nil {
				defaults = doctree.Overlay(defaults, (*doctree.Node)(nil).With(values, strings.FieldsFunc(workload.Scalar("prefix"), isDot)...))
			}
		}
	}
	in.values = defaults
	for _, values := range []*doctree.Node{in.evaluate(in.description.Get("values")), given} {
		if values != nil {
			in.values = doctree.Overlay(in.values, values)
		}
	}
	whole := in.newEvaluation("")
	for _, entry := range in.description.Get("unmodelled").Items() {
		holds, tested := whole.test(entry.Scalar("if"))
		if holds == policy.No {
			continue
		}
		why := in.unknown(entry.Scalar("if"), entry.Scalar("cause"))
		why.Origin = tested
		if entry.Scalar("anywhere") == "true" {
			result.Unresolved = append(result.Unresolved, why)
		} else {
			in.UnknownSettings = append(in.UnknownSettings, why)
		}
	}
	for _, workload := range workloads {
		result.Documents = append(result.Documents, in.workload(workload)...)
	}
	return result
}

func isDot(c rune) bool { return c == '.' }

// evaluate works out an expression that belongs to no workload.
func (in *installation) evaluate(expression *doctree.Node) *doctree.Node {
	return (&evaluation{installation: in, setBy: map[string]string{}}).eval(expression, "")
}

// unknown returns the doubt about a part of the component, such as a chart value, that its description leaves open.
func (in *installation) unknown(part, cause string) *policy.Doubt {
	why := &policy.Doubt{
		Kind: policy.NotEvaluated, Ref: in.Assumed.Component + " " + part,
		Cause: in.Assumed.Component + ": " + cause, Remedy: cmp.Or(in.remedy, pipeRemedy), Origin: in.at,
	}
	if in.Assumed.Addon {
		why.Remedy = "pipe in its pods: kubectl get pods --all-namespaces --output json | fargatelint check . -"
	}
	return why
}

// node returns a value as a part of a document.
func (in *installation) node(value policy.Value) *doctree.Node {
	n := &doctree.Node{Kind: doctree.String, Text: value.Text, Unknown: value.Unknown, Rest: value.Rest, Sensitive: value.Sensitive, FromEnv: value.FromEnv, Span: in.at}
	if !value.IsKnown() {
		n.Kind = doctree.Unknown
	}
	return n
}

// newEvaluation works out the names that every chart makes alike.
func (in *installation) newEvaluation(prefix string) *evaluation {
	release, version := in.node(in.release), in.node(policy.Known(in.pinned))
	if in.pinned == "" {
		version = doctree.NewUnknown(in.unknown("version", "a label depends on the version"), in.at)
	}
	e := &evaluation{installation: in, prefix: prefix, setBy: map[string]string{}, variables: map[string]*doctree.Node{"Release": release, "Version": version}}
	name := e.value("nameOverride")
	if isSet(name) == policy.No {
		name = in.node(policy.Known(in.Assumed.Component))
	}
	e.variables["Name"] = truncated(name, nameLength)
	full := e.value("fullnameOverride")
	switch {
	case isSet(full) != policy.No:
	case name.Unknown == nil && strings.Contains(release.Text, name.Text):
		full = release
	case name.Unknown != nil:
		full = in.node(policy.Value{Text: release.Text, Unknown: name.Unknown, Sensitive: release.Sensitive, FromEnv: release.FromEnv})
	default:
		full = e.interpolate("$(Release)-$(Name)", "")
	}
	e.variables["Fullname"] = truncated(full, nameLength)
	return e
}

// workload returns the document of a workload, with those of its service account, Service and autoscaler.
func (in *installation) workload(own *doctree.Node) []input.Document {
	field := func(key string) *doctree.Node { return cmp.Or(own.Get(key), in.description.Get("common", key)) }
	e, context := in.newEvaluation(own.Scalar("prefix")), in.Context
	if condition := field("when"); condition != nil {
		switch holds, tested := e.test(condition.Text); holds {
		case policy.No:
			return nil
		case policy.Maybe:
			context.Uncertain = cmp.Or(context.Uncertain, tested.FirstUnknown())
		}
	}
	e.variables["Part"] = e.eval(field("part"), "")
	most, _ := strconv.Atoi(e.eval(field("nameLength"), "").Scalar())
	e.variables["Workload"] = truncated(e.eval(field("name"), ""), cmp.Or(most, nameLength))
	namespace := e.eval(field("namespace"), "")
	object := func(apiVersion, kind string, name *doctree.Node) *doctree.Node {
		root := in.object().With(in.node(policy.Known(apiVersion)), "apiVersion").With(in.node(policy.Known(kind)), "kind")
		if isSet(namespace) != policy.No {
			root = with(root, namespace, "metadata", "namespace")
		}
		return with(root, name, "metadata", "name")
	}

	clear(e.setBy)
	pod := with(with(in.object(), e.eval(field("labels"), "metadata.labels"), "metadata", "labels"), e.eval(field("annotations"), "metadata.annotations"), "metadata", "annotations")
	for _, key := range podFields {
		pod = with(pod, e.eval(field(key), "spec."+key), "spec", key)
	}
	kind, apiVersion := cmp.Or(field("kind").Scalar(), "Deployment"), "apps/v1"
	if kind == "Job" {
		apiVersion = "batch/v1"
	}
	root := object(apiVersion, kind, e.variables["Workload"]).With(pod, "spec", "template")
	root = with(root, e.eval(field("objectLabels"), ""), "metadata", "labels")
	root = with(root, e.eval(field("objectAnnotations"), ""), "metadata", "annotations")
	root = with(root, e.eval(field("ttl"), ""), "spec", "ttlSecondsAfterFinished")
	if kind == "Deployment" || kind == "StatefulSet" {
		root = with(root, e.eval(field("replicas"), ""), "spec", "replicas")
	}
	roots := []*doctree.Node{root}
	assumed := *in.Assumed
	assumed.Values, context.Assumed = e.setBy, &assumed
	if account := field("needsRole").Scalar(); account != "" {
		assumed.RoleValue = e.valueName(account + ".annotations")
		if isSet(e.value(account+".create")) == policy.Yes {
			roots = append(roots, with(object("v1", "ServiceAccount", pod.Get("spec", "serviceAccountName")), e.value(account+".annotations"), "metadata", "annotations"))
		}
	}
	if service := e.eval(field("service"), "service"); service.Is(doctree.Map) {
		roots = append(roots, doctree.Overlay(object("v1", "Service", e.variables["Workload"]), service))
	}
	if bounds := e.eval(field("autoscaling"), ""); bounds != nil && kind == "Deployment" {
		autoscaler := with(object("autoscaling/v1", "HorizontalPodAutoscaler", e.variables["Workload"]), root.Get("kind"), "spec", "scaleTargetRef", "kind")
		autoscaler = autoscaler.With(e.variables["Workload"], "spec", "scaleTargetRef", "name")
		for _, end := range []string{"minReplicas", "maxReplicas"} {
			autoscaler = autoscaler.With(cmp.Or(bounds.Get(end), doctree.NewUnknown(in.unknown(end, end+" is left to the chart"), in.at)), "spec", end)
		}
		roots = append(roots, autoscaler)
	}
	documents := make([]input.Document, len(roots))
	for i, root := range roots {
		documents[i] = input.Document{Root: root.Rewrite(asPrinted), Context: context}
	}
	// Unlike a manifest's, a port of a chart that is not known may well be the kubelet's.
	pod.Get("spec", "containers").Walk(func(n *doctree.Node) {
		if n.Key == "containerPort" && n.Unknown != nil {
			documents[0].UnknownSettings = append(slices.Clip(documents[0].UnknownSettings), n.Unknown)
		}
	})
	return documents
}

func (in *installation) object() *doctree.Node { return &doctree.Node{Kind: doctree.Map, Span: in.at} }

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
