package kustomize

import (
	"fmt"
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
)

const base = `
-- base/kustomization.yaml --
resources: [app.yaml]
-- base/app.yaml --
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
spec:
  template:
    metadata:
      labels:
        app: api
        answer: yes
    spec:
      containers:
        - name: main
          image: app:1
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: api-worker
spec:
  template:
    spec:
      hostPID: true
`

// treeOf returns the files of an archive, beside a base with two Deployments.
func treeOf(archive string) *filetext.Tree {
	files := fstest.MapFS{}
	for _, file := range txtar.Parse([]byte(base + strings.TrimPrefix(archive, "\n"))).Files {
		files[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	return &filetext.Tree{FS: files}
}

func trouble(result input.Result) string {
	var lines []string
	for _, problem := range result.Problems {
		at := policy.Locate(problem.Origin)
		lines = append(lines, fmt.Sprintf("%s:%d: problem: %s", at.File, at.Line, problem.Message))
	}
	for _, why := range result.Unresolved {
		at := policy.Locate(why.Origin)
		lines = append(lines, fmt.Sprintf("%s:%d: %s; %s", at.File, at.Line, why.Cause, why.Remedy))
	}
	return strings.Join(lines, "\n")
}

// expect checks fields, by dotted path, against "value file:line".
func expect(t *testing.T, object *doctree.Node, want map[string]string) {
	t.Helper()
	for dotted, want := range want {
		n := object.Get(strings.Split(strings.Replace(dotted, "pod.", "spec.template.", 1), ".")...)
		if got := strings.TrimSpace(fmt.Sprintf("%s %s:%d", n.Scalar(), n.Locate().File, n.Locate().Line)); got != want {
			t.Errorf("%s: got %s, want %s", dotted, got, want)
		}
	}
}

func built(t *testing.T, archive string, count int) input.Result {
	t.Helper()
	result := Build(t.Context(), treeOf(archive), input.Folder{Path: "prod"}, nil)
	if len(result.Documents) != count || trouble(result) != "" {
		t.Fatalf("got %d documents, want %d; %s", len(result.Documents), count, trouble(result))
	}
	return result
}

func TestFieldsPointAtWhatLastSetThem(t *testing.T) {
	result := built(t, `
-- prod/kustomization.yaml --
namespace: shop
namePrefix: prod-
resources: [../base]
components: [../host]
labels:
  - pairs: {tier: web}
    includeTemplates: true
  - pairs: {app: api}
replicas:
  - {name: api, count: 3}
patches:
  - path: patch.yaml
  - target: {name: api}
    patch: |-
      - op: add
        path: /spec/template/spec/containers/-
        value:
          name: last
      - op: add
        path: /metadata/annotations
        value: {a: b}
-- prod/patch.yaml --
apiVersion: apps/v1
kind: Deployment
metadata: {name: api}
spec:
  template:
    spec:
      hostPID: true
      containers:
        - name: first
        - name: main
          securityContext: {privileged: true}
-- host/kustomization.yaml --
kind: Component
patchesStrategicMerge:
  - |-
    apiVersion: apps/v1
    kind: Deployment
    metadata: {name: api}
    spec:
      template:
        spec: {hostNetwork: true, hostPID: false}
`, 2)
	api := result.Documents[0]
	expect(t, api.Root, map[string]string{
		"metadata.name":               "prod-api base/app.yaml:4",
		"metadata.namespace":          "shop prod/kustomization.yaml:1",
		"metadata.annotations.a":      "b prod/kustomization.yaml:21",
		"spec.replicas":               "3 prod/kustomization.yaml:10",
		"pod.metadata.labels":         "base/app.yaml:8",
		"pod.metadata.labels.app":     "api base/app.yaml:9",
		"pod.metadata.labels.answer":  "yes base/app.yaml:10",
		"pod.metadata.labels.tier":    "web prod/kustomization.yaml:6",
		"pod.spec.hostNetwork":        "true host/kustomization.yaml:9",
		"pod.spec.hostPID":            "true prod/patch.yaml:7",
		"pod.spec.containers.0.name":  "first prod/patch.yaml:9",
		"pod.spec.containers.1.name":  "main base/app.yaml:13",
		"pod.spec.containers.1.image": "app:1 base/app.yaml:14",
		"pod.spec.containers.2.name":  "last prod/kustomization.yaml:18",

		"pod.spec.containers.1.securityContext.privileged": "true prod/patch.yaml:11",
	})
	// The patch spells this field too, but is for the other Deployment.
	expect(t, result.Documents[1].Root, map[string]string{"pod.spec.hostPID": "true base/app.yaml:23"})
	if text := string(api.Root.AppendJSON(nil)); strings.Contains(text, "fargatelint") || api.Origin != "prod" {
		t.Errorf("origin %q, object %s", api.Origin, text)
	}
	for _, name := range []string{"base", "base/app.yaml", "host", "prod/patch.yaml"} {
		if !slices.Contains(result.Claims, name) {
			t.Errorf("%s is not among %v", name, result.Claims)
		}
	}
}

func TestReplacementsAndBuiltinTransformers(t *testing.T) {
	result := built(t, `
-- prod/kustomization.yaml --
Bases: [../base]
configMapGenerator:
  - {name: settings, envs: [settings.env, ignored.env], files: [key=settings.env]}
secretGenerator:
  - {name: keys, envs: [absent.env]}
replacements:
  - path: replace.yaml
transformers: [../shared]
-- prod/settings.env --
TIER=web
-- prod/replace.yaml --
source: {kind: ConfigMap, name: settings, fieldPath: data.TIER}
targets:
  - select: {name: api}
    fieldPaths:
      - spec.template.metadata.labels.app
-- shared/kustomization.yaml --
resources: [namespace.yaml]
-- shared/namespace.yaml --
apiVersion: builtin
kind: NamespaceTransformer
metadata:
  name: all
  namespace: shop
fieldSpecs: [{path: metadata/namespace, create: true}]
---
apiVersion: builtin
kind: PatchTransformer
metadata: {name: host}
target: {name: api}
patch: '[{"op": "add", "path": "/spec/template/spec/hostIPC", "value": true}]'
`, 4)
	expect(t, result.Documents[0].Root, map[string]string{
		"pod.metadata.labels.app": "web prod/replace.yaml:5",
		"metadata.namespace":      "shop shared/namespace.yaml:5",
		"pod.spec.hostIPC":        "true shared/namespace.yaml:12",
	})
}

func TestListsAndDeletions(t *testing.T) {
	result := built(t, `
-- prod/kustomization.yaml --
resources: [../base, list.yaml, empty.yaml]
patches:
  - target: {kind: Deployment}
    patch: "{$patch: delete, apiVersion: apps/v1, kind: Deployment, metadata: {name: any}}"
-- prod/empty.yaml --
# nothing yet
-- prod/list.yaml --
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata: {name: one, labels: &shared {a: b}, annotations: *shared}
`, 1)
	expect(t, result.Documents[0].Root, map[string]string{"metadata.name": "one prod/list.yaml:6", "metadata.annotations.a": "b prod/list.yaml:6"})
}

func TestNoPathIsFetched(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { t.Errorf("got a request for %s", r.URL) }))
	defer server.Close()
	const transformer = `transformers: ["{apiVersion: builtin, metadata: {name: t}, target: {name: api}, kind: `
	for field, certain := range map[string]bool{
		"bases: [URL/org/repo//dir]": true, "BASES: [URL/a.yaml]": true, "bases: [git::URL/org/repo]": true, "generators: [URL/a.yaml]": true,
		"components: [URL/org/repo.git]": false, "crds: [URL/a]": false, "configurations: [URL/a]": false, "openapi: {path: URL/a}": false,
		"patches: [{path: URL/a}]": false, "patches: [{Path: URL/a}]": false, "patchesStrategicMerge: [URL/a]": false,
		"patchesJson6902: [{path: URL/a}]": false, "replacements: [{path: URL/a}]": false, "transformers: [URL/a]": false,
		transformer + `PatchTransformer, path: 'URL/a'}"]`:                           false,
		transformer + `PatchJson6902Transformer, path: 'URL/a'}"]`:                   false,
		transformer + `PatchStrategicMergeTransformer, paths: ['URL/a']}"]`:          false,
		transformer + `ReplacementTransformer, replacements: [{path: 'URL/a'}]}"]`:   false,
		transformer + `ValueAddTransformer, targetFilePath: 'URL/a'}"]`:              false,
		"helmCharts: [{name: db, repo: URL, valuesFile: URL/a}]":                     true,
		`generators: ["{apiVersion: example.com/v1, kind: X, metadata: {name: x}}"]`: true,
	} {
		kustomization := "-- prod/kustomization.yaml --\nresources: [../base]\n" + strings.ReplaceAll(field, "URL", server.URL)
		result := Build(t.Context(), treeOf(kustomization), input.Folder{Path: "prod"}, nil)
		got := trouble(result)
		if len(result.Unresolved) != 1 || !strings.HasPrefix(got, "prod/kustomization.yaml:2") || !strings.HasSuffix(got, "prod | fargatelint check INFRA_DIR -") {
			t.Errorf("%s: got %s", field, got)
		}
		if len(result.Documents) != 2 || (result.Documents[0].Uncertain == nil) != certain {
			t.Errorf("%s: got %d documents, want 2 that are certain: %v", field, len(result.Documents), certain)
		}
	}
	// These cannot change a placement, so they are dropped without a warning.
	built(t, strings.ReplaceAll(`
-- prod/kustomization.yaml --
validators: [URL/a]
configMapGenerator: [{name: a, files: [URL/a, k=URL/b], envs: [URL/c], env: URL/d}]
secretGenerator: [{name: a, files: [URL/a], envs: [URL/c]}]
`, "URL", server.URL), 2)
}

func TestLocalObjectsSurviveARemoteBase(t *testing.T) {
	tree := treeOf(`
-- prod/kustomization.yaml --
resources: [../base, "ssh://user:hush@localhost/org/repo?ref=hush"]
replicas: [{name: remote, count: 2}, {name: api, count: 4}]
configMapGenerator: [{name: remote, behavior: merge, literals: [a=b]}]
patches: [{path: patch.yaml}]
-- prod/patch.yaml --
{apiVersion: apps/v1, kind: Deployment, metadata: {name: remote}, spec: {paused: true}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {paused: true}}
`)
	result := Build(t.Context(), tree, input.Folder{Path: "prod"}, nil)
	if len(result.Documents) != 2 || len(result.Unresolved) != 1 || strings.Contains(trouble(result)+result.Unresolved[0].Origin.Locate().Snippet, "hush") {
		t.Fatalf("got %d documents; %s", len(result.Documents), trouble(result))
	}
	expect(t, result.Documents[0].Root, map[string]string{"spec.paused": "true prod/patch.yaml:3", "spec.replicas": "4 prod/kustomization.yaml:2"})
}

func TestWhatDoesNotBuild(t *testing.T) {
	const prod = "-- prod/kustomization.yaml --\n"
	var doubling, bomb strings.Builder
	bomb.WriteString("a0: &a0 [x, x]\n")
	for i := range 40 {
		fmt.Fprintf(&doubling, "-- d%d/kustomization.yaml --\nresources: [../d%d, ../d%[2]d]\n", i, i+1)
		fmt.Fprintf(&bomb, "a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	for name, c := range map[string]struct{ files, want string }{
		"syntax":     {prod + "a: b\nresources: [", "prod/kustomization.yaml:2: problem: malformed YAML"},
		"not a map":  {prod + "- a", "problem: a kustomization must be a map"},
		"not a path": {prod + "resources: [{a: b}]", "problem: a path in a kustomization"},
		"missing":    {prod + "resources: [gone.yaml]", "prod/kustomization.yaml:1: gone.yaml does not exist; correct the path"},
		"absolute":   {prod + "resources: [/base]", "/base is outside the repository"},
		"no file":    {prod + "resources: [sub]\n-- prod/sub/a.yaml --", "prod/sub has no kustomization file"},
		"resource":   {prod + "resources: [a.yaml]\n-- prod/a.yaml --\na: b\n\tc: d", "prod/a.yaml:2: problem: malformed YAML"},
		"template":   {prod + "resources: [a.yaml]\n-- prod/a.yaml --\n{{ if x }}\na: b", "prod/a.yaml is a template"},
		"cycle":      {prod + "resources: [../a]\n-- a/kustomization.yaml --\nresources: [../prod]", "a/kustomization.yaml:1: problem: kustomizations include each other: prod -> a -> prod"},
		"doubling":   {prod + "resources: [../d0]\n" + doubling.String() + "-- d40/kustomization.yaml --", includes.Error()},
		"bomb":       {prod + "resources: [a.yaml]\n-- prod/a.yaml --\n" + bomb.String(), limits.AliasExpansion.Error()},
		"twice":      {prod + "resources: [../base, ../base/app.yaml]", "merging resources from 'base/app.yaml'"},
		"no target": {
			prod + "resources: [../a]\n-- a/kustomization.yaml --\npatches: [{patch: '{apiVersion: v1, kind: Pod, metadata: {name: x}}'}]",
			"a/kustomization.yaml:1: prod does not build: no resource matches",
		},
		"one namespace": {
			prod + "resources: [a.yaml]\nnamespace: c\n-- prod/a.yaml --\n{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: a}, data: {k: hush}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: b}}",
			"produces ID conflict for Secret/a/s;",
		},
		"one namespace in a base": {
			prod + "resources: [../a]\n-- a/kustomization.yaml --\nresources: [a.yaml]\nnamespace: c\n-- a/a.yaml --\n" +
				"{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: a}, data: {k: hush}}\n---\n{apiVersion: v1, kind: Secret, metadata: {name: s, namespace: b}}",
			"produces ID conflict for Secret/a/s;",
		},
		"no generator": {prod + "configMapGenerator: [{name: a, behavior: merge}]", "merging from generator: id resid"},
		"literal":      {prod + "configMapGenerator: [{name: a, literals: [b=hush, hush]}]", "invalid literal source: expected key=value"},
		"repeated key": {prod + "configMapGenerator: [{name: a, literals: [b=hush, b=hush]}]", "configmap a illegally repeats the key `b`"},
		"index": {
			prod + "resources: [../base]\nreplacements: [{source: {name: a, fieldPath: data.b, options: {delimiter: ':', index: 3}}, targets: [{select: {name: api}}]}]\n" +
				"configMapGenerator: [{name: a, literals: [b=hush]}]",
			"options.index 3 is out of bounds;",
		},
		"wrong kind": {prod + "resources: [a.yaml]\nimages: [{name: a}]\n-- prod/a.yaml --\n{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [hush]}}", "wrong node kind"},
		"operation":  {prod + "resources: [../base]\npatches: [{target: {name: api}, patch: '[{op: add, path: /a/b, value: hush}]'}]", `doc is missing path: "/a/b"`},
		"alias":      {prod + "patches:\n- patch: |\n    stringData:\n      a: *hush", "prod/kustomization.yaml:4: problem: malformed YAML"},
		"secret":     {prod + "resources: [a.yaml]\n-- prod/a.yaml --\n{apiVersion: v1, kind: Secret, metadata: {annotations: {a: hush}}}", "missing metadata.name"},
	} {
		t.Run(name, func(t *testing.T) {
			result := Build(t.Context(), treeOf(c.files), input.Folder{Path: "prod"}, nil)
			if got := trouble(result); !strings.Contains(got, c.want) || strings.Contains(got, "hush") || len(result.Documents) > 0 || len(result.Problems)+len(result.Unresolved) != 1 {
				t.Errorf("got %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestAGeneratedKustomization(t *testing.T) {
	tree := treeOf(`
-- apps/pod.YML --
{apiVersion: v1, kind: Pod, metadata: {name: top}}
-- apps/overlay/kustomization.yaml --
resources: [../../base]
`)
	prefix := newMap(newText("namePrefix", "x-"))
	listed := []*doctree.Node{newText("", "overlay"), newText("", "pod.YML")}
	for want, folder := range map[string]input.Folder{
		"api api-worker top":       {Path: "apps", Resources: listed},
		"x-api x-api-worker x-top": {Path: "apps", Resources: listed, Kustomization: prefix},
		"x-api x-api-worker":       {Path: "base", Kustomization: prefix},
	} {
		result := Build(t.Context(), tree, folder, nil)
		var names []string
		for _, document := range result.Documents {
			names = append(names, document.Root.Scalar("metadata", "name"))
		}
		if got := strings.Join(names, " ") + trouble(result); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestSurvey(t *testing.T) {
	roots, claims := Survey(treeOf(`
-- prod/kustomization.yml --
resources: [../base]
patches: [{path: patch.yaml}]
-- prod/patch.yaml --
-- unused/Kustomization --
kind: Component
patchesStrategicMerge: [patch.yaml]
-- unused/patch.yaml --
-- flux/kustomization.yaml --
apiVersion: kustomize.toolkit.fluxcd.io/v1
-- a/kustomization.yaml --
resources: [../b]
-- b/kustomization.yaml --
resources: [../a]
`), []string{"prod", "base", "unused", "flux", "b", "a"})
	want := []string{
		"a/kustomization.yaml", "b", "b/kustomization.yaml", "base", "base/app.yaml", "base/kustomization.yaml",
		"prod/kustomization.yml", "prod/patch.yaml", "unused/Kustomization", "unused/patch.yaml",
	}
	if !slices.Equal(roots, []string{"a", "prod"}) || !slices.Equal(claims, want) {
		t.Errorf("got the roots %v and the claims %v", roots, claims)
	}
}

// Whatever a kustomization and its patch hold, each field that comes out is on a line of a real file.
func FuzzBuild(f *testing.F) {
	f.Add("resources: [../base]\npatches: [{path: p.yaml, target: {name: api}}]", "[{op: copy, from: /kind, path: /spec/x}, {op: add, path: ''}]")
	f.Add("resources: [../base]\npatchesStrategicMerge: [p.yaml]", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: api}, spec: {a: [1]}}")
	f.Add("resources: [../base]\nreplacements: [{path: p.yaml}]", "{sourceValue: x, targets: [{select: {name: api}, fieldPaths: ['spec.template.spec.containers.[name=main].image']}]}")
	f.Add("resources: [p.yaml]\nlabels: [{pairs: {a: b}}]\ntransformers: [p.yaml]", "{apiVersion: builtin, kind: LabelTransformer, metadata: {name: a}}")
	f.Fuzz(func(t *testing.T, kustomization, patch string) {
		if strings.Contains(kustomization+patch, "-- ") {
			return
		}
		tree := treeOf("-- prod/kustomization.yaml --\n" + kustomization + "\n-- prod/p.yaml --\n" + patch)
		Survey(tree, []string{"prod"})
		for _, document := range Build(t.Context(), tree, input.Folder{Path: "prod"}, nil).Documents {
			document.Root.Walk(func(n *doctree.Node) {
				if source, err := tree.Source(n.Locate().File); err != nil || source != n.Span.Source {
					t.Fatalf("%s is at %v", n.Key, n.Locate())
				}
			})
		}
	})
}

// This leaves the library out, and so is quick: the library must be shown no
// path but made-up ones, and any layer must be safe to trace on any object.
func FuzzPlan(f *testing.F) {
	f.Add("bases: [../base, x]\npatches: [{path: p.yaml}, {patch: '[{op: add, path: /a/-, value: 1}]'}]\nreplicas: [{count: 1}]", "{a: [1], kind: List, items: [1]}")
	f.Add("components: [.]\ntransformers: [p.yaml]\nconfigMapGenerator: [{files: [a=p.yaml]}]", "{apiVersion: builtin, kind: ReplacementTransformer, replacements: [{targets: [{fieldPaths: [kind]}]}]}")
	f.Fuzz(func(t *testing.T, kustomization, other string) {
		p := &plan{tree: treeOf("-- prod/kustomization.yaml --\n" + kustomization + "\n-- prod/p.yaml --\n" + other), configMaps: map[string]bool{}}
		k, why := p.load("prod", &doctree.Node{})
		if why != nil {
			return
		}
		(&scope{plan: p, dir: "prod", above: []string{"prod"}}).rewrite(k)
		for _, written := range p.request.Files {
			if !IsKustomization(written.Name) {
				continue
			}
			documents, _ := yamljson.ParseJSON(filetext.NewSource("", written.Data))
			for _, reference := range references(documents[0]) {
				if reference != "" && madeUpName().FindString(reference) != reference {
					t.Fatalf("the library is shown %q", reference)
				}
			}
		}
		object := yamljson.FirstDocument(p.tree, "base/app.yaml")
		for i := range p.layers {
			object = object.With(newText("", "Deployment//api"), "metadata", "annotations", fmt.Sprint(markPrefix, i))
		}
		p.place(object, takeMarks(object), k.Span)
	})
}

func TestAnUnfamiliarReasonIsWithheld(t *testing.T) {
	if got := safeReason("a new error about hush"); got != withheldReason {
		t.Errorf("got %s", got)
	}
}

func TestAMalformedInlinePatchShowsNoSecret(t *testing.T) {
	result := Build(t.Context(), treeOf("-- prod/kustomization.yaml --\npatches:\n- patch: |\n    env:\n    - value: hush: x"), input.Folder{Path: "prod"}, nil)
	if len(result.Problems) != 1 {
		t.Fatal(trouble(result))
	}
	if at := policy.Locate(result.Problems[0].Origin); at.Line != 4 || at.Snippet != "" {
		t.Errorf("got line %d, %q", at.Line, at.Snippet)
	}
}

func TestWhatIsLeftOutHasAKindAndARef(t *testing.T) {
	for kustomization, want := range map[string]policy.DoubtID{
		"resources: [gone.yaml]":                      {Kind: policy.Unreadable, Ref: "prod/gone.yaml"},
		"resources: ['https://example.com/a.yaml']":   {Kind: policy.Remote, Ref: "https://example.com/a.yaml"},
		"helmCharts: [{name: api}]":                   {Kind: policy.Unsupported, Ref: "the chart api"},
		"generators: ['{apiVersion: a, kind: Sops}']": {Kind: policy.Unsupported, Ref: "the Kustomize plugin Sops"},
	} {
		result := Build(t.Context(), treeOf("-- prod/kustomization.yaml --\n"+kustomization), input.Folder{Path: "prod"}, nil)
		if len(result.Unresolved) == 0 || result.Unresolved[0].ID() != want {
			t.Errorf("%s: got %s, want %v", kustomization, trouble(result), want)
		}
	}
}
