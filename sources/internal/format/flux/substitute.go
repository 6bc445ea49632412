package flux

import (
	"regexp"
	"strings"

	"sigs.k8s.io/yaml"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
)

// variable matches ${name}, ${name:=default} and the escape $${name}.
var variable = regexp.MustCompile(`\$?\$\{(\w+)(:?[-=]([^${}]*))?\}`)

// maxSubstituted keeps many uses of a long value from filling the memory. Longer
// text is no name or label, and keeps its variables.
const maxSubstituted = 1024

// variables are what a Kustomization's postBuild substitutes.
type variables struct {
	given map[string]*doctree.Node
	// areAll is set if no others come from the cluster, so that a variable which is not given takes its default.
	areAll bool
}

// substitution returns the function that does a Kustomization's postBuild, or
// nil. What only the cluster knows stays a variable, and so becomes an unknown.
func substitution(postBuild *doctree.Node) func(*doctree.Node) *doctree.Node {
	if !postBuild.Is(doctree.Map) {
		return nil
	}
	v := variables{
		given:  map[string]*doctree.Node{},
		areAll: len(postBuild.Get("substituteFrom").Items()) == 0 && postBuild.FirstUnknown() == nil,
	}
	for _, member := range postBuild.Get("substitute").Items() {
		v.given[member.Key] = member
	}
	return func(object *doctree.Node) *doctree.Node {
		const optOut = "kustomize.toolkit.fluxcd.io/substitute"
		if object.Scalar("metadata", "labels", optOut) == "disabled" || object.Scalar("metadata", "annotations", optOut) == "disabled" {
			return object
		}
		return object.Rewrite(v.fill)
	}
}

// fill substitutes in a string as Flux does: it writes the built object as YAML, replaces the variables
// in that text, and parses it again. Quotes that YAML does not need are lost on the way, so "${VERSION}"
// becomes a number if VERSION is 1.5, and a string if VERSION has quotes of its own.
func (v variables) fill(n *doctree.Node) {
	if n.Kind != doctree.String || !variable.MatchString(n.Text) {
		return
	}
	written, err := yaml.Marshal(map[string]string{"value": n.Text})
	if err != nil {
		return // its variables stay, and become unknowns
	}
	filled := variable.ReplaceAllStringFunc(string(written), func(use string) string { return v.replace(use, n) })
	if filled == string(written) {
		return
	}
	documents, errs := yamljson.ParseYAML(n.Span.Holds([]byte(filled)))
	if len(errs) > 0 {
		n.Kind, n.Text, n.Unknown = doctree.Unknown, "", notYAML(n)
		return
	}
	parsed := documents[0].Get("value")
	parsed.Walk(func(inner *doctree.Node) { inner.Span, inner.Sensitive = n.Span, n.Sensitive })
	n.Kind, n.Text, n.Children = parsed.Kind, parsed.Text, parsed.Children
}

// replace returns the text for one use of a variable in n, which is the use itself if that is not known.
// It marks n as sensitive if the value is, and points n at the value if the use is all of n.
func (v variables) replace(use string, n *doctree.Node) string {
	match := variable.FindStringSubmatch(use)
	value, hasDefault := v.given[match[1]], match[2] != ""
	// In a value that Terraform knows only in part, the variable stands for each hole.
	text := strings.Join(value.Value().Pieces(), use)
	switch {
	case strings.HasPrefix(use, "$$") || text == use || len(text) > maxSubstituted:
		return use
	case text != "":
		n.Sensitive = n.Sensitive || value.Sensitive
		if use == n.Text {
			n.Span = value.Span
		}
		return strings.ReplaceAll(text, "\n", "") // as Flux does
	case hasDefault && v.areAll:
		return match[3]
	}
	return use
}

func notYAML(n *doctree.Node) *policy.Doubt {
	name := policy.Value{Text: "${" + variable.FindStringSubmatch(n.Text)[1] + "}", Sensitive: n.Sensitive}.String()
	return &policy.Doubt{
		Kind: policy.NotEvaluated, Ref: name,
		Cause:  "the text with " + name + " is not valid YAML after Flux's substitution",
		Remedy: `put quotes inside the variable's value, as in NAME: '"a: b"'`, Origin: n,
	}
}
