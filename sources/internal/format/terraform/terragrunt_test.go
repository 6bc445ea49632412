package terraform

import (
	"encoding/json"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
)

// units returns the table's files, with one more of the given text in each module, and what each unit should show.
func units(t *testing.T, text string) (files []txtar.File, want map[string]string) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/terragrunt/units.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files, want = slices.Clone(archive.Files), map[string]string{}
	for _, file := range archive.Files {
		if dir, base := path.Split(file.Name); base == "want" {
			want[path.Clean(dir)] = strings.TrimSpace(string(file.Data))
		} else if base == "main.tf" && strings.HasPrefix(dir, "modules/") {
			files = append(files, txtar.File{Name: dir + "shown.tf", Data: []byte(text)})
		}
	}
	return files, want
}

// shownByUnits returns local.shown as we evaluate it, or for a unit with a release, the Chart.yaml that we would render.
func shownByUnits(t *testing.T) map[string]string {
	t.Helper()
	files, _ := units(t, `resource "aws_eks_fargate_profile" "shown" { fargate_profile_name = jsonencode(local.shown) }`)
	files = append(files, txtar.File{Name: "modules/chart/release.tf", Data: []byte(`resource "helm_release" "r" { chart = var.chart }`)})
	roots, tree := readFiles(files, Options{})
	shown := map[string]string{}
	for _, root := range roots {
		result := tfresource.Read(root)
		if len(result.Clusters) != 1 || len(result.Problems)+len(root.MoreProfiles) > 0 {
			t.Fatalf("%s: %v", root.Dir, describe(roots, tree))
		}
		shown[root.Dir] = result.Clusters[0].Profiles[0].Name.String()
		for _, release := range result.Releases {
			chart, err := tree.Bytes(path.Join(release.Chart, "Chart.yaml"))
			if err != nil {
				t.Fatalf("%s: %v", root.Dir, err)
			}
			text, _ := json.Marshal([]string{strings.TrimSpace(string(chart))})
			shown[root.Dir] = string(text)
		}
	}
	return shown
}

func TestUnits(t *testing.T) {
	_, want := units(t, "")
	if diff := cmp.Diff(want, shownByUnits(t)); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}
