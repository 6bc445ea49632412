package helm

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/child"
)

// treeOf returns the files of an archive, beside a Chart.yaml for the chart "api".
func treeOf(archive string) *filetext.Tree {
	files := fstest.MapFS{"api/Chart.yaml": {Data: []byte("apiVersion: v2\nname: api\nversion: 1.0.0\n")}}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		files[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	return &filetext.Tree{FS: files}
}

func parse(t *testing.T, text string) *doctree.Node {
	t.Helper()
	documents, errs := yamljson.ParseYAML(filetext.NewSource("values", []byte(text)))
	if len(errs) > 0 {
		t.Fatal(errs[0])
	}
	return documents[0]
}

func get(n *doctree.Node, dotted string) *doctree.Node { return n.Get(strings.Split(dotted, ".")...) }

func place(n *doctree.Node) string {
	at := n.Locate()
	return fmt.Sprintf("%s:%d", at.File, at.Line)
}

func rendered(t *testing.T, tree *filetext.Tree, release input.Release, count int) input.Result {
	t.Helper()
	release.Chart = "api"
	result := Render(t.Context(), tree, release)
	if len(result.Documents) != count || len(result.Problems)+len(result.Unresolved)+len(result.Workloads) > 0 {
		t.Fatalf("got %d documents, want %d; %s", len(result.Documents), count, trouble(result))
	}
	return result
}

func trouble(result input.Result) string {
	var lines []string
	for _, problem := range result.Problems {
		lines = append(lines, "problem: "+problem.Message)
	}
	for _, why := range result.Unresolved {
		at := policy.Locate(why.Origin)
		lines = append(lines, fmt.Sprintf("%s:%d: %s; %s", at.File, at.Line, why.Cause, why.Remedy))
	}
	for _, workload := range result.Workloads {
		lines = append(lines, "opaque "+workload.Subject()+": "+workload.Pod.Labels.More.Cause)
	}
	return strings.Join(lines, "\n")
}

func settings(t *testing.T, flag string) []input.Setting {
	t.Helper()
	set, err := ParseSet(flag, false)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestValuesApplyInOrder(t *testing.T) {
	tree := treeOf(`
-- api/values.yaml --
{a: chart, b: chart, c: chart, d: chart, gone: chart, deep: {kept: chart, set: chart}}
-- file.yaml --
{b: file, c: file, d: file, deep: {set: file}}
-- api/templates/all.yaml --
kind: All
release: {{ .Release.Name }}/{{ .Release.Namespace }}
values: {{ toJson .Values }}
-- api/templates/NOTES.txt --
kind: Notes
`)
	result := rendered(t, tree, input.Release{
		AssumedNamespace: "shop",
		GivenValues: input.GivenValues{
			ValueFiles:         []string{"file.yaml", "absent.yaml"},
			OptionalValueFiles: true,
			Values:             []*doctree.Node{parse(t, "{c: inline, d: inline, gone: null}")},
			Set:                settings(t, `d=x\,y,e={1,true}`),
		},
	}, 1)
	root := result.Documents[0].Root
	want := `{"a":"chart","b":"file","c":"inline","d":"x,y","deep":{"kept":"chart","set":"file"},"e":[1,true]}`
	if got := string(root.Get("values").AppendJSON(nil)); got != want || root.Scalar("release") != "api/shop" {
		t.Errorf("got %s for %s, want %s", got, root.Scalar("release"), want)
	}
	if !slices.Equal(result.Claims, []string{"file.yaml", "api"}) {
		t.Errorf("claims: %v", result.Claims)
	}
}

func TestOnlyATakenNamespaceStaysAssumed(t *testing.T) {
	result := rendered(t, treeOf(`
-- api/templates/a.yaml --
kind: A
metadata:
  namespace: {{ .Release.Namespace | default "default" }}
---
kind: B
metadata:
  namespace: default
`), input.Release{}, 2)
	if a, b := get(result.Documents[0].Root, "metadata.namespace"), get(result.Documents[1].Root, "metadata.namespace"); a != nil || b == nil {
		t.Errorf("got %v and %v, want only the second", a, b)
	}
}

func packed(t *testing.T, files map[string]string) *fstest.MapFile {
	t.Helper()
	var buffer bytes.Buffer
	zipper := gzip.NewWriter(&buffer)
	writer := tar.NewWriter(zipper)
	contents := fstest.MapFS{}
	for name, text := range files {
		contents[name] = &fstest.MapFile{Data: []byte(text)}
	}
	if writer.AddFS(contents) != nil || writer.Close() != nil || zipper.Close() != nil {
		t.Fatal("cannot pack the chart")
	}
	return &fstest.MapFile{Data: buffer.Bytes()}
}

func TestSubchartsOfEveryKind(t *testing.T) {
	tree := treeOf(`
-- api/Chart.yaml --
apiVersion: v2
name: api
version: 1.0.0
dependencies:
  - {name: redis, version: 1.0.0, alias: cache}
  - {name: packed, version: 1.0.0}
  - {name: shared, version: 1.0.0, repository: "file://../lib/shared"}
  - {name: unused, version: 1.0.0, condition: unused.enabled}
-- api/values.yaml --
unused: {enabled: false}
-- api/.helmignore --
*.bak
-- api/templates/old.bak --
{{ fail "ignored" }}
-- api/charts/folder/Chart.yaml --
{apiVersion: v2, name: redis, version: 1.0.0}
-- api/charts/folder/templates/a.yaml --
kind: {{ .Chart.Name }}
-- lib/shared/Chart.yaml --
{apiVersion: v2, name: shared, version: 1.0.0}
-- lib/shared/templates/b.yaml --
kind: shared
`)
	tree.FS.(fstest.MapFS)["api/charts/packed-1.0.0.tgz"] = packed(t, map[string]string{
		"packed/Chart.yaml": "{apiVersion: v2, name: packed, version: 1.0.0}", "packed/templates/c.yaml": "\n\n\nkind: packed",
	})
	result := rendered(t, tree, input.Release{}, 3)
	for i, want := range []string{"cache api/charts/folder/templates/a.yaml:1", "packed api/Chart.yaml:6", "shared lib/shared/templates/b.yaml:1"} {
		if kind := result.Documents[i].Root.Get("kind"); kind.Text+" "+place(kind) != want {
			t.Errorf("got %s %s, want %s", kind.Text, place(kind), want)
		}
	}
	if !slices.Contains(result.Claims, "lib/shared") {
		t.Errorf("claims: %v", result.Claims)
	}

	result = Render(t.Context(), tree, input.Release{Chart: "api", GivenValues: input.GivenValues{Set: settings(t, "unused.enabled=true")}})
	if got := trouble(result); len(result.Documents) != 3 || !strings.HasPrefix(got, "api/Chart.yaml:8: the chart api depends on unused") {
		t.Errorf("with a missing dependency: %d documents, %s", len(result.Documents), got)
	}
	result = Render(t.Context(), tree, input.Release{Chart: "api/charts/packed-1.0.0.tgz"})
	if len(result.Documents) != 1 || place(result.Documents[0].Root) != "api/charts/packed-1.0.0.tgz:1" {
		t.Errorf("an archive by itself: %d documents, %s", len(result.Documents), trouble(result))
	}
}

func TestWhatDoesNotRender(t *testing.T) {
	const template = "-- api/templates/a.yaml --\nkind: A\n"
	for name, c := range map[string]struct{ files, want string }{
		"fail":        {template + `x: {{ fail "set x" }}`, "api/templates/a.yaml:2: the chart api does not render: execution error at (api/templates/a.yaml:2:6): set x"},
		"syntax":      {template + "\n{{ if }}", "api/templates/a.yaml:3: the chart api does not render: parse error"},
		"not YAML":    {template + `{{ "\n\n\n\n" }}x: [`, "api/templates/a.yaml:1: the chart api does not render: the output of"},
		"no kind":     {"-- api/templates/a.yaml --\nkind: {{ .Values.kind }}", "renders an object that has no kind"},
		"metadata":    {"-- api/Chart.yaml --\nname: [", "api/Chart.yaml:1: the chart api does not render: cannot load Chart.yaml"},
		"recursion":   {template + `{{ define "x" }}{{ include "x" . }}{{ end }}{{ include "x" . }}`, "does not render"},
		"environment": {template + `x: {{ env "HOME" }}`, `function "env" not defined`},
		"cycle":       {"-- api/Chart.yaml --\n{name: api, dependencies: [{name: api, repository: 'file://.'}]}", "depends on itself"},
		"output":      {template + `{{ repeat 40000000 "x" }}`, "problem: " + child.Output.Error()},
		"nesting":     {template + `x: {{ repeat 300 "[" }}{{ repeat 300 "]" }}`, "problem: " + limits.Nesting.Error()},
	} {
		t.Run(name, func(t *testing.T) {
			result := Render(t.Context(), treeOf(c.files), input.Release{Chart: "api"})
			if got := trouble(result); !strings.Contains(got, c.want) || len(result.Documents) > 0 || !slices.Contains(result.Claims, "api") {
				t.Errorf("got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestEndlessTemplateIsStopped(t *testing.T) {
	defer func(seconds int) { child.Time.Max = seconds }(child.Time.Max)
	child.Time.Max = 1
	tree := treeOf("-- api/templates/a.yaml --\n{{ range 1000000000000 }}{{ end }}")
	if got := trouble(Render(t.Context(), tree, input.Release{Chart: "api"})); got != "problem: "+child.Time.Error() {
		t.Errorf("got %s", got)
	}
}

func TestIrregularFileIsNotPassedOver(t *testing.T) {
	tree := treeOf("")
	tree.FS.(fstest.MapFS)["api/templates/a.yaml"] = &fstest.MapFile{Mode: fs.ModeNamedPipe}
	if got := trouble(Render(t.Context(), tree, input.Release{Chart: "api"})); !strings.Contains(got, "a.yaml is not a regular file") {
		t.Errorf("got %s", got)
	}
}

func TestChartsThatGiveNoDocuments(t *testing.T) {
	tree := treeOf("-- api/Chart.yaml --\n{apiVersion: v2, name: api, version: 1.0.0, type: library}\n-- api/templates/a.yaml --\nkind: A")
	rendered(t, tree, input.Release{}, 0)
	for want, release := range map[string]input.Release{
		"opaque HelmRelease/default/redis: the chart repo/redis is not": {Chart: "repo/redis", Remote: input.Remote{RemoteChart: "repo/redis"}},
		"opaque HelmRelease/shop/cache: ":                               {Name: policy.Known("cache"), Context: input.Context{Namespace: policy.Known("shop")}, Remote: input.Remote{RemoteChart: "redis"}},
		":0: the chart typo is not in the repository":                   {Chart: "typo"},
	} {
		if got := trouble(Render(t.Context(), tree, release)); !strings.HasPrefix(got, want) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestNothingIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("got a request for %s", r.URL) }))
	defer server.Close()
	result := Render(t.Context(), treeOf(strings.ReplaceAll(`
-- api/Chart.yaml --
{apiVersion: v2, name: api, version: 1.0.0, dependencies: [{name: db, version: 1.0.0, repository: "URL/charts"}]}
-- api/values.schema.json --
{"$ref": "URL/schema.json"}
-- api/templates/a.yaml --
kind: A
address: "{{ getHostByName "localhost" }}"
`, "URL", server.URL)), input.Release{Chart: "api"})
	if len(result.Documents) != 1 || result.Documents[0].Root.Scalar("address") != "" {
		t.Errorf("got %d documents, %s", len(result.Documents), trouble(result))
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	tree := treeOf("-- api/templates/a.yaml --\n\ufeffkind: A\r\n# fargatelint:ignore job-ttl\r\nx: {{ .Values.x }}\r\n")
	tree.FS.(fstest.MapFS)["api/values.yaml"] = &fstest.MapFile{Data: []byte("\xff\xfex\x00:\x00 \x001\x00")}
	x := rendered(t, tree, input.Release{}, 1).Documents[0].Root.Get("x")
	if x.Scalar() != "1" || place(x) != "api/templates/a.yaml:3" || len(tree.Ignores()) != 1 {
		t.Errorf("got %q at %s, and the ignores %v", x.Scalar(), place(x), tree.Ignores())
	}
}
