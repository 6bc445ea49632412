package assign_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/assign"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// root returns a Terraform root that gives a cluster one profile. environment may be empty.
func root(dir, cluster, environment string) *read.Unit {
	found := input.Result{Clusters: []input.Cluster{{Name: policy.Known(cluster), Profiles: []*policy.Profile{{Name: policy.Known("apps")}}}}}
	u := &read.Unit{Name: dir, Kind: input.RootUnit, Parts: []*read.Part{{Result: found, Dirs: []string{dir}}}}
	if environment != "" {
		u.Environment = &policy.Environment{Name: environment}
	}
	return u
}

func manifest(file, workload string) *read.Unit {
	found := input.Result{Workloads: []*policy.Workload{{Kind: "Deployment", Name: policy.Known(workload), Pod: &policy.Pod{}}}}
	return &read.Unit{Name: file, Kind: input.FileUnit, Parts: []*read.Part{{Result: found, Dirs: []string{path.Dir(file)}}}}
}

func toArgoCD(u *read.Unit, destination string) *read.Unit {
	u.Parts[0].Target = input.Target{By: policy.ByArgoCD, Name: destination}
	return u
}

func TestDeployments(t *testing.T) {
	twoRoots := []*read.Unit{root("a/infra", "east", ""), root("b/infra", "west", "")}
	twoEnvironments := []*read.Unit{root("infra", "shop-dev", "dev"), root("infra", "shop-prod", "prod")}
	oneRoot := []*read.Unit{root("infra", "prod", "")}
	for name, c := range map[string]struct {
		roots, manifests []*read.Unit
		want             string // of the first manifest
	}{
		"the deepest shared directory":  {twoRoots, []*read.Unit{manifest("b/k8s/api.yaml", "api")}, "west by directory"},
		"a tie between roots":           {twoRoots, []*read.Unit{manifest("k8s/api.yaml", "api")}, "east,west by directory, guessed-cluster"},
		"the clusters folder of Flux":   {twoRoots, []*read.Unit{manifest("clusters/east/api.yaml", "api")}, "east by flux"},
		"a destination of Argo CD":      {twoRoots, []*read.Unit{toArgoCD(manifest("a/api.yaml", "api"), "west")}, "west by argocd"},
		"a destination that is unknown": {oneRoot, []*read.Unit{toArgoCD(manifest("k8s/api.yaml", "api"), "onprem")}, "prod by directory, may-not-exist"},
		"an environment in the path":    {twoEnvironments, []*read.Unit{manifest("k8s/production/api.yaml", "api")}, "shop-prod by path"},
		"what all environments share":   {twoEnvironments, []*read.Unit{manifest("k8s/api.yaml", "api")}, "shop-dev,shop-prod by directory"},
		"variants of one workload": {
			twoEnvironments, []*read.Unit{manifest("k8s/blue/api.yaml", "api"), manifest("k8s/green/api.yaml", "api")}, "shop-dev,shop-prod by directory, guessed-cluster",
		},
		"an example": {oneRoot, []*read.Unit{manifest("examples/api.yaml", "api")}, "prod by directory, set-aside"},
		"a service with the name of an example": {
			oneRoot, []*read.Unit{manifest("teams/archive/app.yaml", "archive"), manifest("teams/orders/app.yaml", "orders")}, "prod by directory",
		},
		"an archive beside services": {
			oneRoot, []*read.Unit{manifest("teams/archive/app.yaml", "billing"), manifest("teams/orders/app.yaml", "orders")}, "prod by directory, set-aside",
		},
	} {
		t.Run(name, func(t *testing.T) {
			scope := &group.Scope{Units: append(c.manifests, c.roots...)}
			opts := group.Options{Paths: map[string]bool{".": true}, Title: func(name string) string { return name }}
			d := assign.New(group.New([]*group.Scope{scope}, opts, nil)).Deployments()[0]
			var ids []string
			for _, cluster := range d.Clusters {
				ids = append(ids, cluster.ID)
			}
			got := fmt.Sprintf("%s by %s", strings.Join(ids, ","), d.By)
			for _, doubt := range d.Doubts {
				got += ", " + string(doubt.Kind)
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
			if w := c.manifests[0].Parts[0].Workloads[0]; w.By != "" || w.Doubts != nil {
				t.Error("the workload was written to")
			}
		})
	}
}
