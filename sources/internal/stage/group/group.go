// Package group is the stage that works out which clusters there are, and the profiles of each.
package group

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// Options are the user's choices among clusters.
type Options struct {
	// Profiles join every cluster, or form one.
	Profiles []*policy.Profile
	// Cluster keeps only the one with this name or ID.
	Cluster string
	// FargateOnly is nil unless a flag gives it, and Statements are those of other repositories.
	FargateOnly *bool
	Statements  []Statement
	// EKSCluster is the name for which LiveProfiles came from the EKS API.
	EKSCluster   string
	LiveProfiles []*policy.Profile
	// Paths are those that the user named.
	Paths map[string]bool
	// Title returns the name that a unit has in the working tree, so that a rename changes no cluster's ID.
	Title func(name string) string
}

// GivesProfiles reports whether there are profiles that lie in no directory, and so are meant for every workload.
func (o *Options) GivesProfiles() bool { return len(o.Profiles) > 0 || o.EKSCluster != "" }

// isOutOfSight reports whether the run has nothing of a configured cluster but its entry, as when Atlantis runs in another cluster's directory.
func (o *Options) isOutOfSight(c *Cluster) bool {
	isOnlyAnEntry := c.Mapped != nil && c.Mapped.Configured.IsElsewhere && len(c.Units)+len(c.Profiles) == 0
	return isOnlyAnEntry && len(o.Profiles) == 0 && !c.Name.Is(o.EKSCluster) && !c.Name.Is(o.Cluster)
}

// A Scope is the units of one configured cluster, or all the rest.
type Scope struct {
	// Configured is nil for the rest.
	Configured *Configured
	// Namespace is assumed for what has none.
	Namespace string
	Units     []*read.Unit
	// Named holds the modules, charts and overlays that the user named by one of their files.
	Named map[string]bool
}

// Configured is a cluster of the configuration file.
type Configured struct {
	Name            string
	HasProfilePaths bool
	FargateOnly     *bool
	// IsElsewhere is set if the run is over a part of the repository, and none of the entry's paths lies there.
	IsElsewhere bool
}

// A Grouping is the clusters of one side, before they get their workloads.
type Grouping struct {
	Options  Options
	Scopes   []*Scope
	Clusters []*Cluster
	// Foreign are the clusters of other clouds.
	Foreign []*Cluster
	// Problems are those of no one input.
	Problems []policy.Problem
	// Unchecked are the commands that make profiles for none of the clusters.
	Unchecked []*policy.Doubt
}

// New finds the clusters. base is the side before the change, or nil.
func New(scopes []*Scope, opts Options, base *Grouping) *Grouping {
	g := &Grouping{Options: opts, Scopes: scopes}
	var clusters []*Cluster
	for _, sc := range scopes {
		clusters = append(clusters, sc.clusters()...)
		for _, u := range sc.Units {
			if u.Parts[0].OtherCloud {
				g.Foreign = append(g.Foreign, &Cluster{Cluster: &policy.Cluster{}, Units: []*read.Unit{u}, IsForeign: true})
			}
		}
	}
	clusters = joinByName(clusters)
	shareDoubts(clusters)
	clusters = g.withScripted(clusters)
	if g.Options.EKSCluster != "" {
		identify(clusters, opts.Title)
		clusters = addLiveProfiles(clusters, opts.EKSCluster, opts.LiveProfiles, cmp.Or(base, &Grouping{}).Clusters)
	}
	clusters = slices.DeleteFunc(clusters, opts.isOutOfSight)
	if len(clusters) == 0 {
		clusters = []*Cluster{{Cluster: &policy.Cluster{}}} // the workloads need a place even with no profile
	}
	for _, c := range clusters {
		c.Profiles = slices.DeleteFunc(c.Profiles, func(p *policy.Profile) bool {
			return slices.ContainsFunc(g.Options.Profiles, func(given *policy.Profile) bool { return policy.Equal(given.Name, p.Name) == policy.Yes })
		})
		c.Profiles = append(c.Profiles, g.Options.Profiles...)
		policy.SortProfiles(c.Profiles)
		if hasOnlyFargate := g.stated(c, clusters); hasOnlyFargate != nil {
			c.Nodes = statedNodes(*hasOnlyFargate)
		}
		g.limitSelectors(c)
	}
	identify(clusters, opts.Title)
	g.Clusters = clusters
	if base != nil {
		g.applyLifecycles(base)
	}
	return g
}

// Every selector is held against every other, and against every workload.
var selectorsOfACluster = limits.Limit{Name: "cluster size", Max: 2000, Unit: "selectors and labels"}

func (g *Grouping) limitSelectors(c *Cluster) {
	size := 0
	for _, profile := range c.Profiles {
		size += max(len(profile.Selectors), 1)
		for i := range profile.Selectors {
			size += len(profile.Selectors[i].Labels.Items)
		}
		if size > selectorsOfACluster.Max {
			g.Problems = append(g.Problems, selectorsOfACluster.Problem(profile.Origin))
			c.Profiles, c.MoreProfiles = nil, append(c.MoreProfiles, policy.Malformed)
			return
		}
	}
}

// Validate refuses a cluster name that would leave workloads unchecked in silence.
func (g *Grouping) Validate() error {
	clusters := g.Clusters
	var ids []string
	for _, c := range clusters {
		ids = append(ids, c.ID)
	}
	for _, c := range clusters {
		if c.Mapped != nil && !c.Mapped.Configured.HasProfilePaths && len(c.Units)+len(c.Profiles) == 0 && c.ID != g.Options.EKSCluster {
			return failure.Failf(failure.ErrUsage, "cluster %q of the configuration has no profiles paths, and no input names it", c.ID)
		}
	}
	switch found := Named(clusters, g.Options.Cluster); {
	case g.Options.Cluster == "" || len(found) == 1:
		return nil
	case len(found) == 0:
		return failure.Failf(failure.ErrUsage, "--cluster %s: there is no such cluster; choose one of: %s", g.Options.Cluster, strings.Join(ids, ", "))
	}
	return failure.Failf(failure.ErrUsage, "--cluster %s: several clusters have that name; choose one of: %s", g.Options.Cluster, strings.Join(ids, ", "))
}

// Chosen returns the clusters that the user asks about.
func (g *Grouping) Chosen() []*Cluster {
	if g.Options.Cluster == "" {
		return g.Clusters
	}
	return Named(g.Clusters, g.Options.Cluster)
}

// LiveCandidates returns the clusters to which live pods may belong.
func (g *Grouping) LiveCandidates() []*Cluster {
	for _, name := range []string{g.Options.Cluster, g.Options.EKSCluster} {
		if found := Named(g.Clusters, name); name != "" && found != nil {
			return found
		}
	}
	return Definite(g.Clusters)
}

// HasProfile reports whether any cluster has one.
func (g *Grouping) HasProfile() bool {
	return slices.ContainsFunc(g.Clusters, func(c *Cluster) bool { return len(c.Profiles) > 0 })
}
