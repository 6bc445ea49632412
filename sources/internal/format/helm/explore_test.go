package helm

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

var noValue = &policy.Doubt{Cause: "var.x has no value"}

// valuesWith parses values in which "prefix?" is unknown, a key "more" opens its
// map, and a string that starts with "hush" is sensitive.
func valuesWith(t *testing.T, text string) []*doctree.Node {
	return []*doctree.Node{parse(t, text).Rewrite(func(n *doctree.Node) {
		if prefix, unknown := strings.CutSuffix(n.Text, "?"); unknown {
			n.Kind, n.Text, n.Unknown = doctree.Unknown, prefix, noValue
		}
		if last := len(n.Children) - 1; last >= 0 && n.Children[last].Key == "more" {
			n.Children, n.Unknown = n.Children[:last], noValue
		}
		n.Sensitive = strings.HasPrefix(n.Text, "hush")
	})}
}

// sketch writes a node with "?" for what is unknown, "~" for what may be absent, and "#" for a secret.
func sketch(n *doctree.Node) string {
	if n == nil {
		return "absent"
	}
	text := n.Text
	if n.Sensitive {
		text = "#"
	}
	var parts []string
	for _, child := range n.Children {
		parts = append(parts, strings.TrimPrefix(child.Key+"="+sketch(child), "="))
	}
	if n.Is(doctree.Map) || n.Is(doctree.List) {
		text += "(" + strings.Join(parts, " ") + ")"
	}
	if n.Unknown != nil {
		text += "?"
	}
	if n.Uncertain != nil {
		text += "~"
	}
	return text
}

func TestUnknownsAndSecretsAreFollowed(t *testing.T) {
	const defaults = "{flag: false, other: false, size: 1, text: plain, pairs: {}, items: []}"
	for name, c := range map[string]struct{ values, template, want string }{
		"string":             {`{text: "?"}`, `{a: "{{ .Values.text }}", b: fixed}`, "(a=? b=fixed)"},
		"prefixes":           {`{text: "team-?"}`, `"x-{{ .Values.text }}-y"`, "x-team-?"},
		"hashed":             {`{text: "?"}`, `"v-{{ sha256sum .Values.text }}"`, "v-?"},
		"truncated":          {`{text: "?"}`, `"{{ trunc 1 .Values.text | upper }}"`, "?"},
		"boolean":            {`{flag: "?"}`, `{{ .Values.flag }}`, "?"},
		"number":             {`{size: "?"}`, `{{ gt (int .Values.size) 3 }}`, "?"},
		"if":                 {`{flag: "?"}`, `{a: 1, {{ if .Values.flag }}b: 2{{ else }}c: 3{{ end }}}`, "(a=1 b=?~ c=?~)"},
		"or":                 {`{flag: "?", other: "?"}`, `{{ or .Values.flag .Values.other }}`, "?"},
		"empty":              {`{undeclared: "?"}`, `{{ if .Values.undeclared }}a{{ else }}b{{ end }}`, "?"},
		"compared":           {`{text: "?"}`, `{{ $env := .Values.text }}{{ ne $env "prod" }}`, "?"},
		"else if":            {`{text: "?"}`, `{{ if eq .Values.text "a" }}1{{ else if eq .Values.text "b" }}2{{ else }}1{{ end }}`, "?"},
		"in a list":          {`{text: "?"}`, `{{ has .Values.text (list "a" "b") }}`, "?"},
		"insisted on":        {`{text: "?"}`, `{{ if not (eq .Values.text "a" "b") }}{{ fail "a or b" }}{{ end }}[{{ .Values.text }}, fixed]`, "(? fixed)"},
		"version":            {`{text: "?"}`, `{{ semverCompare ">=1.2" .Values.text }}`, "?"},
		"regular expression": {`{text: "?"}`, `{{ regexMatch "^prod-" .Values.text }}`, "?"},
		"found part":         {`{text: "?"}`, `{{ eq (regexFind "^[a-p]+" .Values.text) "dog" }}`, "?"},
		"cut part":           {`{text: "?"}`, `{{ eq (trunc 4 .Values.text) "prod" }}`, "?"},
		"joined":             {`{text: "?"}`, `{{ eq (printf "%s-eu" .Values.text) "prod-eu" }}`, "?"},
		"split":              {`{text: "?"}`, `{{ has "prod" (splitList "," .Values.text) }}`, "?"},
		"length":             {`{text: "?"}`, `{{ eq (len .Values.text) 4 }}`, "?"},
		"as a number":        {`{text: "?"}`, `{{ gt (atoi .Values.text) 5000 }}`, "?"},
		"one number":         {`{size: "?"}`, `{{ eq (int .Values.size) 3 }}`, "?"},
		"arithmetic":         {`{size: "?"}`, `{{ eq (mod .Values.size 1000) 7 }}`, "?"},
		"order":              {`{text: "?"}`, `{{ lt .Values.text "a" }}`, "?"},
		"looked up":          {`{text: "?"}`, `{{ empty (index (dict "prod" 1) .Values.text) }}`, "?"},
		"path":               {`{text: "?"}`, `{{ isAbs .Values.text }}`, "?"},
		"two unknowns":       {`{text: "?", undeclared: "?"}`, `{{ and (eq .Values.text "a") (eq .Values.undeclared "b") }}`, "?"},
		"two predicates":     {`{text: "?"}`, `{{ and (regexMatch "^a" .Values.text) (regexMatch "b$" .Values.text) }}`, "?"},
		"prefix settles":     {`{text: "team-?"}`, `[{{ hasPrefix "team" .Values.text }}, {{ eq (printf "%s-x" .Values.text) "a-x" }}]`, "(true false)"},
		"known values":       {`{text: "?"}`, `[{{ regexMatch "^a" "abc" }}, {{ len (list 1 2) }}, {{ index (list 1 2) 1 }}, {{ add 1 2 }}, {{ index .Values.pairs "no" | empty }}]`, "(true 2 2 3 true)"},
		"eq still works":     {`{text: "?"}`, `[{{ eq 1 1 }}, {{ eq .Values.nothing "a" }}, {{ ne .Values.size 2.0 }}]`, "(true false true)"},
		"map":                {`{pairs: "?"}`, `{{ toJson (merge (dict "a" "1") .Values.pairs) }}`, "(a=1)?"},
		"open map":           {`{pairs: {a: b, more: 1}}`, `{{ toJson .Values.pairs }}`, "(a=b)?"},
		"list":               {`{items: "?"}`, `[{name: main}{{ range .Values.items }}, {{ toJson . }}{{ end }}]`, "((name=main))?"},
		"unused":             {`{text: "?"}`, `fixed`, "fixed"},
		"placeholder":        {`{flag: "${FLAG}"}`, `{{ not .Values.flag }}`, "?"},
		"random":             {`{}`, `["job-{{ randAlphaNum 5 | lower }}", "{{ now | unixEpoch }}", "{{ uuidv4 }}", fixed]`, "(job-? ? ? fixed)"},
		"certificates":       {`{}`, `{{ $ca := genCA "x" 1 }}"{{ (genSignedCert "y" nil nil 1 $ca).Cert | b64enc }}"`, "?"},
		"secret":             {`{text: hush1}`, `["{{ .Values.text }}", "{{ b64enc .Values.text }}", fixed]`, "(# # fixed)"},
		"secret key":         {`{text: hush1}`, `{ {{ .Values.text }}: a }`, "#(hush1=#)"},
		"secret needed":      {`{text: hush1}`, `{{ if ne .Values.text "hush1" }}{{ fail "no" }}{{ end }}{{ .Values.text }}`, "#"},
	} {
		t.Run(name, func(t *testing.T) {
			tree := treeOf("-- api/values.yaml --\n" + defaults + "\n-- api/templates/a.yaml --\nkind: A\nx: " + c.template)
			document := rendered(t, tree, input.Release{GivenValues: input.GivenValues{Values: valuesWith(t, c.values)}}, 1).Documents[0]
			if got := sketch(document.Root.Get("x")); got != c.want || document.Uncertain != nil {
				t.Errorf("got %s, want %s; uncertain: %v", got, c.want, document.Uncertain)
			}
		})
	}
}

func TestDocumentsThatMayNotExist(t *testing.T) {
	result := rendered(t, treeOf(`
-- api/values.yaml --
flag: false
-- api/templates/a.yaml --
kind: Always
---
kind: {{ if .Values.flag }}With{{ else }}Without{{ end }}
`), input.Release{GivenValues: input.GivenValues{Set: []input.Setting{{Name: policy.Known("flag"), Value: doctree.NewUnknown(noValue, filetext.Span{})}}}}, 3)
	for _, document := range result.Documents {
		if kind := document.Root.Scalar("kind"); (document.Uncertain == noValue) == (kind == "Always") {
			t.Errorf("%s: uncertain is %v", kind, document.Uncertain)
		}
	}
}

func TestUnknownNameAndNamespace(t *testing.T) {
	tree := treeOf("-- api/templates/a.yaml --\nkind: A\nmetadata:\n  name: {{ .Release.Name }}-web\n  namespace: {{ .Release.Namespace }}")
	release := input.Release{Name: policy.Value{Unknown: noValue}}
	release.Namespace = policy.Value{Text: "team-", Unknown: noValue}
	if got := sketch(rendered(t, tree, release, 1).Documents[0].Root.Get("metadata")); got != "(name=? namespace=team-?)" {
		t.Errorf("got %s", got)
	}
}

func TestUnknownsThatCouldSetAnything(t *testing.T) {
	tree := treeOf(`
-- api/values.yaml --
{pod: {hostNetwork: true}, empty: {}}
-- api/templates/a.yaml --
kind: A
x: {{ .Values.pod.hostNetwork }}{{ .Values.empty.privileged }}
`)
	for name, release := range map[string]input.Release{
		"a whole file":       {GivenValues: input.GivenValues{Values: []*doctree.Node{doctree.NewUnknown(noValue, filetext.Span{})}}},
		"an open file":       {GivenValues: input.GivenValues{Values: valuesWith(t, "{a: b, more: 1}")}},
		"a map with fields":  {GivenValues: input.GivenValues{Values: valuesWith(t, `{pod: "?"}`)}},
		"a map read by name": {GivenValues: input.GivenValues{Values: valuesWith(t, `{empty: "?"}`)}},
		"under a later file": {GivenValues: input.GivenValues{Values: append(valuesWith(t, `{pod: "?"}`), valuesWith(t, "{pod: {a: b}}")...)}},
		"a setting's name":   {GivenValues: input.GivenValues{Set: []input.Setting{{Name: policy.Value{Unknown: noValue}, Value: doctree.NewString("x", filetext.Span{})}}}},
	} {
		release.Chart = "api"
		result := Render(t.Context(), tree, release)
		if got := trouble(result); got != "opaque HelmRelease/default/api: "+noValue.Cause || len(result.Documents) > 0 {
			t.Errorf("%s: got %d documents, %s", name, len(result.Documents), got)
		}
	}
}

func TestFailureQuotesNoSecretOrMarker(t *testing.T) {
	tree := treeOf("-- api/templates/a.yaml --\n{{ fail (print \"bad \" .Values.text) }}")
	for values, want := range map[string]string{`{text: hush1}`: "left out", `{text: "?"}`: "bad (unknown)"} {
		got := trouble(Render(t.Context(), tree, input.Release{Chart: "api", GivenValues: input.GivenValues{Values: valuesWith(t, values)}}))
		if !strings.Contains(got, want) || strings.Contains(got, "hush") {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRenderingsThatCannotFinishAreNotStarted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		for name, c := range map[string]struct {
			made  exploration
			count int
			want  bool
		}{
			"quick":         {exploration{trials: 10, spent: 100 * time.Millisecond}, 190, true},
			"too many":      {exploration{trials: 10, spent: 100 * time.Millisecond}, 191, false},
			"may just fit":  {exploration{trials: 10, spent: 10 * time.Second}, 14, true},
			"too slow":      {exploration{trials: 10, spent: 10 * time.Second}, 16, false},
			"slow to start": {exploration{trials: 1, spent: 3 * time.Second}, 100, true},
		} {
			if got := c.made.canAfford(ctx, c.count); got != c.want {
				t.Errorf("%s: got %t", name, got)
			}
		}
	})
}
