package argocd

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// generated evaluates a set in a small repository.
func generated(set input.Folder) input.Result {
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"apps/Shop_/a.yaml": "", "apps/old/a.yaml": "", "apps/.hidden/a.yaml": "",
		"envs/dev/config.json":      `{"team": {"name": "a"}, "env": "dev"}`,
		"envs/prod/config.json":     `[{"team": {"name": "b"}}, {"team": {"name": "c"}}]`,
		"envs/prod/old/config.json": `{"team": {"name": "d"}}`,
		"envs/broken.yaml":          "[",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return set.Generate(input.Repository{Tree: &filetext.Tree{FS: files}, IsOther: func(url string) bool { return url == "other" }})
}

func setOf(generators, path, namespace string) string {
	return appSet + fmt.Sprintf("  generators: %s\n  template: {spec: {source: {path: '%s'}, destination: {namespace: '%s'}}}", generators, path, namespace)
}

func TestApplicationSets(t *testing.T) {
	const (
		list = "{list: {elements: [{env: dev, team: {name: a}}, {env: prod, team: {name: b}}]}}"
		apps = "{git: {directories: [{path: apps/*}, {path: apps/old, exclude: true}]}}"
	)
	pair := func(kind, first, second string) string {
		return "{" + kind + ": {mergeKeys: [env], generators: [" + first + ", " + second + "]}}"
	}
	selected := func(selector string) string { return strings.TrimSuffix(list, "}") + ", selector: " + selector + "}" }
	for name, c := range map[string]struct{ generator, path, namespace, more, want string }{
		"list":          {list, "k8s/{{env}}", "{{ .team.name }}", "", "k8s/dev in a, k8s/prod in b"},
		"list as text":  {"{list: {elements: [], elementsYaml: '[{env: qa}]'}}", "k8s", "{{env}}", "", "k8s in qa"},
		"pipeline":      {list, "k8s", "x-{{ .env | lower }}", "", "k8s in x-(unknown), k8s in x-(unknown)"},
		"trimming":      {list, "k8s", `x {{- index .team "name" -}} y`, "", "k8s in xay, k8s in xby"},
		"clusters":      {"{clusters: {values: {ns: shop}}}", "k8s/{{name}}", "{{values.ns}}", "", "k8s/(unknown) in shop"},
		"network":       {"{scmProvider: {}}", "{{path}}", "{{project}}", "", "(unknown) in (unknown)"},
		"directories":   {apps, "{{.path.path}}", "{{path[0]}}-{{.path.basenameNormalized}}", "", "apps/Shop_ in apps-shop"},
		"prefix":        {"{git: {pathParamPrefix: p, values: {ns: '{{p.path.basename}}'}, directories: [{path: apps/o*}]}}", "{{p.path}}", "{{values.ns}}", "", "apps/old in old"},
		"files":         {"{git: {files: [{path: envs/**/config.json}]}}", "{{path}}", "{{team.name}}", "", "envs/dev in a, envs/prod in b, envs/prod in c, envs/prod/old in d"},
		"greedy star":   {"{git: {files: [{path: envs/*/config.json}, {path: envs/dev/*, exclude: true}]}}", "k8s", "{{team.name}}", "", "k8s in b, k8s in c, k8s in d?"},
		"broken file":   {"{git: {files: [{path: envs/*.yaml}]}}", "k8s", "{{team.name}}", "", "k8s in (unknown)"},
		"other repo":    {"{git: {repoURL: other, directories: [{path: apps/*}]}}", "{{path}}", "shop", "", "apps/(unknown) in shop"},
		"no match":      {"{git: {directories: [{path: absent/*}]}}", "k8s", "shop", "", "k8s in shop?"},
		"matrix":        {pair("matrix", apps, list), "{{path}}", "{{env}}", "", "apps/Shop_ in dev, apps/Shop_ in prod"},
		"dependent":     {pair("matrix", list, "{git: {files: [{path: 'envs/{{.env}}/config.json'}]}}"), "{{path}}", "{{.team.name}}", "", "envs/dev in a, envs/prod in b, envs/prod in b"},
		"some pairs":    {pair("matrix", list, "{git: {directories: [{path: 'envs/{{env}}/*'}]}}"), "{{path}}", "{{env}}", "", "envs/prod/old in prod"},
		"half known":    {pair("matrix", "{clusters: {}}", apps), "{{path}}", "shop-{{name}}", "", "apps/Shop_ in shop-(unknown)"},
		"merge":         {pair("merge", list, "{list: {elements: [{env: prod, team: {name: z}}]}}"), "k8s", "{{team.name}}", "", "k8s in a, k8s in z"},
		"unknown merge": {pair("merge", list, "{plugin: {}}"), "k8s", "{{env}}", "", "k8s in dev?, k8s in prod?"},
		"labels":        {selected("{matchLabels: {team.name: b}}"), "k8s", "{{env}}", "", "k8s in prod"},
		"expressions":   {selected("{matchExpressions: [{key: env, operator: NotIn, values: [prod]}, {key: x, operator: DoesNotExist}]}"), "k8s", "{{env}}", "", "k8s in dev"},
		"own template":  {"{list: {elements: [{}], template: {spec: {source: {path: own}, destination: {namespace: ''}}}}}", "k8s", "shop", "", "own in shop"},
		"patch":         {list, "k8s", "shop", `templatePatch: 'spec: {destination: {namespace: "{{.env}}"}}'`, "k8s in dev, k8s in prod"},
		"unknown patch": {list, "k8s", "shop", "templatePatch: '{{ if .a }}{{ end }}'", "k8s in shop?, k8s in shop?"},
	} {
		t.Run(name, func(t *testing.T) {
			result := read(t, setOf("["+c.generator+"]", c.path, c.namespace)+"\n  "+c.more)
			var got []string
			for _, folder := range result.Folders {
				text := folder.Path + folder.UnknownPath.String() + " in " + folder.Namespace.String()
				if folder.Uncertain != nil {
					text += "?"
				}
				got = append(got, text)
			}
			if strings.Join(got, ", ") != c.want || len(result.Problems) > 0 {
				t.Errorf("got %q and %v, want %s", got, result.Problems, c.want)
			}
		})
	}
}

func TestSourceLeftToAnUnknownPatch(t *testing.T) {
	result := read(t, appSet+"  generators: [{clusters: {}}]\n  template: {spec: {}}\n  templatePatch: '{{ toJson .patch }}'")
	if len(result.Folders) != 1 || result.Folders[0].UnknownPath.IsKnown() {
		t.Errorf("got %+v, want a folder with an unknown path", result.Folders)
	}
}

func TestSetsPastTheLimit(t *testing.T) {
	list := func(count int) string { return "{list: {elements: [" + strings.Repeat("{},", count) + "]}}" }
	for _, generator := range []string{list(applications.Max + 1), "{matrix: {generators: [" + list(1000) + ", " + list(1000) + "]}}"} {
		if result := read(t, setOf("["+generator+"]", "a", "b")); len(result.Problems) != 1 || len(result.Folders) > 0 {
			t.Errorf("%d problems and %d folders", len(result.Problems), len(result.Folders))
		}
	}
}

func TestTextAroundAnUnknownParameterIsKept(t *testing.T) {
	for namespace, want := range map[string]string{
		"a-{{name}}-blue":              "a-?-blue",
		"{{values.team}}-blue":         "shop-?-x-blue",
		"a{{ if .name }}-b{{ end }}-c": "a?-c",
		"a-{{ name-blue":               "a-?",
	} {
		result := read(t, setOf("[{clusters: {values: {team: 'shop-{{name}}-x'}}}]", "k8s", namespace))
		if got := strings.Join(result.Folders[0].Namespace.Pieces(), "?"); got != want {
			t.Errorf("%s: got %s, want %s", namespace, got, want)
		}
	}
}

func TestAPluginIsUnsupported(t *testing.T) {
	result := read(t, "{apiVersion: argoproj.io/v1alpha1, kind: Application, metadata: {name: a}, spec: {source: {path: k8s, plugin: {}}, destination: {namespace: shop}}}")
	if why := result.Folders[0].Elsewhere.Pod.Labels.More; !why.Is(policy.Unsupported) {
		t.Errorf("got %+v", why)
	}
}
