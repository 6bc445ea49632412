package flux

import (
	"regexp"
	"strconv"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// variable matches ${name}, ${name:=default} and the escape $${name}.
var variable = regexp.MustCompile(`\$?\$\{(\w+)(:?[-=]([^${}]*))?\}`)

// maxSubstituted keeps many uses of a long value from filling the memory. Longer
// text is no name or label, and keeps its variables.
const maxSubstituted = 1024

// substitution returns the function that does a Kustomization's postBuild, or
// nil. What only the cluster knows stays a variable, and so becomes an unknown.
func substitution(postBuild *doctree.Node) func(*doctree.Node) *doctree.Node {
	if !postBuild.Is(doctree.Map) {
		return nil
	}
	given := map[string]*doctree.Node{}
	for _, member := range postBuild.Get("substitute").Items() {
		given[member.Key] = member
	}
	allGiven := len(postBuild.Get("substituteFrom").Items()) == 0 && postBuild.FirstUnknown() == nil
	fill := func(n *doctree.Node) {
		if n.Kind != doctree.String {
			return
		}
		filled := variable.ReplaceAllStringFunc(n.Text, func(use string) string {
			match := variable.FindStringSubmatch(use)
			switch value := given[match[1]]; {
			case use[1] == '$' || value.Is(doctree.Unknown) || len(value.Scalar()) > maxSubstituted:
			case value.Scalar() != "":
				n.Sensitive = n.Sensitive || value.Sensitive
				if use == n.Text {
					n.Span = value.Span
				}
				return value.Text
			case match[2] != "" && allGiven:
				return match[3]
			}
			return use
		})
		if filled != n.Text {
			n.Kind, n.Text = kindOf(filled), filled
		}
	}
	return func(object *doctree.Node) *doctree.Node {
		const optOut = "kustomize.toolkit.fluxcd.io/substitute"
		if object.Scalar("metadata", "labels", optOut) == "disabled" || object.Scalar("metadata", "annotations", optOut) == "disabled" {
			return object
		}
		return object.Rewrite(fill)
	}
}

// kindOf types a value as YAML does, since Flux substitutes in the text.
func kindOf(text string) doctree.Kind {
	if text == "true" || text == "false" {
		return doctree.Bool
	}
	if number, err := strconv.Atoi(text); err == nil && strconv.Itoa(number) == text {
		return doctree.Number
	}
	return doctree.String
}
