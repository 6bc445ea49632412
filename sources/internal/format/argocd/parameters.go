package argocd

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// unevaluated stands in a text for what cannot be worked out. Like any
// other {{ }} that is left in the text, it becomes a hole.
const unevaluated = "{{}}"

func isEvaluated(text string) bool { return !strings.Contains(text, "{{") }

// maxParameter keeps many uses of a long value from filling the memory.
const maxParameter = 1024

// parameters are what a generator gives the template for one application.
type parameters struct {
	// values are strings, by dotted name.
	values map[string]*doctree.Node
	// open is set if there may be other values, and uncertain if there may be no such application.
	open, uncertain bool
}

func newParameters() parameters { return parameters{values: map[string]*doctree.Node{}} }

// add flattens n under a name.
func (p parameters) add(name string, n *doctree.Node) {
	if len(name) > maxParameter {
		return
	}
	for i, child := range n.Items() {
		key := child.Key
		if n.Is(doctree.List) {
			key = strconv.Itoa(i)
		}
		p.add(strings.TrimPrefix(name+"."+key, "."), child)
	}
	if !n.Is(doctree.Map) && !n.Is(doctree.List) && n != nil {
		value := doctree.NewString(strings.Join(n.Value().Pieces(), unevaluated), n.Span)
		value.Sensitive = n.Sensitive
		if n.Is(doctree.Null) || len(value.Text) > maxParameter {
			value.Text = unevaluated
		}
		p.values[name] = value
	}
}

// with returns the values of p, and those of top over them.
func (p parameters) with(top parameters) parameters {
	both := parameters{maps.Clone(p.values), p.open || top.open, p.uncertain || top.uncertain}
	maps.Copy(both.values, top.values)
	return both
}

// reference matches {{name}}, {{path[1]}}, {{ .a.b }} and {{ index .a "b" 1 }}, but no other function and no pipeline.
var reference = regexp.MustCompile(
	`(?:\s*\{\{-\s|\{\{)\s*(?:\.?(\w[\w./-]*)(?:\[(\d+)\])?|index\s+\.([\w.]+)((?:\s+(?:\d+|"[^"\s]+"))+))(?:\s+-\}\}\s*|\s*\}\})`)

func (p parameters) lookUp(use string) *doctree.Node {
	parts := reference.FindStringSubmatch(use)
	name := parts[1] + parts[3]
	if parts[2] != "" {
		name += ".segments." + parts[2]
	}
	for key := range strings.FieldsSeq(parts[4]) {
		name += "." + strings.Trim(key, `"`)
	}
	return p.values[name]
}

// fill returns n with the values in place of the references to them, in strings and in keys.
func (p parameters) fill(n *doctree.Node) *doctree.Node {
	if n == nil {
		return nil
	}
	return n.Rewrite(func(n *doctree.Node) {
		replace := func(text string) string {
			if isEvaluated(text) {
				return text
			}
			return reference.ReplaceAllStringFunc(text, func(use string) string {
				value := p.lookUp(use)
				if value == nil {
					return use
				}
				n.Sensitive = n.Sensitive || value.Sensitive
				if use == n.Text {
					n.Span = value.Span
				}
				return value.Text
			})
		}
		n.Key = replace(n.Key)
		if n.Kind == doctree.String {
			n.Text = replace(n.Text)
		}
	})
}

// equals reports whether a parameter is there and has a value.
func (p parameters) equals(name, text string) policy.Match {
	switch value := p.values[name]; {
	case value == nil && !p.open:
		return policy.No
	case value == nil || !isEvaluated(value.Text) || !isEvaluated(text):
		return policy.Maybe
	case value.Text == text:
		return policy.Yes
	}
	return policy.No
}

// match applies a generator's label selector to the values.
func (p parameters) match(selector *doctree.Node) policy.Match {
	match := policy.Yes
	for _, label := range selector.Get("matchLabels").Items() {
		match = min(match, p.equals(label.Key, label.Text))
	}
	for _, expression := range selector.Get("matchExpressions").Items() {
		key, operator, holds := expression.Scalar("key"), expression.Scalar("operator"), policy.No
		for _, value := range expression.Get("values").Items() {
			holds = max(holds, p.equals(key, value.Text))
		}
		if operator == "Exists" || operator == "DoesNotExist" {
			holds = p.equals(key, unevaluated)
			if p.values[key] != nil {
				holds = policy.Yes
			}
		}
		if operator == "NotIn" || operator == "DoesNotExist" {
			holds = policy.Yes + policy.No - holds
		}
		match = min(match, holds)
	}
	return match
}

// mergedWith returns p as the merge generator changes it, if other agrees with it in the given keys.
func (p parameters) mergedWith(other parameters, keys []*doctree.Node) parameters {
	match := policy.Yes
	for _, key := range keys {
		if value := other.values[key.Text]; value != nil {
			match = min(match, p.equals(key.Text, value.Text))
		} else if other.open {
			match = min(match, policy.Maybe)
		} else if p.values[key.Text] != nil {
			match = policy.No
		}
	}
	switch {
	case match == policy.No:
		return p
	case match == policy.Yes && !other.uncertain:
		return p.with(other)
	}
	merged := p.with(other)
	for name, value := range other.values {
		isKey := slices.ContainsFunc(keys, func(key *doctree.Node) bool { return key.Text == name })
		if isKey || p.equals(name, value.Text) == policy.Yes {
			merged.values[name] = cmp.Or(p.values[name], value)
		} else {
			merged.values[name] = doctree.NewString(unevaluated, value.Span)
		}
	}
	// A generator of which not even the names are known may have replaced any value.
	merged.uncertain = p.uncertain || other.open && len(other.values) == 0
	return merged
}
