package helm

import (
	"maps"
	"testing"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
)

// Helm changes the chart that it is given, and so may a template.
func TestARenderingLeavesNothingForTheNext(t *testing.T) {
	var files []*archive.BufferedFile
	for name, text := range map[string]string{
		"Chart.yaml": `{apiVersion: v2, name: shop, version: 1.0.0, dependencies: [
			{name: cache, version: 1.0.0, alias: sessions, condition: sessions.enabled, import-values: [{child: ports, parent: ports}]}]}`,
		"values.yaml":                    "labels: {tier: web}\nsessions: {enabled: true}\n",
		"templates/pod.yaml":             `{{ toJson .Values }}{{ $_ := set .Values.labels "tier" "changed" }}`,
		"charts/cache/Chart.yaml":        "{apiVersion: v2, name: cache, version: 1.0.0}",
		"charts/cache/values.yaml":       "ports: {main: 6379}\n",
		"charts/cache/templates/pod.yml": `{{ .Chart.Name }} {{ .Values.ports.main }}{{ $_ := set .Values.ports "main" 1 }}`,
	} {
		files = append(files, &archive.BufferedFile{Name: name, Data: []byte(text)})
	}
	render := func(values string) map[string]string {
		t.Helper()
		result, err := runEngine(request{Files: files, Values: []byte(values)})
		if err != nil || result.Failure != "" {
			t.Fatal(err, result.Failure)
		}
		return result.Templates
	}

	first := render(`{}`)
	if got := first["shop/charts/sessions/templates/pod.yml"]; got != "sessions 6379" {
		t.Fatalf("the subchart gave %q", got)
	}
	if without := render(`{"sessions": {"enabled": false}}`); len(without) != 1 {
		t.Errorf("with the subchart switched off, got %v", without)
	}
	if again := render(`{}`); !maps.Equal(again, first) {
		t.Errorf("got %v, and at first %v", again, first)
	}
}
