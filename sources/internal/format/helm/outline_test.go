package helm

import (
	"slices"
	"testing"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

const twoDocuments = `{{/* kind: Deployment
spec: {{ not code }} */}}
kind: Service
spec:
  type: ClusterIP
---
{{- if true }}
kind: Deployment
spec:
  labels:
    {{- include "labels" . | nindent 4 }}
    "tier": {{ "web" | quote }} # a comment
  {{- if false }}
  hostNetwork: false
  {{- else }}
  hostNetwork: true
  {{- end }}
  containers:
  {{- toYaml (list (dict "name" "extra" "image" "x")) | nindent 2 }}
  - name: main
    image: {{ "x" }}
    add:
      - CHOWN
      - NET_ADMIN
  pairs:
    {{- range $k, $v := dict "a" "b" }}
    {{ $k }}: {{ $v }}
    {{- end }}
{{- end }}
`

func TestFieldsPointAtTheirTemplateLines(t *testing.T) {
	tree := treeOf("-- api/templates/_h.tpl --\n{{ define \"labels\" }}a: b\napp: api{{ end }}\n-- api/templates/a.yaml --\n" + twoDocuments)
	deployment := rendered(t, tree, input.Release{}, 2).Documents[1].Root
	for path, line := range map[string]int{
		"kind": 8, "spec": 9, "spec.labels.app": 10, "spec.labels.tier": 12, "spec.hostNetwork": 16, "spec.containers.0.image": 18,
		"spec.containers.1.image": 21, "spec.containers.1.add.1": 24, "spec.pairs.a": 27,
	} {
		if at := get(deployment, path).Locate(); at.File != "api/templates/a.yaml" || at.Line != line {
			t.Errorf("%s is at %v, want line %d", path, at, line)
		}
	}
}

func TestMapSources(t *testing.T) {
	tree := treeOf(`
-- api/templates/a.yaml --
{{/* a comment */}}
kind: A
-- old/Chart.yaml --
name: api
-- twin1/Chart.yaml --
name: twin
-- twin1/templates/a.yaml --
-- twin2/Chart.yaml --
name: twin
-- twin2/templates/a.yaml --
-- secret.txt --
`)
	source := filetext.NewSource("piped", []byte(`---
# Source: api/templates/a.yaml
kind: A
---
kind: NoComment
---
# Source: twin/templates/a.yaml
kind: Ambiguous
---
# Source: api/../secret.txt
kind: Outside
---
# Source: remote/templates/a.yaml
kind: Remote
`))
	documents, _ := yamljson.ParseYAML(source)
	claims := MapSources(tree, func() []string { return []string{"api", "old", "twin1", "twin2"} }, source, documents)
	var got []string
	for _, document := range documents {
		got = append(got, place(document.Get("kind")))
	}
	if want := []string{"api/templates/a.yaml:2", "piped:5", "piped:8", "piped:11", "piped:14"}; !slices.Equal(got, want) || !slices.Equal(claims, []string{"api"}) {
		t.Errorf("got %v and the claims %v, want %v", got, claims, want)
	}
}

func FuzzOutline(f *testing.F) {
	f.Add(twoDocuments, "kind: Deployment\nspec: {containers: [{name: main, add: [a]}]}")
	f.Add("- - -\n-\n: \n{{\n---", "[[a], {b: c}]")
	f.Fuzz(func(t *testing.T, template, output string) {
		source := filetext.NewSource("template", []byte(template))
		documents, _ := yamljson.ParseYAML(filetext.NewSource("output", []byte(output)))
		o := newOutline(source, source.At(1, 0))
		for _, document := range documents {
			o.place(document)
			document.Walk(func(n *doctree.Node) {
				if n.Span.Source != source || n.Span.Line > 1 && source.Line(int(n.Span.Line)) == nil {
					t.Fatalf("a node is at %v, which is no line of the template", n.Locate())
				}
			})
		}
	})
}
