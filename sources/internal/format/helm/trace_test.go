package helm

import (
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

const tracedChart = `
-- api/values.yaml --
enabled: true
socket: false
storage: scratch
labels: {tier: none}
metrics: {enabled: false, port: 9000}
debug: true
-- api/templates/_pod.tpl --
{{- define "pod" }}
hostPID: true
{{- if .v.debug }}
hostIPC: true
{{- end }}
{{- if or .v.either .v.other }}
hostNetwork: true
{{- end }}
containers:
  - name: main
    image: {{ required "an image" .v.image }}
    {{- with .v.securityContext }}
    securityContext: {{ toJson . }}
    {{- end }}
    {{- if .v.metrics.enabled }}
    ports: [{containerPort: {{ .v.metrics.port }}}]
    {{- end }}
  {{- with .v.sidecars }}{{ toYaml . | nindent 2 }}{{ end }}
volumes:
  - {name: data, {{ if eq .v.storage "node" }}hostPath: {path: /data}{{ else }}emptyDir: {}{{ end }}}
  {{- if .v.socket }}
  - {name: socket, hostPath: {path: /run}}
  {{- end }}
  {{- if .v.agent }}
  - {name: agent, hostPath: {path: /agent}}
  {{- end }}
  {{- range .v.mounts }}
  - {name: {{ .id }}, hostPath: {path: {{ .dir }}}}
  {{- end }}
{{- end }}
-- api/templates/pod.yaml --
{{- if .Values.enabled }}
apiVersion: v1
kind: Pod
metadata:
  name: {{ .Values.name | default "api" }}
  labels: {{ toJson .Values.labels }}
spec: {{ include "pod" (dict "v" .Values) | nindent 2 }}
{{- end }}
-- common.yaml --
image: a
socket: true
`

func TestTrace(t *testing.T) {
	for name, c := range map[string]struct{ values, field, want string }{
		"a switch in an earlier file":        {"name: web", "spec.volumes.1", "socket: true"},
		"the file that wins":                 {"socket: true # again", "spec.volumes.1", "socket: true # again"},
		"a map as a switch":                  {"agent:\n  a: 1\n  b: 2", "spec.volumes.2", "agent:"},
		"a choice":                           {"storage: node", "spec.volumes.0", "storage: node"},
		"a copied member":                    {"securityContext:\n  privileged: true\n  runAsUser: 1", "spec.containers.0.securityContext.privileged", "privileged: true"},
		"a copied label":                     {"labels:\n  tier: web", "metadata.labels", "tier: web"},
		"the value rather than its switch":   {"metrics:\n  port: 10250\n  enabled: true", "spec.containers.0.ports.0.containerPort", "port: 10250"},
		"the switch of a default":            {"metrics:\n  enabled: true", "spec.containers.0.ports.0.containerPort", "enabled: true"},
		"the second of two like items":       {"sidecars:\n- {name: a, tty: true}\n- {name: b, tty: true}", "spec.containers.2.tty", "- {name: b, tty: true}"},
		"an item that the template spells":   {"mounts:\n- {id: a, dir: /a}\n- {id: b, dir: /b}", "spec.volumes.3", "- {id: b, dir: /b}"},
		"the chart's own values":             {"name: web", "spec.hostIPC", "debug: true"},
		"the template alone":                 {"name: web", "spec.hostPID", ""},
		"a container that a value only tags": {"securityContext: {runAsUser: 1}", "spec.containers.0", ""},
		"the object's name":                  {"name: web", "metadata.name", ""},
		"two values, of which one is enough": {"either: true\nother: true", "spec.hostNetwork", ""},
		"a field that is not there":          {"labels: {tier: web}", "metadata.labels.team", ""},
	} {
		t.Run(name, func(t *testing.T) {
			tree := treeOf(tracedChart + "-- prod.yaml --\n" + c.values)
			result := rendered(t, tree, input.Release{GivenValues: input.GivenValues{ValueFiles: []string{"common.yaml", "prod.yaml"}}}, 1)
			if got := traced(result.Documents[0].Root, c.field); strings.TrimSpace(got.Snippet) != c.want {
				t.Errorf("got %q at %s, want %q", got.Snippet, got, c.want)
			}
		})
	}
}

func TestTraceBesideTemplatesWithNoOutput(t *testing.T) {
	const pod = `
-- api/templates/pod.yaml --
apiVersion: v1
kind: Pod
metadata:
  name: api
  annotations: {checksum: "{{ include (print .Template.BasePath "/empty.yaml") . | sha256sum }}"}
spec: {hostPID: {{ .Values.debug | default false }}, containers: [{name: main}]}
-- api/templates/empty.yaml --
`
	for name, c := range map[string]struct{ silent, values string }{
		"one that refuses to go without the value": {`# checks{{ $_ := required "choose" .Values.debug }}`, "debug: true"},
		"one that sets values for the others":      {`{{ $_ := set .Values "debug" .Values.verbose }}`, "verbose: true"},
	} {
		t.Run(name, func(t *testing.T) {
			tree := treeOf(pod + "-- api/templates/z.yaml --\n" + c.silent + "\n-- prod.yaml --\n" + c.values + "\nteam: shop")
			result := rendered(t, tree, input.Release{GivenValues: input.GivenValues{ValueFiles: []string{"prod.yaml"}}}, 1)
			if got := traced(result.Documents[0].Root, "spec.hostPID"); got.Snippet != c.values {
				t.Errorf("got %q at %s, want %q", got.Snippet, got, c.values)
			}
		})
	}
}

func traced(root *doctree.Node, field string) (value policy.Location) {
	if at := root.Locate(strings.Split(field, ".")...); at.Tracer != nil {
		value, _ = at.Tracer.Trace()
	}
	return value
}

func TestTraceOfSettings(t *testing.T) {
	source := filetext.NewSource("main.tf", []byte("image\nunknown\nhush\n"))
	secret := doctree.NewString("true", source.At(3, 0))
	secret.Sensitive = true
	result := rendered(t, treeOf(tracedChart), input.Release{
		GivenValues: input.GivenValues{
			Set: []input.Setting{
				{Name: policy.Known("image"), Value: doctree.NewString("a", source.At(1, 0))},
				{Name: policy.Known("name"), Value: doctree.NewUnknown(&policy.Doubt{Kind: policy.Unset}, source.At(2, 0))},
				{Name: policy.Known("socket"), Value: secret},
			},
		},
	}, 1)
	if got := traced(result.Documents[0].Root, "spec.volumes.1"); got.File != "main.tf" || got.Line != 3 || got.Snippet != "" {
		t.Errorf("got %q at %s, want main.tf:3 without its text", got.Snippet, got)
	}
}
