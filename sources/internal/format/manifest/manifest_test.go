package manifest

import (
	"fmt"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// readAll follows the documents of a result, as package sources does.
func readAll(result input.Result) input.Result {
	for i := 0; i < len(result.Documents); i++ {
		found, _ := Read(result.Documents[i])
		result.Add(found)
	}
	return result
}

func readYAML(source *filetext.Source) input.Result {
	var result input.Result
	documents, _ := yamljson.ParseYAML(source)
	for _, root := range documents {
		result.Documents = append(result.Documents, input.Document{Root: root})
	}
	return readAll(result)
}

func describeAll(workloads []*policy.Workload) (lines []string) {
	for _, w := range workloads {
		lines = append(lines, fmt.Sprint(w.Subject(), w.Locate().Line, w.Pod.Labels, w.Controller, w.Phase, w.Pod.Requests(), w.Observed()))
	}
	return lines
}

// A large dump is cut into batches, and most of it keeps no text. That must not show.
func TestLargeDumpsReadLikeSmallOnes(t *testing.T) {
	const pods = 600
	padding := strings.Repeat("x", 2*exactPlacesWithin/pods)
	var jsonItems []string
	yamlText := "apiVersion: v1\nitems:\n"
	for i := range pods {
		item := fmt.Sprintf(`{"apiVersion": "v1", "kind": "Pod", "metadata": {"uid": "u%d", "annotations": {"a": %q},
   "name": "p%[1]d", "namespace": "n", "labels": {"app": "a%[3]d"}, "ownerReferences": [{"kind": "Job", "name": "j%[3]d"}]},
   "spec": {"containers": [{"name": "c", "resources": {"limits": {"cpu": "%[3]d"}}}]}, "status": {"phase": "Running"}}`, i, padding, i/3)
		jsonItems, yamlText = append(jsonItems, item), yamlText+"- "+item+"\n"
	}
	source := filetext.NewSource("f", []byte(yamlText+"kind: List\n"))
	want := describeAll(readYAML(source).Workloads)
	if len(want) != pods {
		t.Fatalf("the whole document has %d pods", len(want))
	}

	var inParts []*policy.Workload
	parts := SplitYAMLList(source)
	for _, part := range parts {
		inParts = append(inParts, readYAML(part).Workloads...)
	}
	Compact(inParts)
	if diff := cmp.Diff(want, describeAll(inParts)); diff != "" || len(parts) < 2 {
		t.Errorf("YAML in %d parts: -want +got:\n%s", len(parts), diff)
	}

	streamed, _ := StreamJSON(strings.NewReader("{\"apiVersion\": \"v1\",\n\"items\": [\n"+strings.Join(jsonItems, ",\n")+`], "kind": "List"}`), "f", false)
	if diff := cmp.Diff(want, describeAll(streamed.Workloads)); diff != "" {
		t.Errorf("JSON: -want +got:\n%s", diff)
	}
	if streamed.Workloads[0].Pod != streamed.Workloads[2].Pod || streamed.Workloads[2].Pod == streamed.Workloads[3].Pod {
		t.Error("replicas, and only they, should share a Pod")
	}
}

var seeds = []string{
	`{"apiVersion": "v1", "items": [{"kind": "Pod", "metadata": {"name": "a", "labels": {"k": "v"}}, "spec": {"containers": [{"ports": [{"hostPort": 1}]}]}}, 5], "kind": "List"}`,
	`{"kind": "PodList", "metadata": {"continue": "x"}, "items": [{"metadata": {"name": 1}}]} {"items": null}`,
	`{"apiVersion": "apps/v1", "kind": "StatefulSet", "metadata": {"name": "${N}"}, "spec": {"volumeClaimTemplates": [{}], "template": {"spec": {"containers": ["${C}"], "volumes": [{"ephemeral": {"volumeClaimTemplate": {}}}], "nodeSelector": {"a": "b"}}}}}`,
	`{"apiVersion": "batch/v1", "kind": "CronJob", "metadata": {"name": "a"}, "spec": {"jobTemplate": {"spec": {"template": "${T}"}}}}`,
	`{"apiVersion": "x/v1", "kind": "Rollout", "metadata": {"name": "a"}, "spec": {"template": {"spec": {"containers": [{"resources": {"limits": {"cpu": "1e9999"}}}]}}}}`,
	`{"apiVersion": "networking.k8s.io/v1", "kind": "Ingress", "spec": {"ingressClassName": "alb", "defaultBackend": {"service": 1}}}`,
	`{"apiVersion": "v1", "kind": "PersistentVolume", "spec": {"nfs": {}}}`,
}

// FuzzRead checks that every workload can be used, and every problem explains itself.
func FuzzRead(f *testing.F) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		result := readYAML(filetext.NewSource("f", []byte(text)))
		streamed, _ := StreamJSON(iotest.HalfReader(strings.NewReader(text)), "f", false)
		result.Add(readAll(streamed))
		for _, w := range result.Workloads {
			w.Pod.FitsFargateNode()
			if needs := w.Pod.Requests(); w.Name.Is("") || w.Locate().Line < 1 || needs.MilliCPU < 0 || needs.MemoryBytes < 0 {
				t.Errorf("%s at %s needs %v", w.Subject(), w.Locate(), needs)
			}
		}
		for _, problem := range result.Problems {
			if problem.Message == "" || problem.Fix == "" || policy.Locate(problem.Origin).Line < 1 {
				t.Errorf("%+v", problem)
			}
		}
	})
}
