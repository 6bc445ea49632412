package argocd

import (
	"slices"
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

const (
	app    = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: api}\nspec:\n  destination: {namespace: shop}\n"
	appSet = "apiVersion: argoproj.io/v1alpha1\nkind: ApplicationSet\nmetadata: {name: all}\nspec:\n"
)

func read(t *testing.T, text string) input.Result {
	t.Helper()
	documents, errs := yamljson.ParseYAML(filetext.NewSource("argo.yaml", []byte(text)))
	if len(errs) > 0 {
		t.Fatal(errs[0])
	}
	result, ok := Read(input.Document{Root: documents[0]})
	if !ok {
		t.Fatal("not recognised")
	}
	if len(result.Folders) == 1 && result.Folders[0].Generate != nil {
		return generated(result.Folders[0])
	}
	return result
}

func folders(result input.Result) string {
	var all []string
	for _, folder := range result.Folders {
		all = append(all, folder.Path+" in "+folder.Namespace.String())
	}
	return strings.Join(all, ", ")
}

func TestHelmOptions(t *testing.T) {
	result := read(t, app+`
  sources:
    - {ref: config}
    - {chart: redis}
    - path: charts/api
      helm:
        releaseName: web
        valueFiles: [prod.yaml, /shared.yaml, $config/envs/prod.yaml, "https://localhost/values.yaml"]
        values: "a: b"
        parameters: [{name: hosts, value: "a,b"}, {name: list, value: "{a,b}", forceString: true}]
`)
	if len(result.Releases) != 1 || result.Releases[0].RemoteChart != "redis" || folders(result) != "charts/api in shop" {
		t.Fatalf("got %v and %s", result.Releases, folders(result))
	}
	r := result.Folders[0].Release
	if !r.Name.Is("web") || !slices.Equal(r.ValueFiles, []string{"charts/api/prod.yaml", "shared.yaml", "envs/prod.yaml"}) {
		t.Errorf("got %v with %v", r.Name, r.ValueFiles)
	}
	if !r.Values[0].Is(doctree.Unknown) || r.Values[1].Scalar("a") != "b" || r.Set[0].Value.Text != `a\,b` || r.Set[1].Value.Text != "{a,b}" || !r.Set[1].AsString {
		t.Errorf("got the values %v and the settings %v", r.Values, r.Set)
	}
}

func TestFolderOptions(t *testing.T) {
	folder := read(t, app+`
  source:
    path: k8s
    directory: {recurse: true, include: "{*.yaml,*.yml}", exclude: "test/*"}
    kustomize: {namespace: other, commonLabels: {a: b}, labelWithoutSelector: true, namePrefix: x-}
`).Folders[0]
	if got := string(folder.Kustomization.AppendJSON(nil)); got != `{"namePrefix":"x-","labels":[{"pairs":{"a":"b"}}]}` || !folder.Namespace.Is("other") || !folder.OverrideNamespace {
		t.Errorf("got %s in %v", got, folder.Namespace)
	}
	for name, want := range map[string]bool{"a.yaml": true, "deep/a.yml": true, "a.json": false, "test/deep/a.yaml": false} {
		if folder.Selects(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
	if plugin := read(t, app+"  source: {path: k8s, plugin: {}}").Folders[0]; plugin.Path != "" || plugin.Elsewhere.Subject() != "Application/shop/api" {
		t.Errorf("with a plugin: %+v", plugin)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(app + "  sources: [null, {path: a, helm: {values: '[', valueFiles: [1], parameters: [x]}, directory: {include: '{['}}]")
	f.Add(setOf("[null, {list: {elements: [1, {a: {b: c}}]}}, {git: {directories: [{path: '['}]}}]", "{{a.b}}", "{{"))
	f.Add(setOf("[{matrix: {generators: [{git: {files: [{path: '**'}]}}, {merge: {generators: [1, {list: {elementsYaml: a}}]}}]}}]", "a", "b"))
	f.Fuzz(func(t *testing.T, text string) {
		documents, _ := yamljson.ParseYAML(filetext.NewSource("argo.yaml", []byte(text)))
		for _, root := range documents {
			result, _ := Read(input.Document{Root: root})
			for _, folder := range result.Folders {
				if folder.Generate != nil {
					generated(folder)
				} else {
					folder.Selects("a/b.yaml")
				}
				if strings.HasPrefix(folder.Path, "../") || strings.HasPrefix(folder.Path, "/") {
					t.Errorf("%s leaves the repository", folder.Path)
				}
			}
		}
	})
}
