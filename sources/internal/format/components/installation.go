package components

import (
	"cmp"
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
	// chart is what the templates see as the chart's name: its own, or the alias that a parent chart gives it.
	chart string
	// valuePrefix is where the user writes this chart's values: "grafana." for that subchart, and otherwise "".
	valuePrefix string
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
	for _, entry := range in.description.Get("subcharts").Items() {
		result.Add(whole.subchart(entry))
	}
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
	var own []input.Document
	for _, workload := range workloads {
		own = append(own, in.workload(workload)...)
	}
	result.Documents = append(own, result.Documents...)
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
	e := &evaluation{installation: in, prefix: prefix, setBy: map[string]string{}, variables: map[string]*doctree.Node{}}
	e.variables["Release"], e.variables["Version"], e.variables["Chart"] = release, version, in.node(policy.Known(in.chart))
	name := e.value("nameOverride")
	if isSet(name) == policy.No {
		name = e.variables["Chart"]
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

func (in *installation) object() *doctree.Node { return &doctree.Node{Kind: doctree.Map, Span: in.at} }
