package pulumi

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

const (
	profileType = "aws:eks/fargateProfile:FargateProfile"
	clusterType = "aws:eks/cluster:Cluster"
)

func urn(kind, name string) string { return "urn:pulumi:prod::infra::" + kind + "::" + name }

func state(kind, name, rest string) string {
	return fmt.Sprintf("{urn: %q, type: %q, %s}", urn(kind, name), kind, rest)
}

func profile(name, namespace, rest string) string {
	return state(profileType, name, "inputs: {clusterName: c, fargateProfileName: "+name+", selectors: [{namespace: "+namespace+"}]}, "+rest)
}

func step(op, name, before, after string) string {
	return fmt.Sprintf("- {op: %s, urn: %q, oldState: %s, newState: %s}\n", op, urn(profileType, name), before, after)
}

func export(states ...string) string {
	return "deployment:\n  resources:\n  - " + strings.Join(states, "\n  - ")
}

func secret(rest string) string {
	return "{" + signatureKey + ": " + secretSignature + ", " + rest + "}"
}

var change = "steps:\n" +
	step("same", "kept", profile("kept", "a", ""), profile("kept", "a", "")) +
	step("delete", "kept", profile("kept", "older", "delete: true"), "null") +
	step("create", "new", "null", profile("new", "b", "")) +
	step("create-replacement", "moved", profile("moved", "c", ""), profile("moved", "d", "")) +
	step("replace", "moved", profile("moved", "c", ""), profile("moved", "d", "")) +
	step("delete-replaced", "moved", profile("moved", "c", "delete: true"), "null") +
	step("delete", "gone", profile("gone", "e", ""), "null") +
	step("delete", "retained", profile("retained", "f", "retainOnDelete: true"), "null") +
	"changeSummary: {same: 1}"

const pod = "inputs: {metadata: {name: api, labels: {a: " + unknownValue + "}}, spec: {containers: [{name: m}]}}"

var cases = []readertest.Case{
	{Name: "after a change", Text: change, Want: "profile c/kept: a\nprofile c/new: b\nprofile c/moved: d (replaced)\nprofile c/retained: f"},
	{Name: "before a change", Text: change, Prior: true, Want: "profile c/kept: a\nprofile c/moved: c\nprofile c/gone: e\nprofile c/retained: f"},
	{Name: "hidden resources", Text: "changeSummary: {same: 4}\nsteps:\n" + step("create", "p", "null", profile("p", "a", "")),
		Want: "profile c/p: a\nmore, because the preview hides the resources that do not change"},
	{Name: "all hidden", Text: `{"changeSummary": {"same": 4}}`, Want: "unresolved, because the preview hides the resources that do not change"},
	{Name: "failed", Text: "diagnostics: [{severity: error}]\nsteps:\n" + step("create", "p", "null", profile("p", "a", "")),
		Want: "profile c/p: a\nmore, because the preview failed, so it is incomplete"},
	{Name: "a name that the update will draw again", Text: "steps:\n" + step("create", "p", "null", state(profileType, "p",
		"inputs: {__defaults: [fargateProfileName], clusterName: c, fargateProfileName: p-1a2b3c4, selectors: [{namespace: a, labels: {__defaults: [], k: v}}]}")),
		Want: "profile c/p-(unknown): a k=v"},
	{Name: "unknowns", Text: export(
		state(clusterType, "eks", "inputs: {name: prod}"),
		state(profileType, "p", "propertyDependencies: {clusterName: ['"+urn(clusterType, "eks")+"']}, inputs: {clusterName: "+unknownValue+
			", selectors: [{namespace: a, labels: "+unknownValue+"}]}, outputs: {fargateProfileName: p-1}")), Want: `
		cluster prod (created)
		profile prod/p-1: a (unknown)
		because p.selectors[0].labels is known only after the update`},
	{Name: "secrets", Text: export(
		profile("masked", "'[secret]'", ""), profile("sealed", secret("ciphertext: hush"), ""), profile("shown", secret(`plaintext: '"hush"'`), ""),
		state(profileType, "all", "inputs: {clusterName: c, fargateProfileName: all, selectors: "+
			secret(`plaintext: '[{"namespace":"hush","labels":{"hush":"`+unknownValue+`"}}]'`)+"}")), Want: `
		profile c/masked: (sensitive)
		because masked.selectors[0].namespace is a secret
		profile c/sealed: (sensitive)
		because sealed.selectors[0].namespace is a secret
		profile c/shown: (sensitive)
		profile c/all: (sensitive) (sensitive)=(sensitive)
		because all.selectors[0] is known only after the update`},
	{Name: "native, looked up and awaiting deletion", Text: export(
		state(clusterType, "eks", "external: true, outputs: {name: prod}"), profile("old", "a", "delete: true"),
		state("aws-native:eks:FargateProfile", "p", "inputs: {clusterName: prod, fargateProfileName: p, selectors: [{namespace: a, labels: [{key: k, value: v}]}]}"),
		state("aws:eks/podIdentityAssociation:PodIdentityAssociation", "i", "inputs: {namespace: a, serviceAccount: api}")),
		Want: "cluster prod\nprofile prod/p: a k=v\nidentity a/api"},
	{Name: "Kubernetes", Text: export(
		state("pulumi:providers:kubernetes", "k", "inputs: {namespace: shop}"),
		state("kubernetes:core/v1:Pod", "api", pod+", provider: '"+urn("pulumi:providers:kubernetes", "k")+"::id'"),
		state("kubernetes:core/v1:PodPatch", "patch", pod), state("kubernetes:core/v1:Pod", "read", pod+", external: true"),
		state("kubernetes:helm.sh/v3:Release", "web", "inputs: {chart: ../charts/web, namespace: shop, values: {tier: web}, valueYamlFiles: [{}]}"),
		state("kubernetes:helm.sh/v3:Release", "dns", "inputs: {chart: dns, namespace: ops, repositoryOpts: {repo: 'https://example.com'}}")), Want: `
		workload Pod/shop/api a=(unknown)
		release web in stack infra/prod: namespace=shop local=charts/web remote=../charts/web
		values (unknown)
		values {"tier":"web"}
		release dns in stack infra/prod: namespace=ops local= remote=dns`},
	{Name: "a backend's file", Text: "checkpoint: {latest: {resources: [" + profile("p", "a", "") + "]}}", Want: "profile c/p: a"},
	{Name: "a pipeline", Text: "steps: [{run: make}]\ndeployment: {resources: [a]}"},
}

func TestRead(t *testing.T) { readertest.Run(t, Read, nil, cases) }

func FuzzRead(f *testing.F) { readertest.Fuzz(f, Read, cases) }

func TestSourcePositions(t *testing.T) {
	program := &fstest.MapFile{Data: []byte("one\ntwo\n")}
	tree := &filetext.Tree{FS: fstest.MapFS{"infra/index.ts": program, "main.go": program, "infra/.env": program, "infra/node_modules/x.js": program}}
	for position, want := range map[string]string{
		"sourcePosition: 'project:///index.ts#2,5'":        "infra/index.ts:2",
		"sourcePosition: 'project:///main.go#1'":           "main.go:1",
		"sourcePosition: 'project:///index.ts#90,5'":       "infra/input:3",
		"sourcePosition: 'project:///missing.ts#1'":        "infra/input:3",
		"sourcePosition: 'project:///.env#1'":              "infra/input:3",
		"sourcePosition: 'project:///node_modules/x.js#1'": "infra/input:3",
		"sourcePosition: 'project:///node_modules/x.js#1', stackTrace: [{sourcePosition: 'project:///index.ts#1,1'}]": "infra/index.ts:1",
	} {
		result, _ := Read(input.Document{Tree: tree, Root: readertest.Parse(t, export(profile("p", "a", position)))})
		found := result.Clusters[0].Profiles[0]
		for _, at := range []policy.Location{found.Origin.Locate(), found.Selectors[0].Locate()} {
			if got := fmt.Sprintf("%s:%d", at.File, at.Line); got != want {
				t.Errorf("%s: placed at %s, want %s", position, got, want)
			}
		}
		if !result.Snapshot {
			t.Error("an export is not marked as a snapshot")
		}
	}
}
