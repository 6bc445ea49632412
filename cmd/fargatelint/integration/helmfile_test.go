//go:build integration

package integration

import (
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestCensusEqualsHelmfileTemplate(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/helmfile.txtar")
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := txtar.Write(archive, dir); err != nil {
		t.Fatal(err)
	}
	var want []string
	for _, environment := range []string{"default", "prod"} {
		manifests := mustRun(t, isolated(t, dir, "helmfile", "--environment", environment, "template", "--skip-deps"))
		want = append(want, renderedCensus(t, dir, manifests, "-")...)
	}
	slices.Sort(want)
	requireSameCensus(t, want, renderedCensus(t, dir, "", "."), 9)
}
