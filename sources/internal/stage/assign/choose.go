package assign

import (
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/environment"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// A choice is the clusters of a part, and what chose them.
type choice struct {
	clusters []*group.Cluster
	by       policy.Evidence
	// shared is the deepest directory that the part shares with them, if that is what chose.
	shared string
}

// choose goes by the first of these that settles it: the configuration, the tool that deploys the
// part, the clusters that its own unit declares, the environment in its path, and its directory.
func (a *Assigner) choose(scope *group.Scope, u *read.Unit, p *read.Part) choice {
	chosen := choice{clusters: a.mapped[scope], by: policy.ByConfiguration}
	if scope.Configured == nil {
		chosen = a.byPlace(u, p)
		if targets, isSettled := a.targeted(u, p.Target, chosen.clusters); isSettled {
			if u.Kind == input.ChartUnit && u.Environment != nil {
				a.withValues[u.Name] = append(a.withValues[u.Name], targets...)
			}
			return choice{clusters: targets, by: p.Target.By}
		}
		chosen = a.byPath(u, p, chosen)
	}
	if u.Kind != input.ChartUnit {
		return chosen
	}
	chosen.clusters = a.ofChart(u, chosen.clusters)
	isByValuesFile := u.Environment != nil && chosen.by == policy.ByDirectory && len(chosen.clusters) == 1 && len(a.all) > 1
	if isByValuesFile {
		chosen.by = policy.ByPath
	}
	return chosen
}

// byPlace returns the clusters that a unit declares itself, or else those with which it shares the deepest directory.
func (a *Assigner) byPlace(u *read.Unit, p *read.Part) choice {
	if own := a.ofUnit[u]; len(own) > 0 {
		return choice{clusters: onEKS(own), by: policy.ByRoot}
	}
	shared := ""
	for _, dir := range p.Dirs {
		for dir != path.Dir(dir) && a.below[dir] == nil {
			dir = path.Dir(dir)
		}
		isDeeper := shared == "" || strings.Count(dir, "/") > strings.Count(shared, "/")
		if a.below[dir] != nil && isDeeper {
			shared = dir
		}
	}
	switch {
	case shared != "":
		return choice{onEKS(a.below[shared]), policy.ByDirectory, shared}
	case slices.ContainsFunc(a.all, func(c *group.Cluster) bool { return len(c.Units) > 0 }):
		return choice{a.all, policy.ByDirectory, "."}
	}
	return choice{clusters: a.all, by: policy.ByDirectory}
}

func onEKS(clusters []*group.Cluster) []*group.Cluster {
	return group.Definite(group.Filter(clusters, func(c *group.Cluster) bool { return !c.IsForeign }))
}

// byPath improves on a choice by directory, if Flux's clusters/NAME or an environment in the part's path names clusters.
func (a *Assigner) byPath(u *read.Unit, p *read.Part, chosen choice) choice {
	if len(a.all) < 2 || chosen.by != policy.ByDirectory {
		return chosen
	}
	// A project that has no environments keeps its workloads, whatever another project calls its own.
	near := environment.Near[*group.Cluster]{Clusters: chosen.clusters, Only: chosen.shared != "." && !environment.AnyHasOne(chosen.clusters)}
	steps := strings.Split(u.Dir(), "/")
	if i := slices.Index(steps, "clusters"); i >= 0 && i+1 < len(steps) {
		if found := a.named.Named(steps[i+1], near); len(found) > 0 {
			return choice{found, policy.ByFlux, chosen.shared}
		}
	}
	steps = strings.Split(strings.Join(slices.Concat(p.Dirs, p.ValueFiles, []string{u.Name}), "/"), "/")
	if found := a.named.InPath(steps, near); len(found) > 0 {
		return choice{found, policy.ByPath, chosen.shared}
	}
	return chosen
}

// ofChart narrows the clusters of a chart that nothing else deploys. With values-prod.yaml it goes to prod.
// With its defaults it goes to the clusters that have no such file; that release is always the chart's last.
func (a *Assigner) ofChart(u *read.Unit, clusters []*group.Cluster) []*group.Cluster {
	if u.Environment == nil && u.Command != nil {
		return clusters
	}
	if u.Environment == nil {
		return group.Filter(clusters, func(c *group.Cluster) bool { return !slices.Contains(a.withValues[u.Name], c) })
	}
	found := environment.NewIndex(clusters).Find(u.Environment.Name)
	if len(found) == 0 && !environment.AnyHasOne(clusters) {
		found = clusters
	}
	a.withValues[u.Name] = append(a.withValues[u.Name], found...)
	return found
}

// HasOwnValues reports whether a chart went to some cluster with a values file for that cluster.
func (a *Assigner) HasOwnValues(chart *read.Unit) bool { return len(a.withValues[chart.Name]) > 0 }
