//go:build linux

package main

import (
	"fmt"
	"os"
	"runtime"
)

var estates = []struct {
	work  string
	size  int
	write func(dir string, size int)
	// each lists the inputs of the estate, and render is what the real tool does for one of them. They may be empty.
	each, render string
}{
	{"500 Argo CD applications of one chart", 500, writeArgoApplications, "ls values", "helm template app chart -f values/{}"},
	{"250 overlays of one base", 250, writeTenants, "ls tenants", "kustomize build tenants/{}"},
	{"100 Flux releases", 100, writeFluxReleases, "", ""},
	{"200 Terraform roots and 200 services", 200, writeRootsAndServices, "", ""},
	{"50,000 unrelated files", 50_000, writeUnrelated, "", ""},
}

func commit(dir string) {
	job{dir, 0, []string{"sh", "-c", "git init -q && git add -A && git -c gc.auto=0 -c user.name=bench -c user.email=bench@example.com commit -q -m base"}}.run()
}

// onEstates measures a change of one line against a plain run, and a plain run against Helm or Kustomize on every core.
func onEstates(work string) {
	fmt.Println("\n| Work | A plain run | With `--base` | Slower | Helm or Kustomize | Faster than that |\n|---|---|---|---|---|---|")
	for _, e := range estates {
		dir, err := os.MkdirTemp(work, "")
		must(err)
		e.write(dir, e.size)
		writeService(dir, "changed", "team-1-prod", 1)
		commit(dir)
		writeService(dir, "changed", "team-1-prod", 2)

		plain := job{dir, passes, []string{fargatelint, "check", "--format", "text"}}
		change, whole := alternate(5, 1, job{dir, passes, []string{fargatelint, "check", "--format", "text", "--base", "HEAD"}}, plain)
		fmt.Printf("| %s | %s | %s | %.2f times |", e.work, whole, change, change.took.Seconds()/whole.took.Seconds())
		if e.render == "" {
			fmt.Println(" | |")
			continue
		}
		script := fmt.Sprintf("%s | xargs -P %d -I {} %s", e.each, runtime.NumCPU(), e.render)
		theirs, ours := alternate(1, 3, job{dir, 0, []string{"sh", "-c", script}}, plain)
		fmt.Printf(" %.3g s | %.1f times |\n", theirs.took.Seconds(), theirs.took.Seconds()/ours.took.Seconds())
	}
}
