package group

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// withScripted adds what commands say of clusters. A command may never be run, so it gives way to all that is
// declared: it adds a cluster only if no other has profiles, since a second one would make each workload's a guess.
func (g *Grouping) withScripted(declared []*Cluster) []*Cluster {
	if g.Options.EKSCluster != "" {
		return declared // AWS says what the commands have made
	}
	hasOne := func(c *Cluster) bool { return len(c.Profiles) > 0 }
	hasProfiles := len(g.Options.Profiles) > 0 || slices.ContainsFunc(declared, hasOne)
	scripted := g.scripted()
	if !hasProfiles && !slices.ContainsFunc(scripted, hasOne) {
		return declared // the run fails, and names the script
	}
	clusters := slices.Clone(declared)
	for _, c := range scripted {
		home := homeOf(c, clusters)
		isDeclared := slices.Contains(declared, home)
		switch {
		case home == nil && !hasProfiles:
			clusters = append(clusters, c)
		case home == nil, isDeclared && hasProfiles && c.Created && (home.Created || !c.IsNamed()):
			g.leaveOut(c)
		default:
			g.join(home, c, isDeclared && hasProfiles)
		}
	}
	isEmpty := func(c *Cluster) bool { return !slices.Contains(declared, c) && !hasOne(c) }
	for _, c := range Filter(clusters, isEmpty) {
		g.leaveOut(c)
	}
	return slices.DeleteFunc(clusters, isEmpty)
}

// scripted returns a cluster for each command. Those that create one come first, and those that do not name it last.
func (g *Grouping) scripted() (clusters []*Cluster) {
	for _, scope := range g.Scopes {
		for _, u := range scope.Units {
			for _, said := range u.Parts[0].Clusters {
				if said.IsScripted {
					clusters = append(clusters, newCluster(said, u))
				}
			}
		}
	}
	isFirst := func(c *Cluster) bool { return c.Created }
	isLast := func(c *Cluster) bool { return !c.Created && !c.IsNamed() }
	isBetween := func(c *Cluster) bool { return !isFirst(c) && !isLast(c) }
	return slices.Concat(Filter(clusters, isFirst), Filter(clusters, isBetween), Filter(clusters, isLast))
}

// homeOf returns the one cluster that a command is about, or nil.
func homeOf(c *Cluster, clusters []*Cluster) *Cluster {
	possible := Filter(clusters, func(other *Cluster) bool { return !differ(c.Name, other.Name) && other.MayBeIn(c.region) })
	for _, isIt := range []func(*Cluster) bool{
		func(other *Cluster) bool { return c.IsNamed() && other.IsNamed() },
		func(other *Cluster) bool { return c.ref == other.ref && slices.Contains(other.Units, c.Units[0]) },
		func(other *Cluster) bool { return (!c.Created || !other.Created) && !other.IsVague() },
	} {
		if found := Filter(possible, isIt); len(found) == 1 {
			return found[0]
		}
	}
	return nil
}

// join adds the profiles of a command to a cluster, but for those that it has. isDeclared keeps the rest of the cluster as it is.
func (g *Grouping) join(home, c *Cluster, isDeclared bool) {
	c.Profiles = slices.DeleteFunc(c.Profiles, func(scripted *policy.Profile) bool {
		return slices.ContainsFunc(home.Profiles, func(own *policy.Profile) bool {
			lacksName := !own.Name.IsKnown() || !scripted.Name.IsKnown()
			return policy.Equal(own.Name, scripted.Name) == policy.Yes || lacksName && policy.SameSelectors(own, scripted)
		})
	})
	switch {
	case !isDeclared:
		home.absorb(c)
	case len(c.MoreProfiles) > 0 && (!c.IsNamed() || !home.IsNamed()):
		g.leaveOut(c) // a script for any cluster and any namespace would leave every placement open
	default:
		home.Profiles, home.MoreProfiles = append(home.Profiles, c.Profiles...), append(home.MoreProfiles, c.MoreProfiles...)
	}
}

// leaveOut lists the profiles of a command that are not checked.
func (g *Grouping) leaveOut(c *Cluster) {
	g.Unchecked = append(g.Unchecked, c.MoreProfiles...)
	for _, profile := range c.Profiles {
		file := c.Units[0].Name
		g.Unchecked = append(g.Unchecked, &policy.Doubt{
			Kind: policy.GuessedCluster, Ref: profile.Subject() + " in " + file,
			Cause:  "a command in " + file + " makes the profile " + profile.Name.String() + ", but not for a cluster that is declared here",
			Remedy: "check the script without the files that declare profiles, or use --eks-cluster", Origin: profile.Origin,
		})
	}
}
