package eksapi

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

func show(p *policy.Profile) string {
	line := p.Name.String() + " " + p.Status
	for _, selector := range p.Selectors {
		line += " | " + selector.String()
	}
	return line
}

func readText(text string) (input.Result, bool) {
	documents, _ := yamljson.ParseYAML(filetext.NewSource("saved", []byte(text)))
	if len(documents) == 0 {
		return input.Result{}, false
	}
	return Read(input.Document{Root: documents[0]})
}

func fixture(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile("../../../../testdata/fixtures/eks/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

var savedCases = []struct {
	name, text string
	want       []string // nil if the document is not ours
}{
	{"yaml", "fargateProfile:\n  clusterName: demo\n  fargateProfileName: a\n  selectors:\n  - namespace: shop\n  status: CREATING\n", []string{"demo: a CREATING | shop"}},
	{"queried", `{fargateProfileName: a, fargateProfileArn: arn, clusterName: demo, selectors: [{namespace: shop}], status: ACTIVE}`, []string{"demo: a ACTIVE | shop"}},
	{"list of replies", `[{fargateProfile: {fargateProfileName: a, selectors: [{namespace: p}]}}, {fargateProfile: {fargateProfileName: b, selectors: [{namespace: q}]}}]`, []string{": a  | p", ": b  | q"}},
	{"list with a stranger", `[{fargateProfile: {fargateProfileName: a, selectors: [{namespace: p}]}}, 7]`, []string{": a  | p", "1: this item does not describe a Fargate profile"}},
	{"deleting", `{fargateProfile: {fargateProfileName: a, selectors: [{namespace: p}], status: DELETING}}`, []string{}},
	{"failed", `{fargateProfile: {fargateProfileName: a, selectors: [{namespace: p}], status: CREATE_FAILED}}`, []string{}},
	{"placeholder", `{fargateProfile: {fargateProfileName: a, selectors: [{namespace: "team-${TEAM}"}]}}`, []string{": a  | team-(unknown)"}},
	{"no selectors", `{fargateProfile: {fargateProfileName: a}}`, []string{": a  | (unknown) (unknown)", `1: the description of profile "a" has no selectors`}},
	{"wrong type", "fargateProfile:\n  fargateProfileName: a\n  selectors:\n  - namespace: p\n    labels: [x]\n", []string{": a  | p (unknown)", "5: the labels must be a map, not a list"}},
	{"helm values", `{replicas: 2, fargateProfile: {fargateProfileName: a}}`, nil},
	{"a switch", `{fargateProfile: true}`, nil},
	{"names among values", `{replicas: 2, fargateProfileNames: [a]}`, nil},
	{"empty list", `[]`, nil},
}

func TestRead(t *testing.T) {
	for _, test := range savedCases {
		t.Run(test.name, func(t *testing.T) {
			result, ours := readText(test.text)
			var got []string
			if ours {
				got = []string{}
			}
			for _, cluster := range result.Clusters {
				for _, profile := range cluster.Profiles {
					got = append(got, cluster.Name.String()+": "+show(profile))
				}
			}
			for _, problem := range result.Problems {
				got = append(got, fmt.Sprintf("%d: %s", problem.Origin.Locate().Line, problem.Message))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestReadRealOutput(t *testing.T) {
	result, _ := readText(fixture(t, "describe-fargate-profile.prod-wildcard.json"))
	profile := result.Clusters[0].Profiles[0]
	if got, want := show(profile), "prod-wildcard ACTIVE | prod-* app=web-?,compute=fargate | staging"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := profile.Settings[policy.SettingSubnets].Text; got != "subnet-0a" {
		t.Errorf("subnets: %q", got)
	}
	if at := profile.Selectors[1].Locate(); !strings.Contains(at.Snippet, `"staging"`) {
		t.Errorf("the selector is at %+v", at)
	}

	result, _ = readText(fixture(t, "list-fargate-profiles.json"))
	if len(result.Problems) != 1 || !strings.Contains(result.Problems[0].Fix, "describe-fargate-profile") || !result.Snapshot {
		t.Errorf("a list of names gave %+v", result)
	}
}

func FuzzRead(f *testing.F) {
	for _, test := range savedCases {
		f.Add(test.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		result, ours := readText(text)
		if ours != (len(result.Clusters)+len(result.Problems) > 0) {
			t.Errorf("ours is %v with %+v", ours, result)
		}
		for _, problem := range result.Problems {
			if problem.Origin.Locate().Line == 0 {
				t.Errorf("no place for %q", problem.Message)
			}
		}
	})
}
