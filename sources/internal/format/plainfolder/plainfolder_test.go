package plainfolder

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

func TestRead(t *testing.T) {
	pod := func(name string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("{apiVersion: v1, kind: Pod, metadata: {name: " + name + "}}")}
	}
	tree := &filetext.Tree{FS: fstest.MapFS{
		"apps/pod.YML": pod("top"), "apps/deeper/pod.yaml": pod("deep"), "apps/overlay/unlisted.yaml": pod("unlisted"),
		"apps/values.yaml": {Data: []byte("not: ours")},
	}}
	kustomizationIn := func(dir string) string {
		return map[string]string{"apps/overlay": "apps/overlay/kustomization.yaml"}[dir]
	}
	for want, folder := range map[string]input.Folder{
		"top":                    {Path: "apps"},
		"deep top build:overlay": {Path: "apps", Recurse: true},
		"deep build:overlay":     {Path: "apps", Recurse: true, Selects: func(name string) bool { return name != "pod.YML" }},
		"build:deeper/pod.yaml build:overlay build:pod.YML": {Path: "apps", Recurse: true, Kustomization: &doctree.Node{Kind: doctree.Map}},
	} {
		result, toBuild := Read(tree, folder, kustomizationIn)
		var names []string
		for _, document := range result.Documents {
			names = append(names, document.Root.Scalar("metadata", "name"))
		}
		for _, resource := range toBuild {
			names = append(names, "build:"+resource.Text)
		}
		if got := strings.Join(names, " "); got != want || slices.Contains(result.Claims, "apps/values.yaml") {
			t.Errorf("got %s, want %s; claims %v", got, want, result.Claims)
		}
	}
}
