//go:build linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
)

// A growth is some work that is measured at one size, and at ten times that.
type growth struct {
	work         string
	size, status int
	write        func(dir string, size int)
	args         []string
}

var checkArgs = []string{"check", "--format", "text"}

var growths = []growth{
	{"A JSON dump of 15,000 pods", 15_000, findings, func(dir string, pods int) {
		writeProfiles(dir, "team-0-*")
		writeJSONDump(filepath.Join(dir, "pods.json"), pods)
	}, checkArgs},
	{"A YAML dump of 2,000 pods", 2_000, findings, func(dir string, pods int) {
		writeProfiles(dir, "team-0-*")
		writeYAMLDump(filepath.Join(dir, "pods.yaml"), pods)
	}, checkArgs},
	{"200 Terraform roots that share a module", 200, passes, writeRoots, checkArgs},
	{"30 roots, each with three environments", 30, findings, writeEnvironments, checkArgs},
	{"500 apps, each with a Service and an Ingress", 500, findings, writeApps, checkArgs},
	{"500 apps, each with an ignore entry", 500, passes, func(dir string, apps int) {
		writeApps(dir, apps)
		writeIgnores(dir, apps)
	}, checkArgs},
	{"500 apps, each with an autoscaler, a volume and a NetworkPolicy", 500, passes, writeAppsWithObjects, checkArgs},
	{"A Kustomize overlay of 40 resources", 40, findings, writeOverlay, checkArgs},
	{"`fix --dry-run` on 500 apps", 500, findings, writeApps, []string{"fix", "--dry-run"}},
	{"`--try` on 500 apps", 500, findings, writeAppsWithObjects, append(checkArgs, "--try", "apps:")},
	{"`--base` on 1,000 manifest files", 1_000, findings, func(dir string, files int) {
		writeProfiles(dir, "team-0-dev")
		writeManifests(dir, files)
		commit(dir)
		writeProfiles(dir, "team-0-*")
	}, append(checkArgs, "--base", "HEAD")},
}

func atTenTimes(work string) {
	fmt.Println("\n| Work | At one time | At ten times | Time grows | Memory grows |\n|---|---|---|---|---|")
	for _, g := range growths {
		sized := func(size int) job {
			dir, err := os.MkdirTemp(work, "")
			must(err)
			g.write(dir, size)
			return job{dir, g.status, append([]string{fargatelint}, g.args...)}
		}
		large, small := alternate(5, 5, sized(10*g.size), sized(g.size))
		fmt.Printf("| %s | %s | %s | %.1f times | %.1f times |\n", g.work, small, large, large.took.Seconds()/small.took.Seconds(), large.megabytes/small.megabytes)
	}
}
