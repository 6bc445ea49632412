package kustomize

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

func TestTheLastFileCountsTowardsTheSizeLimit(t *testing.T) {
	large := &fstest.MapFile{Data: make([]byte, inputSize.Max)}
	for _, kustomization := range []string{
		"resources: [pod.yaml, large]",
		"{resources: [pod.yaml], patches: [{path: large}]}",
		"{resources: [pod.yaml], configMapGenerator: [{name: a, files: [large]}]}",
	} {
		result := Build(t.Context(), &filetext.Tree{FS: fstest.MapFS{
			"app/kustomization.yaml": {Data: []byte(kustomization)},
			"app/pod.yaml":           {Data: []byte("{apiVersion: v1, kind: Pod, metadata: {name: a}}")},
			"app/large":              large,
		}}, input.Folder{Path: "app"}, nil)
		if len(result.Documents) > 0 || len(result.Problems) != 1 || !strings.Contains(result.Problems[0].Message, inputSize.Name) {
			t.Errorf("%s: got %d documents and %v", kustomization, len(result.Documents), result.Problems)
		}
	}
}

func TestTheTimeLimitGrowsWithTheObjects(t *testing.T) {
	for objects, want := range map[int]float64{0: 1, 500: 1, 1000: 4, 2500: 25, 1_000_000: 36} {
		if got := timeFactor(objects); got != want {
			t.Errorf("%d objects get %v times the limit, want %v", objects, got, want)
		}
	}
}
