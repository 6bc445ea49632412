package read

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

func TestOverlaysShareOneLimit(t *testing.T) {
	files := fstest.MapFS{"pod.yaml": {Data: []byte("{apiVersion: v1, kind: Pod, metadata: {name: a}, spec: {containers: [{name: c}]}}")}}
	dirs := []string{"a", "b", "c"}
	for _, dir := range dirs {
		files[dir+"/kustomization.yaml"] = &fstest.MapFile{Data: []byte("resources: [../pod.yaml]")}
	}
	defer func(limit limits.Limit) { deployedOfARun = limit }(deployedOfARun)
	for most, wantRefused := range map[int]int{100: 0, 20: len(dirs)} {
		deployedOfARun.Max = most
		scope := &Scope{Files: &Files{Tree: &filetext.Tree{FS: files, Run: &limits.Run{}}, Status: &workspace.Status{}}}
		units := scope.Overlays(t.Context(), dirs)
		if scope.ForgetPastLimit() {
			units = scope.Overlays(t.Context(), dirs)
		}
		refused, workloads := 0, 0
		for _, u := range units {
			workloads += len(u.Parts[0].Workloads)
			for _, problem := range u.Parts[0].Problems {
				if strings.Contains(problem.Message, deployedOfARun.Name) {
					refused++
				}
			}
		}
		if refused != wantRefused || workloads != len(dirs)-wantRefused {
			t.Errorf("with a limit of %d: %d refused and %d workloads, want %d refused", most, refused, workloads, wantRefused)
		}
	}
}
