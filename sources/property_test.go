package sources_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/fargatelint/fargatelint/policy/rules"
	"github.com/fargatelint/fargatelint/sources"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "60", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// A project is the blocks or documents of each file.
type project map[string][]string

func drawProject(t *rapid.T) project {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	p := project{}
	for i := range rapid.IntRange(1, 5).Draw(t, "profiles") {
		file := pick("a/main.tf", "a/more.tf", "b/main.tf")
		p[file] = append(p[file], fmt.Sprintf(`resource "aws_eks_fargate_profile" "p%d" {
  cluster_name         = %q
  fargate_profile_name = "p%[1]d%[3]s"
  selector {
    namespace = %q
    labels    = {%s}
  }
}
`, i, pick("prod", "prod", "dev"), pick("", "", "${random_id.x.hex}"), pick("shop", "sh*", "*", "jobs", "${data.x.y.z}"), pick("", `tier = "web"`, `tier = "*"`)))
	}
	for i := range rapid.IntRange(1, 6).Draw(t, "workloads") {
		file, namespace := pick("a/app.yaml", "b/app.yaml", "k8s/app.yaml", "k8s/more.yaml"), pick("shop", "jobs", "'${NS}'")
		labels, spec := pick("", "tier: web", "tier: Web", "eks.amazonaws.com/fargate-profile: p1"), pick("", "hostPID: true, ")+"containers: [{name: c}]"
		p[file] = append(p[file], "---\n"+pick(
			fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {name: w%d, namespace: %s}, spec: {template: {metadata: {labels: {%s}}, spec: {%s}}}}\n", i, namespace, labels, spec),
			fmt.Sprintf("{apiVersion: v1, kind: Pod, metadata: {name: w%d, namespace: shop, labels: {%s}, ownerReferences: [{kind: Job, name: j}]}, spec: {%s}, status: {phase: Running}}\n", i, labels, spec)))
	}
	return p
}

func (p project) write(t *rapid.T, parent string) string {
	dir, err := os.MkdirTemp(parent, "")
	for name, parts := range p {
		name = filepath.Join(dir, name)
		err = errors.Join(err, os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(strings.Join(parts, "")), 0o666))
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestOrderOfInputsDoesNotMatter(t *testing.T) {
	parent, total := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		result := func(p project, paths []string) (lines []string) {
			inventory, err := sources.Load(t.Context(), sources.Options{Dir: p.write(t, parent), Root: ".", Paths: paths})
			if err != nil {
				t.Fatal(err)
			}
			for _, f := range rules.Check(inventory, rules.Options{}) {
				lines = append(lines, fmt.Sprint(f.Severity, f.Rule, f.Subject, f.Count, f.Fingerprint))
			}
			for _, cluster := range inventory.Clusters {
				for _, w := range cluster.Workloads {
					name, _ := cluster.Place(w).ProfileName()
					lines = append(lines, fmt.Sprint(cluster.ID, w.Subject(), cluster.Place(w).Class, name))
				}
			}
			slices.Sort(lines)
			return lines
		}
		p, shuffled := drawProject(t), project{}
		paths := slices.Sorted(maps.Keys(p))
		for _, name := range paths {
			shuffled[name] = rapid.Permutation(p[name]).Draw(t, "order")
		}
		want := result(p, paths)
		total += len(want)
		if diff := cmp.Diff(want, result(shuffled, rapid.Permutation(paths).Draw(t, "paths"))); diff != "" {
			t.Fatalf("-in order +shuffled:\n%s", diff)
		}
	})
	if total == 0 {
		t.Error("nothing was compared")
	}
}

func TestATreeComparedWithItselfHasNothingNew(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	parent, existing := t.TempDir(), 0
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	rapid.Check(t, func(t *rapid.T) {
		dir := drawProject(t).write(t, parent)
		for _, args := range []string{"init -q", "add -A", "-c maintenance.auto=false -c user.name=test -c user.email=test@example.com commit -q -m base"} {
			if output, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
		}
		inputs, err := sources.Read(t.Context(), sources.Options{Dir: dir}, &sources.Base{Ref: "HEAD"})
		if err != nil {
			t.Fatal(err)
		}
		compared := rules.CheckChange(rules.Base{Inventory: inputs.Before}, inputs.After, rules.Options{})
		findings, changes := compared.Findings, compared.Changes
		for _, f := range findings {
			if existing++; !f.Existing {
				t.Fatalf("new: %s", f.Message)
			}
		}
		for _, change := range changes {
			if len(change.Moves)+len(change.Replacements) > 0 {
				t.Fatalf("%d moves and %d replacements", len(change.Moves), len(change.Replacements))
			}
		}
	})
	if existing == 0 {
		t.Error("no tree had a finding")
	}
}
