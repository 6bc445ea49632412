// Package assign is the stage that works out which clusters each part of the inputs is deployed to. It changes nothing.
package assign

import (
	"path"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/environment"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// A Deployment is a part of a unit, with the clusters that it goes to.
type Deployment struct {
	*read.Part
	Unit  *read.Unit
	Scope *group.Scope
	// Clusters is empty for what belongs to another cloud, or to an environment that has no cluster here.
	Clusters []*group.Cluster
	policy.Deployment
}

// An Assigner knows the clusters by all the ways in which an input can point at one.
type Assigner struct {
	grouping *group.Grouping
	// all leaves out the clusters that are no more than a hint.
	all []*group.Cluster
	// below holds, for each directory, the clusters that are declared in or under it.
	below  map[string][]*group.Cluster
	ofUnit map[*read.Unit][]*group.Cluster
	mapped map[*group.Scope][]*group.Cluster
	named  environment.Index[*group.Cluster]
	// withValues holds, for each chart, the clusters that get it with a values file of their own.
	withValues map[string][]*group.Cluster
}

// New indexes the clusters of a grouping.
func New(g *group.Grouping) *Assigner {
	all := group.Definite(g.Clusters)
	a := &Assigner{
		grouping: g, all: all, named: environment.NewIndex(all), withValues: map[string][]*group.Cluster{},
		below: map[string][]*group.Cluster{}, ofUnit: map[*read.Unit][]*group.Cluster{}, mapped: map[*group.Scope][]*group.Cluster{},
	}
	for _, c := range slices.Concat(g.Clusters, g.Foreign) {
		a.mapped[c.Mapped] = []*group.Cluster{c}
		for _, u := range c.Units {
			a.ofUnit[u] = append(a.ofUnit[u], c)
			for dir := u.Dir(); dir != path.Dir(dir) && a.reaches(c, u, dir); dir = path.Dir(dir) {
				if n := len(a.below[dir]); n == 0 || a.below[dir][n-1] != c {
					a.below[dir] = append(a.below[dir], c)
				}
			}
		}
	}
	return a
}

// reaches reports whether the workloads under a directory may be for the cluster of a unit below it. A cluster
// of another cloud reaches only its own directory, and those above it that name its cloud, as infra/gke does.
// With -p or --eks-cluster it reaches none, since those profiles are meant for every workload.
func (a *Assigner) reaches(c *group.Cluster, u *read.Unit, dir string) bool {
	if !c.IsForeign {
		return true
	}
	return !a.grouping.Options.GivesProfiles() && (dir == u.Dir() || otherCloudPath().MatchString(dir))
}

// Deployments returns one for each part of each unit that holds anything.
func (a *Assigner) Deployments() (all []Deployment) {
	projects := findProjects(a.grouping)
	for _, scope := range a.grouping.Scopes {
		for _, u := range scope.Units {
			if u.IsUnrelated() {
				continue
			}
			for _, p := range u.Parts {
				chosen := a.choose(scope, u, p)
				d := Deployment{Part: p, Unit: u, Scope: scope, Clusters: a.ReferredTo(u, p.In, chosen.clusters)}
				d.By = chosen.by
				d.Doubts = d.Doubts.With(a.otherDestination(scope, p.Target), missingEnvironment(&d))
				d.Clusters = a.askedAbout(p, d.Clusters)
				if !d.IsNamed() {
					d.Doubts = d.Doubts.With(projects.setAside(u.Dir(), chosen.shared, d.Clusters))
				}
				all = append(all, d)
			}
		}
	}
	return withTies(all)
}

// IsNamed reports whether the user named the unit, or it is a dump or a source of profiles. A fault in it then always counts.
func (d *Deployment) IsNamed() bool { return d.Unit.BearsOnFargate || d.Scope.Named[d.Unit.Name] }

// missingEnvironment doubts the manifests of k8s/qa, if the root beside them has no qa.tfvars.
func missingEnvironment(d *Deployment) *policy.Doubt {
	if d.By != policy.ByDirectory || len(d.Workloads) == 0 {
		return nil
	}
	name := environment.Missing(d.Unit.Dir(), d.Clusters)
	if name == "" {
		return nil
	}
	return &policy.Doubt{
		Kind: policy.MayNotExist, Ref: name,
		Cause: "its path names the environment " + name + ", which has no var file", Remedy: "name its cluster in .fargatelint.yaml",
	}
}

// askedAbout gives the pods of a dump to the cluster of --eks-cluster, if they may be its.
func (a *Assigner) askedAbout(p *read.Part, clusters []*group.Cluster) []*group.Cluster {
	name := a.grouping.Options.EKSCluster
	if name == "" || !slices.ContainsFunc(p.Workloads, (*policy.Workload).Observed) {
		return clusters
	}
	if asked := group.Named(clusters, name); asked != nil {
		return asked
	}
	return clusters
}

// ReferredTo returns the clusters that a unit means by a reference, such as the cluster_name of an add-on.
// If none is certain to be meant, it returns those of the unit's own that may be.
func (a *Assigner) ReferredTo(u *read.Unit, ref input.ClusterRef, own []*group.Cluster) []*group.Cluster {
	if ref.Name.Is("") && ref.Ref == "" {
		return own
	}
	for _, among := range [][]*group.Cluster{own, a.all} {
		if found := group.Filter(among, func(c *group.Cluster) bool { return c.IsMeant(u, ref) }); len(found) > 0 {
			return found
		}
	}
	return group.Filter(own, func(c *group.Cluster) bool { return c.MayBeMeant(ref) })
}
