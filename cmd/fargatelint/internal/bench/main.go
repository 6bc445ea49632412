//go:build linux

// Bench generates large inputs, and measures the binary at $FARGATELINT on them:
// against actionlint, conftest, Helm and Kustomize, and against itself with a base and at ten times the size.
// It runs from the root of the repository, and prints Markdown. Arguments choose among its parts.
package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
)

const (
	passes   = 0
	findings = 3
)

var fargatelint = os.Getenv("FARGATELINT")

func main() {
	work, err := os.MkdirTemp("", "fargatelint-bench")
	must(err)
	defer func() { must(os.RemoveAll(work)) }()
	for _, part := range []struct {
		name    string
		measure func(work string)
	}{{"start", againstActionlint}, {"conftest", againstConftest}, {"estates", onEstates}, {"growth", atTenTimes}} {
		if len(os.Args) == 1 || slices.Contains(os.Args[1:], part.name) {
			part.measure(work)
		}
	}
}

// againstActionlint measures starting up. The linters that actionlint would run for a workflow's scripts are off.
func againstActionlint(string) {
	ours, theirs := alternate(51, 1,
		job{".", passes, []string{fargatelint, "check", "examples/passing"}},
		job{".", passes, []string{"actionlint", "-shellcheck=", "-pyflakes=", ".github/workflows/ci.yml"}})
	fmt.Println("| Work | actionlint | fargatelint | Slower |\n|---|---|---|---|")
	fmt.Printf("| One workflow, and `examples/passing` | %s | %s | %.1f times |\n\n", theirs, ours, ours.took.Seconds()/theirs.took.Seconds())
}

func againstConftest(work string) {
	policy, err := filepath.Abs("testdata/bench/baseline.rego")
	must(err)
	// Each has a repository of its own, since the edits in a JSON report are judged by all that one holds.
	dirs := map[string]string{"pods.json": filepath.Join(work, "dump"), "k8s": filepath.Join(work, "manifests")}
	for _, dir := range dirs {
		writeProfiles(dir, "team-0-*")
	}
	writeJSONDump(filepath.Join(dirs["pods.json"], "pods.json"), 10_000)
	writeManifests(dirs["k8s"], 5_000)

	fmt.Println("| Work | conftest | fargatelint | Faster | Less memory | Both find |\n|---|---|---|---|---|---|")
	compare := func(work, path, format string, check func(theirs []byte) string) {
		theirs, ours := alternate(3, 5,
			job{dirs[path], 1, []string{"conftest", "test", "--combine", "--output", "json", "--policy", policy, "infra/main.tf", path}},
			job{dirs[path], findings, []string{fargatelint, "check", "--format", format, "infra", path}})
		fmt.Printf("| %s | %s | %s | %.0f times | %.0f times | %s |\n", work, theirs, ours,
			theirs.took.Seconds()/ours.took.Seconds(), theirs.megabytes/ours.megabytes, check(theirs.output))
	}
	asJSON := func(command, path string) []byte {
		return job{dirs[path], findings, []string{fargatelint, command, "--format", "json", "infra", path}}.run().output
	}
	sameGaps := func(theirs []byte) string {
		return agree("gap pods", gapPods(asJSON("census", "pods.json")), conftestSubjects(theirs, "missing-profile-label"))
	}
	sameConflicts := func(theirs []byte) string {
		return agree("conflicts", conflicts(asJSON("check", "k8s")), conftestSubjects(theirs, "multi-profile"))
	}
	compare("A dump of 10,000 pods"+sizeOf(dirs["pods.json"], "pods.json"), "pods.json", "json", sameGaps)
	compare("5,000 manifest files", "k8s", "json", sameConflicts)
	// JSON holds the edits of "fix", which cost a second check of the edited input.
	compare("The same, with a text report", "k8s", "text", sameConflicts)
}

func sizeOf(dir, name string) string {
	info, err := os.Stat(filepath.Join(dir, name))
	must(err)
	return fmt.Sprintf(" (%.0f MB)", float64(info.Size())/1e6)
}
