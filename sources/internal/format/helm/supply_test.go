package helm

import (
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

func chartWithData(data string) *filetext.Tree {
	return treeOf(`
-- api/values.yaml --
image: {name: api, tag: ""}
known: here
-- api/templates/_helpers.tpl --
{{- define "role" }}{{ .role | required "a role" }}{{ end }}
{{- define "host" }}{{ .root.Values.site.host }}{{ end }}
-- api/templates/data.yaml --
kind: ConfigMap
known: {{ .Values.known }}
{{- if .Values.optional }}
optional: {{ .Values.optional.size }}
{{- end }}
` + data)
}

func TestValuesThatAPipelineGives(t *testing.T) {
	for name, c := range map[string]struct{ template, value string }{
		"required":             {`x: {{ required "a tag" .Values.image.tag }}`, "image.tag"},
		"a nil pointer":        {"x: {{ .Values.cloud.role }}", "cloud.role"},
		"a function on nil":    {"x: {{ .Values.password | b64enc }}", "password"},
		"fail":                 {"{{- if not .Values.env }}\n{{ fail \"no env\" }}\n{{- end }}\nx: {{ .Values.env }}", "env"},
		"output that is amiss": {"x: {{ .Values.image.name }}:{{ .Values.image.tag }}\ny: 1", "image.tag"},
		"an include":           {`x: {{ include "role" .Values.image }}`, "image.role"},
		"a passed context":     {`x: {{ include "host" (dict "root" $) }}`, "site.host"},
		"with":                 {"{{- with .Values.image }}\nx: {{ .pull.policy }}\n{{- end }}", "image.pull.policy"},
		"a variable":           {"{{- $c := .Values.cloud }}\nx: {{ required \"a role\" $c.role }}", "cloud.role"},
		"two of them":          {"y: {{ required \"y\" .Values.y }}\nx: {{ required \"x\" .Values.x }}", "x"},
		"its neighbour":        {"y: {{ .Values.cloud.role }}\nx: {{ .Values.cloud.team | default \"none\" }}", "cloud.team"},
		"a collection beside":  {"x: {{ .Values.cloud.role }}\ny: {{ range .Values.cloud.zones }}a{{ end }}", "cloud.role"},
	} {
		t.Run(name, func(t *testing.T) {
			document := rendered(t, chartWithData(c.template), input.Release{}, 1).Documents[0]
			if document.Uncertain == nil {
				t.Error("it is certain, although the pipeline may give other values too")
			}
			root := document.Root
			if why := root.Get("x").FirstUnknown(); why == nil || why.Ref != "value "+c.value+" of api" {
				t.Errorf("x is %s, with the doubt %v; want that of %s", root.Get("x").AppendJSON(nil), why, c.value)
			}
			if root.Scalar("known") != "here" || root.Get("optional") != nil {
				t.Errorf("more than that is unknown: %s", root.AppendJSON(nil))
			}
		})
	}
}

func TestFailuresThatNoValueCures(t *testing.T) {
	declared := input.Release{At: filetext.NewSource("main.tf", nil).At(1, 0)}
	for name, c := range map[string]struct {
		template string
		release  input.Release
		want     string
	}{
		"a declared release": {`x: {{ required "give a tag" .Values.image.tag }}`, declared, "give a tag"},
		"another fault":      {"x: {{ .Values.cloud.role }}\ny: {{ include \"missing\" . }}", input.Release{}, "cloud.role"},
		"broken YAML":        {"x: [{{ .Values.absent }}", input.Release{}, "the output of api/templates/data.yaml"},
	} {
		c.release.Chart = "api"
		result := Render(t.Context(), chartWithData(c.template), c.release)
		if got := trouble(result); len(result.Documents) > 0 || len(result.Unresolved) != 1 || !strings.Contains(got, c.want) {
			t.Errorf("%s: got %d documents and %s", name, len(result.Documents), got)
		}
	}
}
