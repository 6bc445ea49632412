package doctree

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// placeholder matches what envsubst, Flux, Kustomize vars, template engines and
// sed scripts fill in. None of it is legal in a name, a label or a quantity.
var placeholder = regexp.MustCompile(`\$\{[^}]*\}|\$\([^)]*\)|\$[A-Za-z_]\w*|[#%]?\{\{.*?\}\}|[#%]\{[^}]*\}|<%.*?%>|\(\([\w./-]+\)\)|<[A-Za-z][\w .:/#-]*>|%\w+%|@[A-Z_]+@|^__\w+__$`)

// HasPlaceholder reports whether text holds something like ${VAR}.
func HasPlaceholder(text string) bool { return findPlaceholder(text) != nil }

// findPlaceholder runs on every key and string, so it keeps most from the regular expression.
func findPlaceholder(text string) []int {
	for i := range len(text) {
		if c := text[i]; c == '$' || c == '{' || c == '<' || c == '%' || c == '@' || c == '(' || c == '_' && i == 0 {
			return placeholder.FindStringIndex(text)
		}
	}
	return nil
}

// Placeholders returns n with each string that holds something like ${VAR} made
// unknown, but for the text around it. A member whose key holds one is dropped,
// and leaves its map open. It copies only what changes.
func Placeholders(n *Node) *Node {
	if n == nil {
		return nil
	}
	if n.Kind == String {
		if !HasPlaceholder(n.Text) {
			return n
		}
		value := Holes(n.Text, func(name string) *policy.Doubt { return unfilled(name, n) })
		unknown := *n
		unknown.Kind, unknown.Text, unknown.Unknown, unknown.Rest = Unknown, value.Text, value.Unknown, value.Rest
		return &unknown
	}
	if n.Rest != nil && slices.ContainsFunc(n.Rest.Pieces(), HasPlaceholder) {
		// Terraform's "${var.team}-$${ENV}" does not end in the text "-${ENV}".
		unknown := *n
		unknown.Rest = nil
		return &unknown
	}
	result := n
	for i, child := range n.Children {
		filled, keyAt := Placeholders(child), findPlaceholder(child.Key)
		if result == n && (filled != child || keyAt != nil) {
			changed := *n
			changed.Children = append([]*Node(nil), n.Children[:i]...)
			result = &changed
		}
		switch {
		case keyAt != nil:
			result.Unknown = unfilled(child.Key[keyAt[0]:keyAt[1]], child)
		case result != n:
			result.Children = append(result.Children, filled)
		}
	}
	return result
}

func unfilled(name string, at *Node) *policy.Doubt {
	if at.Sensitive {
		name = "a placeholder"
	}
	return &policy.Doubt{
		Kind: policy.Placeholder, Ref: name,
		Cause:  name + " is filled in later",
		Remedy: "fill it in first and pipe the result in, for example: envsubst < FILE | fargatelint check . -",
		Origin: at,
	}
}

var capitalWords = lazy.Regexp(`^[A-Z][A-Z0-9]*(_[A-Z0-9]+)+$`)

// BarePlaceholder returns the text of a value such as REPLICA_COUNT or {replicas}, or "". Those are
// legal YAML, so they show a template only in a field that cannot hold them.
func BarePlaceholder(n *Node) string {
	switch {
	case n.Is(String) && (capitalWords().MatchString(n.Text) || n.Key != "" && n.Text == strings.ToUpper(n.Key)):
		return n.Text
	case n.Is(Map) && len(n.Children) == 1 && n.Children[0].Is(Null) && n.Children[0].Span.Line == n.Span.Line:
		return "{" + n.Children[0].Key + "}"
	}
	return ""
}

// BarePlaceholders returns a template with each [BarePlaceholder] made unknown.
func BarePlaceholders(template *Node) *Node {
	return template.Rewrite(func(n *Node) {
		if name := BarePlaceholder(n); name != "" {
			n.Kind, n.Text, n.Children, n.Unknown = Unknown, "", nil, unfilled(name, n)
		}
	})
}
