package engine_test

import (
	"bytes"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/engine"
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources"
)

const project = `
-- infra/main.tf --
resource "aws_eks_fargate_profile" "shop" {
  cluster_name         = "prod"
  fargate_profile_name = "shop"
  selector { namespace = "shop" }
}
-- k8s/api.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: api, namespace: shop}, spec: {hostPID: true, containers: [{name: main}]}}
-- base/kustomization.yaml --
resources: [pod.yaml]
-- base/pod.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: cart, namespace: tools}, spec: {hostIPC: true, containers: [{name: main}]}}
-- chart/Chart.yaml --
{apiVersion: v2, name: web, version: 1.0.0}
-- chart/templates/pod.yaml --
{apiVersion: v1, kind: Pod, metadata: {name: web, namespace: {{ .Values.namespace }} }, spec: {containers: [{name: main}]}}
-- flags.txt --
namespace: tools
`

func run(t *testing.T) (*engine.Result, string) {
	dir := t.TempDir()
	if err := txtar.Write(txtar.Parse([]byte(project)), dir); err != nil {
		t.Fatal(err)
	}
	piped := strings.NewReader("{apiVersion: v1, kind: Pod, metadata: {name: piped, namespace: shop}, spec: {containers: [{name: main}]}}")
	result, err := engine.Run(t.Context(), engine.Request{Sources: sources.Options{
		Dir: dir, Paths: []string{".", "-"}, Stdin: piped, Helm: sources.HelmValues{Files: []string{"flags.txt"}},
	}})
	if err != nil {
		t.Fatal(err)
	}
	return result, dir
}

func findings(result *engine.Result) string {
	var lines []string
	for _, f := range result.Findings {
		if f.Rule != "no-requests" {
			lines = append(lines, f.Rule+" "+path.Base(f.Subject))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, ", ")
}

func TestWithEdits(t *testing.T) {
	const unedited = "selector-hit api, selector-hit piped, unsupported-pod api"
	for _, c := range []struct{ file, old, edit, want, readAgain string }{
		{"k8s/api.yaml", "hostPID: true", "hostPID: false", "selector-hit api, selector-hit piped", "api"},
		{"base/pod.yaml", "tools", "shop", "selector-hit api, selector-hit cart, selector-hit piped, unsupported-pod api, unsupported-pod cart", "cart"},
		{"chart/templates/pod.yaml", "{{ .Values.namespace }}", "shop", "selector-hit api, selector-hit piped, selector-hit web, unsupported-pod api", "web"},
		{"infra/main.tf", `namespace = "shop"`, `namespace = "tools"`, "selector-hit cart, selector-hit web, unsupported-pod cart", ""},
		{"flags.txt", "tools", "shop", "selector-hit api, selector-hit piped, selector-hit web, unsupported-pod api", "piped cart web api"},
	} {
		t.Run(c.file, func(t *testing.T) {
			first, dir := run(t)
			saved, _ := os.ReadFile(filepath.Join(dir, c.file))
			edited, err := first.WithEdits(t.Context(), map[string][]byte{c.file: []byte(strings.Replace(string(saved), c.old, c.edit, 1))})
			if err != nil {
				t.Fatal(err)
			}
			if got := findings(edited); got != c.want || findings(first) != unedited {
				t.Errorf("got %s, want %s; before the edit: %s", got, c.want, findings(first))
			}
			var readAgain []string
			for _, w := range edited.Inventory.Clusters[0].Workloads {
				isKept := func(earlier *policy.Workload) bool { return earlier.Pod == w.Pod }
				if !slices.ContainsFunc(first.Inventory.Clusters[0].Workloads, isKept) {
					readAgain = append(readAgain, w.Name.Text)
				}
			}
			if got := strings.Join(readAgain, " "); got != c.readAgain {
				t.Errorf("read again: %s, want %s", got, c.readAgain)
			}
			if now, _ := os.ReadFile(filepath.Join(dir, c.file)); !bytes.Equal(now, saved) {
				t.Error("the file was written")
			}
		})
	}
}

func TestWithProfiles(t *testing.T) {
	first, dir := run(t)
	if err := os.RemoveAll(dir); err != nil { // nothing is read again
		t.Fatal(err)
	}
	tools := &policy.Profile{Name: policy.Known("a"), Selectors: []policy.Selector{{Namespace: policy.Known("tools")}}}
	tried := first.WithProfiles(func(c *policy.Cluster) []*policy.Profile { return append(slices.Clip(c.Profiles), tools) })
	var moved []string
	for _, move := range tried.Changes[0].Moves {
		moved = append(moved, move.Workload.Name.Text)
	}
	if got := strings.Join(moved, " "); got != "cart web" || first.Inventory.ProfileCount() != 1 {
		t.Errorf("moved: %s; the first run has %d profiles", got, first.Inventory.ProfileCount())
	}
}
