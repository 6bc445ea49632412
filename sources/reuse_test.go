package sources_test

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
	"github.com/fargatelint/fargatelint/sources"
)

func deploymentText(name, namespace, spec string) string {
	return fmt.Sprintf("apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: %s, namespace: %s}\nspec: {template: {spec: {%scontainers: [{name: c}]}}}\n", name, namespace, spec)
}

func argoText(name, source string) string {
	return "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: " + name + "}\nspec: {destination: {namespace: shop}, source: {" + source + "}}\n"
}

const (
	missing  = ""
	linkTo   = "link to "
	hostPID  = "hostPID: true, "
	ignoring = "# fargatelint:ignore unsupported-pod it is meant\n"
)

// versions holds the texts that each file of an estate may have. They make units rest on contents,
// on listings, on files that are missing, on links, and on what the whole scope has found.
var versions = map[string][]string{
	"infra/main.tf": {`variable "namespace" { default = "shop" }
resource "aws_eks_fargate_profile" "p" {
  cluster_name         = "prod"
  fargate_profile_name = "p"
  selector { namespace = fileexists("${path.module}/all.txt") ? "*" : var.namespace }
}
`},
	"infra/all.txt":              {missing, "all\n"},
	"infra/a.auto.tfvars":        {missing, `namespace = "jobs"`, `namespace = "sh*"`},
	"plain/a.yaml":               {deploymentText("a", "shop", hostPID), ignoring + deploymentText("a", "shop", hostPID), deploymentText("a", "jobs", ""), "kind: Pod\napiVersion: [\n", missing},
	"plain/link.yaml":            {linkTo + "../data/one.txt", linkTo + "../data/two.txt", missing},
	"data/one.txt":               {deploymentText("linked", "shop", hostPID), deploymentText("linked", "jobs", "")},
	"data/two.txt":               {ignoring + deploymentText("linked", "shop", hostPID), missing},
	"plain/rendered.yaml":        {"# Source: app/templates/app.yaml\n" + deploymentText("rendered", "shop", hostPID), missing},
	"base/app.yaml":              {deploymentText("based", "shop", hostPID), ignoring + deploymentText("based", "shop", hostPID), missing},
	"base/kustomization.yaml":    {"resources: [app.yaml]\n", missing},
	"overlay/kustomization.yaml": {"resources: [../base]\nnamespace: shop\n", "resources: [../base, ../data/two.txt]\nnamespace: jobs\n", missing},
	"app/Chart.yaml":             {"{apiVersion: v2, name: app, version: 1.0.0}\n", missing},
	"app/values.yaml":            {"pid: false\n", "pid: true\n"},
	"app/values-prod.yaml":       {missing, "pid: true\n"},
	"app/templates/app.yaml":     {deploymentText("charted", "shop", "hostPID: {{ .Values.pid }}, ")},
	"app/templates/more.yaml":    {missing, deploymentText("more", "shop", hostPID)},
	"argo/chart.yaml":            {argoText("chart", "path: app, helm: {valueFiles: [../data/values.txt]}"), missing},
	"data/values.txt":            {"pid: true\n", "pid: false\n", missing},
	"argo/folder.yaml":           {argoText("folder", "path: folder"), missing},
	"folder/a.yaml":              {deploymentText("first", `""`, hostPID)},
	"folder/b.yaml":              {missing, deploymentText("second", `""`, hostPID)},
	"flux/apps.yaml": {`apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: apps, namespace: flux-system}
spec: {path: ./fluxed, targetNamespace: shop, sourceRef: {kind: GitRepository, name: apps}}
`},
	"flux/source.yaml": {missing, `apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: apps, namespace: flux-system}
spec: {url: "https://git.example/acme/other"}
`},
	"fluxed/app.yaml": {deploymentText("fluxed", "jobs", hostPID)},
}

func writeVersion(t *rapid.T, dir, name, text string) {
	name = filepath.Join(dir, name)
	err := os.MkdirAll(filepath.Dir(name), 0o777)
	if err == nil {
		err = os.RemoveAll(name)
	}
	switch target, isLink := strings.CutPrefix(text, linkTo); {
	case err != nil || text == missing:
	case isLink:
		err = os.Symlink(target, name)
	default:
		err = os.WriteFile(name, []byte(text), 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
}

// writeEstate gives each file one of its versions, and returns the index of that.
func writeEstate(t *rapid.T, parent string) (dir string, chosen map[string]int) {
	dir, chosen = project{}.write(t, parent), map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(versions)) {
		chosen[name] = rapid.IntRange(0, len(versions[name])-1).Draw(t, name)
		writeVersion(t, dir, name, versions[name][chosen[name]])
	}
	return dir, chosen
}

func runGit(t *rapid.T, dir string, commands ...string) {
	for _, args := range commands {
		if output, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
}

// reportOf spells out all that a report is made from, and what the base alone would be told.
func reportOf(inputs sources.Inputs) (lines []string) {
	compared := rules.CheckChange(rules.Base{Inventory: inputs.Before}, inputs.After, rules.Options{})
	findings, changes := compared.Findings, compared.Changes
	for _, f := range slices.Concat(findings, rules.Check(inputs.Before, rules.Options{})) {
		lines = append(lines, fmt.Sprint(f.Severity, f.Rule, f.Message, f.Fix, f.At, f.Related, f.Existing, f.Fingerprint))
	}
	for _, change := range changes {
		lines = append(lines, fmt.Sprint(change.Before.ID, len(change.Workloads), len(change.Moves), len(change.Replacements)))
	}
	for _, entry := range compared.Unchecked {
		lines = append(lines, fmt.Sprint(entry.Why.ID(), entry.At, entry.Changed))
	}
	for _, ignore := range inputs.Before.Ignores {
		lines = append(lines, fmt.Sprint(ignore.Rule, policy.Locate(ignore.Origin)))
	}
	return append(lines, fmt.Sprint(inputs.Before.FilesRead, inputs.Before.FilesSkipped))
}

// sharedPods counts the workloads that were read once for both sides.
func sharedPods(inputs sources.Inputs) (count int) {
	for _, change := range policy.Compare(inputs.Before, inputs.After) {
		for _, sides := range change.Workloads {
			if sides[0].Pod == sides[1].Pod {
				count++
			}
		}
	}
	return count
}

func TestReuseDoesNotChangeAReport(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	parent, names, reused := t.TempDir(), slices.Sorted(maps.Keys(versions)), 0
	changeable := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return len(versions[name]) == 1 })
	// A base with any other option than the working tree's is read in full.
	withoutReuse := func(_ fs.FS, opts *sources.Options) { opts.Timeout = time.Hour }
	rapid.Check(t, func(t *rapid.T) {
		dir, chosen := writeEstate(t, parent)
		runGit(t, dir, "init -q --template=", "remote add origin https://git.example/acme/estate", "add -A",
			"-c maintenance.auto=false -c user.name=test -c user.email=test@example.com commit -q -m base")
		for _, name := range rapid.Permutation(changeable).Draw(t, "changed")[:rapid.IntRange(1, 4).Draw(t, "changes")] {
			other := chosen[name] + rapid.IntRange(1, len(versions[name])-1).Draw(t, "version")
			writeVersion(t, dir, name, versions[name][other%len(versions[name])])
		}
		if rapid.Bool().Draw(t, "staged") {
			runGit(t, dir, "add -A")
		}
		read := func(base sources.Base) sources.Inputs {
			inputs, err := sources.Read(t.Context(), sources.Options{Dir: dir}, &base)
			if err != nil {
				t.Fatal(err)
			}
			return inputs
		}
		with, without := read(sources.Base{Ref: "HEAD"}), read(sources.Base{Ref: "HEAD", Configure: withoutReuse})
		reused += sharedPods(with)
		if sharedPods(without) > 0 {
			t.Fatal("the run without reuse had some")
		}
		if diff := cmp.Diff(reportOf(without), reportOf(with)); diff != "" {
			t.Fatalf("-without reuse +with:\n%s", diff)
		}
	})
	if reused == 0 {
		t.Error("nothing was reused")
	}
}

func TestWideningARunGivesWhatAWholeOneDoes(t *testing.T) {
	parent := t.TempDir()
	findingsOf := func(inventory *policy.Inventory) (lines []string) {
		for _, f := range rules.Check(inventory, rules.Options{}) {
			lines = append(lines, fmt.Sprint(f.Severity, f.Rule, f.Message, f.At, f.Fingerprint))
		}
		return lines
	}
	rapid.Check(t, func(t *rapid.T) {
		dir, _ := writeEstate(t, parent)
		paths := rapid.SliceOfN(rapid.SampledFrom([]string{"infra", "plain", "argo", "flux", "overlay", "app"}), 1, 3).Draw(t, "paths")
		whole := sources.Options{Dir: dir, Paths: append(slices.Clip(paths), ".")}
		narrow, err := sources.Read(t.Context(), sources.Options{Dir: dir, Paths: paths}, nil)
		if err != nil {
			t.Fatal(err)
		}
		widened, wideningErr := narrow.Under(t.Context(), whole)
		want, loadErr := sources.Load(t.Context(), whole)
		if err := errors.Join(wideningErr, loadErr); err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(findingsOf(want), findingsOf(widened.After)); diff != "" {
			t.Fatalf("-whole +widened:\n%s", diff)
		}
	})
}
