package flux

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

const (
	kustomization = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps}\nspec: "
	helmRelease   = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata: {name: api, namespace: own}\nspec: "
	localChart    = "chart: {spec: {chart: ./charts/api, sourceRef: {kind: GitRepository}}}"
)

func parse(t *testing.T, text string) *doctree.Node {
	t.Helper()
	documents, errs := yamljson.ParseYAML(filetext.NewSource("flux.yaml", []byte(text)))
	if len(errs) > 0 {
		t.Fatal(errs[0])
	}
	return documents[0]
}

func read(t *testing.T, context input.Context, text string) input.Result {
	t.Helper()
	result, ok := Read(input.Document{Root: parse(t, text), Context: context})
	if !ok {
		t.Fatal("not recognised")
	}
	return result
}

func TestOnlyGitPathsMayBeLocal(t *testing.T) {
	for spec, want := range map[string]string{
		"{path: ./apps/prod/, sourceRef: {kind: GitRepository}}": "apps/prod",
		"{sourceRef: {kind: GitRepository}}":                     ".",
		"{path: ../up, sourceRef: {kind: GitRepository}}":        "",
		"{path: './${env}', sourceRef: {kind: GitRepository}}":   "",
		"{path: ./staging, sourceRef: {kind: ExternalArtifact}}": "",
		"{path: ./kustomize, sourceRef: {kind: OCIRepository}}":  "",
	} {
		if got := read(t, input.Context{}, kustomization+spec).Folders[0]; got.Path != want || got.OverrideNamespace || got.Elsewhere != nil {
			t.Errorf("%s: got %+v, want the path %q", spec, got, want)
		}
	}
}

func TestReleaseNamesAndNamespaces(t *testing.T) {
	overriding := input.Context{Origin: "prod", Namespace: policy.Known("outer"), OverrideNamespace: true}
	for _, c := range []struct {
		context    input.Context
		spec, want string
	}{
		{input.Context{}, "{" + localChart + "}", "own/api charts/api HelmRelease api"},
		{overriding, "{" + localChart + "}", "outer/api charts/api HelmRelease api in prod"},
		{overriding, "{targetNamespace: shop, chartRef: {name: x}}", "shop/shop-api  HelmRelease api in prod"},
		{input.Context{}, "{targetNamespace: 'team-${x}', releaseName: web, chart: {spec: {chart: api}}}", "team-(unknown)/web  HelmRelease api"},
	} {
		r := read(t, c.context, helmRelease+c.spec).Releases[0]
		if got := r.Namespace.String() + "/" + r.Name.String() + " " + r.Chart + " " + r.Origin; got != c.want || r.OverrideNamespace {
			t.Errorf("%s: got %s, want %s", c.spec, got, c.want)
		}
	}
}

func TestValuesFromTheClusterAreUnknown(t *testing.T) {
	r := read(t, input.Context{}, helmRelease+`
  chart: {spec: {chart: api, valuesFiles: [./api/prod.yaml], sourceRef: {kind: GitRepository}}}
  values: {a: b}
  valuesFrom: [{kind: Secret, name: all}, {kind: Secret, name: one, targetPath: db.host}]
  postRenderers: [{kustomize: {images: []}}, {kustomize: {patches: []}}]
`).Releases[0]
	var kinds []doctree.Kind
	for _, values := range r.Values {
		kinds = append(kinds, values.Kind)
	}
	if !slices.Equal(kinds, []doctree.Kind{doctree.Unknown, doctree.Map, doctree.Unknown}) || !r.Set[0].Name.Is("db.host") || !r.Set[0].Value.Is(doctree.Unknown) {
		t.Errorf("got the values %v and the settings %v", kinds, r.Set)
	}
	if !r.NoDefaults || !slices.Equal(r.ValueFiles, []string{"api/prod.yaml"}) {
		t.Errorf("got the files %v, no defaults: %v", r.ValueFiles, r.NoDefaults)
	}
}

func TestSubstitution(t *testing.T) {
	object := parse(t, `["x-${env}", "${count}", "${other}", "${other:=fallback}", "$${env}"]`)
	for postBuild, want := range map[string]string{
		`{substitute: {env: prod, count: "3"}}`:               `["x-prod",3,"${other}","fallback","$${env}"]`,
		`{substitute: {env: prod}, substituteFrom: [{a: b}]}`: `["x-prod","${count}","${other}","${other:=fallback}","$${env}"]`,
	} {
		if got := string(substitution(parse(t, postBuild))(object).AppendJSON(nil)); got != want {
			t.Errorf("%s: got %s, want %s", postBuild, got, want)
		}
	}
	optedOut := parse(t, `{metadata: {labels: {kustomize.toolkit.fluxcd.io/substitute: disabled}}, a: "${env}"}`)
	if got := substitution(parse(t, "substitute: {env: prod}"))(optedOut).Scalar("a"); got != "${env}" {
		t.Errorf("an object that opted out got %s", got)
	}
}

func TestASubstitutedValueIsTypedAsIfWrittenOut(t *testing.T) {
	for _, text := range []string{"1.5", "1.10", "yes", "Off", "0x1f", "017", "1e3", "null", "~", `"1.5"`, "'yes'", "[a, 1]", "{a: on}", "a # b", "v1.5", "1.5.0"} {
		got := substitution(parse(t, "substitute: {v: "+strconv.Quote(text)+"}"))(parse(t, `a: "${v}"`))
		if got, want := string(got.AppendJSON(nil)), string(parse(t, "a: "+text).AppendJSON(nil)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestSubstitutionKeepsTheQuotesThatYAMLNeeds(t *testing.T) {
	fill := substitution(parse(t, `substitute: {v: "1.5", quote: '"', broken: "a: b", lines: "a\nb\n"}`))
	got := fill(parse(t, `["${v}\n", "${v} ", "[${v}]", "${quote}${v}${quote}", "${v}0", "${other:=no}", "${lines}", "${broken}"]`))
	if text, want := string(got.AppendJSON(nil)), `["1.5\n","1.5 ","[1.5]","1.5",1.5,false,"ab",null]`; text != want {
		t.Errorf("got %s, want %s", text, want)
	}
	if why := got.FirstUnknown(); why == nil || why.Ref != "${broken}" {
		t.Errorf("got the doubt %+v", why)
	}
}

func TestTextAroundAnUnknownVariableIsKept(t *testing.T) {
	partly := doctree.Placeholders(parse(t, `substitute: {team: shop, env: "eu-${REGION}-1"}`))
	filled := substitution(partly)(parse(t, `a: "${team}-${env}-${other}-blue"`))
	if got := strings.Join(value(filled, "a").Pieces(), "?"); got != "shop-eu-?-1-?-blue" {
		t.Errorf("got %s", got)
	}
	release := read(t, input.Context{}, helmRelease+"{targetNamespace: '${x}-blue', "+localChart+"}").Releases[0]
	if got := strings.Join(release.Name.Pieces(), "?"); got != "?-blue-api" {
		t.Errorf("got the release name %s", got)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(kustomization + "{targetNamespace: a, patches: [{}], commonMetadata: {labels: {a: b}}, postBuild: {substitute: {a: '${a}'}}}")
	f.Add(helmRelease + "{" + localChart + ", valuesFrom: [null, 1], postRenderers: [x]}")
	f.Fuzz(func(t *testing.T, text string) {
		documents, _ := yamljson.ParseYAML(filetext.NewSource("flux.yaml", []byte(text)))
		for _, root := range documents {
			result, _ := Read(input.Document{Root: root})
			for _, folder := range result.Folders {
				if folder.Substitute != nil && folder.Substitute(root) == nil || folder.At.Source == nil {
					t.Errorf("got %+v", folder)
				}
			}
		}
	})
}
