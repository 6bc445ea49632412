package sources_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fargatelint/fargatelint/policy/rules"
	"github.com/fargatelint/fargatelint/sources"
)

// drawRoot returns a root whose profiles may use var.team, which has no default.
func drawRoot(t *rapid.T) []string {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	blocks := []string{"variable \"team\" {}\n", pick("", "resource \"aws_eks_cluster\" \"c\" {\n  name = \"prod\"\n}\n")}
	for i := range rapid.IntRange(1, 3).Draw(t, "profiles") {
		blocks = append(blocks, fmt.Sprintf(`resource "aws_eks_fargate_profile" "p%d" {
  cluster_name         = "prod"
  fargate_profile_name = "%s"
  selector {
    namespace = %q
    labels    = {%s}
  }
}
`, i, fmt.Sprintf(pick("p%d", "p%d-${var.team}", "p${var.team}-%d", "p${var.team}-new%d"), i),
			pick("shop", "kube-system", "*", "${var.team}", "${var.team}-jobs", "shop-${var.team}"), pick("", "", `tier = "web"`, "tier = var.team")))
	}
	return blocks
}

func drawPods(t *rapid.T) (documents []string) {
	pick := func(choices ...string) string { return rapid.SampledFrom(choices).Draw(t, "choice") }
	for i := range rapid.IntRange(1, 4).Draw(t, "workloads") {
		documents = append(documents, fmt.Sprintf(
			"---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: w%d, namespace: %s}, spec: {template: {metadata: {labels: {%s}}, spec: {%scontainers: [{name: c}]}}}}\n",
			i, pick("shop", "web", "shop-jobs", "shop-web"), pick("", "tier: web", "tier: shop"), pick("", "hostPID: true, ")))
	}
	return documents
}

var teams = []string{"shop", "web", "other"}

// withTeam returns the options that set var.team, or that leave it unset if team is empty.
func withTeam(dir, team string) sources.Options {
	opts := sources.Options{Dir: dir, Root: "."}
	if team != "" {
		opts.Terraform.Variables = []sources.Variable{{Assignment: "team=" + team}}
	}
	return opts
}

func TestAnErrorHoldsForEveryValueOfAnUnknown(t *testing.T) {
	parent, errors := t.TempDir(), 0
	rapid.Check(t, func(t *rapid.T) {
		dir := project{"main.tf": drawRoot(t), "app.yaml": drawPods(t)}.write(t, parent)
		errorsWith := func(team string) (found []string) {
			inventory, err := sources.Load(t.Context(), withTeam(dir, team))
			if err != nil {
				t.Fatal(err)
			}
			for _, f := range rules.Check(inventory, rules.Options{}) {
				if f.Severity == rules.Error && f.Workload != nil {
					found = append(found, f.Rule+" "+f.Subject)
				}
			}
			return found
		}
		certain := errorsWith("")
		errors += len(certain)
		for _, team := range teams {
			got := errorsWith(team)
			for _, want := range certain {
				if !slices.Contains(got, want) {
					t.Fatalf("%s is an error with var.team unset, but not with %q", want, team)
				}
			}
		}
	})
	if errors == 0 {
		t.Error("no project had an error")
	}
}

func TestAChangeIsNotSilentForAnUnknown(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("needs git")
	}
	parent, found := t.TempDir(), 0
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	rapid.Check(t, func(t *rapid.T) {
		before, pods := drawRoot(t), drawPods(t)
		dir := project{"main.tf": before, "app.yaml": pods}.write(t, parent)
		for _, args := range []string{"init -q", "add -A", "-c maintenance.auto=false -c user.name=test -c user.email=test@example.com commit -q -m base"} {
			if output, err := exec.Command("git", append([]string{"-C", dir}, strings.Fields(args)...)...).CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
		}
		name, edited := "app.yaml", drawPods(t)
		if rapid.Bool().Draw(t, "edits the root") {
			name, edited = "main.tf", slices.Concat(before[:2], drawRoot(t)[2:])
		}
		if err := os.WriteFile(filepath.Join(dir, name), []byte(strings.Join(edited, "")), 0o666); err != nil {
			t.Fatal(err)
		}
		worstWith := func(team string) (worst rules.Finding) {
			inputs, err := sources.Read(t.Context(), withTeam(dir, team), &sources.Base{Ref: "HEAD"})
			if err != nil {
				t.Fatal(err)
			}
			findings := rules.CheckChange(rules.Base{Inventory: inputs.Before}, inputs.After, rules.Options{}).Findings
			for _, f := range findings {
				if !f.Existing && f.Severity > worst.Severity {
					worst = f
				}
			}
			return worst
		}
		team := rapid.SampledFrom(teams).Draw(t, "team")
		if set := worstWith(team); set.Severity == rules.Error {
			found++
			if worstWith("").Severity < rules.Warning {
				t.Fatalf("with var.team unset nothing is said, but with %q: %s", team, set.Message)
			}
		}
	})
	if found == 0 {
		t.Error("no change had an error")
	}
}
