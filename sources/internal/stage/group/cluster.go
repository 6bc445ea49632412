package group

import (
	"cmp"
	"maps"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/environment"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// A Cluster is a [policy.Cluster] that has no workloads yet, with where it came from.
type Cluster struct {
	*policy.Cluster
	// Units are those that declare it.
	Units []*read.Unit
	// Mapped is the scope that the configuration gives it, if any.
	Mapped *Scope
	// IsForeign is set for a cluster that is not EKS.
	IsForeign bool

	// These are as in [input.Cluster].
	ref, region string
	isApart     bool
	lifecycles  map[*policy.Profile]*input.Lifecycle
	// aliases are the names and references by which its sources know it.
	aliases []alias
}

// An alias is how one unit refers to a cluster.
type alias struct {
	unit *read.Unit
	input.ClusterRef
}

// Names returns what the cluster may be called.
func (c *Cluster) Names() environment.Names {
	names := environment.Names{Environment: c.Environment}
	if c.IsNamed() {
		names.Cluster = c.Name.Text
	}
	for _, u := range c.Units {
		names.Dirs = append(names.Dirs, u.Dir())
	}
	return names
}

// IsDeclared reports whether any input speaks of the cluster.
func (c *Cluster) IsDeclared() bool { return len(c.aliases) > 0 }

// IsMeant reports whether a unit is certain to mean this cluster by a reference.
func (c *Cluster) IsMeant(u *read.Unit, ref input.ClusterRef) bool {
	isAlias := func(known alias) bool {
		return policy.Equal(known.Name, ref.Name) == policy.Yes || known.unit == u && ref.Ref != "" && known.Ref == ref.Ref
	}
	return c.MayBeIn(ref.Region) && (policy.Equal(c.Name, ref.Name) == policy.Yes || slices.ContainsFunc(c.aliases, isAlias))
}

// MayBeMeant reports whether a reference is not known to be to another cluster.
func (c *Cluster) MayBeMeant(ref input.ClusterRef) bool {
	isOther := differ(c.Name, ref.Name)
	if c.Mapped != nil { // the configuration may call it by another name than its sources do
		isOther = slices.ContainsFunc(c.aliases, func(known alias) bool { return differ(known.Name, ref.Name) })
	}
	return c.MayBeIn(ref.Region) && !isOther
}

// isOnlyLookedUp reports whether its sources only refer to it, as a data source does.
func (c *Cluster) isOnlyLookedUp() bool {
	return !c.Created && len(c.Profiles)+len(c.MoreProfiles) == 0 && c.Mapped == nil && !c.isApart
}

// IsVague reports whether the cluster is no more than a hint that there may be one.
func (c *Cluster) IsVague() bool { return !c.IsNamed() && !c.Created && len(c.Profiles) == 0 }

// MayBeIn reports whether the cluster is not known to be in another region.
func (c *Cluster) MayBeIn(region string) bool {
	return region == "" || c.region == "" || region == c.region
}

func (c *Cluster) absorb(other *Cluster) {
	c.Created = c.Created || other.Created
	if c.Nodes.Kind == "" {
		c.Nodes = policy.Nodes{Kind: other.Nodes.Kind, IsStated: other.Nodes.IsStated, Declared: cmp.Or(c.Nodes.Declared, other.Nodes.Declared)}
	}
	c.Profiles = append(c.Profiles, other.Profiles...)
	c.MoreProfiles = append(c.MoreProfiles, other.MoreProfiles...)
	c.region, c.Environment = cmp.Or(c.region, other.region), environment.Join(c.Environment, other.Environment)
	maps.Copy(c.lifecycles, other.lifecycles)
	c.aliases = append(c.aliases, other.aliases...)
	c.Mapped, c.ref = cmp.Or(c.Mapped, other.Mapped), cmp.Or(c.ref, other.ref)
	for _, u := range other.Units {
		if !slices.Contains(c.Units, u) {
			c.Units = append(c.Units, u)
		}
	}
}

// differ reports whether two names are known to be those of different clusters. An empty name is none.
func differ(a, b policy.Value) bool { return !a.Is("") && !b.Is("") && policy.Equal(a, b) == policy.No }

// Filter returns the clusters that keep selects.
func Filter(clusters []*Cluster, keep func(*Cluster) bool) []*Cluster {
	return slices.DeleteFunc(slices.Clone(clusters), func(c *Cluster) bool { return !keep(c) })
}

// Definite leaves out the vague clusters, if there are others. One of those in a
// tie would turn every error into a warning.
func Definite(clusters []*Cluster) []*Cluster {
	if !slices.ContainsFunc(clusters, (*Cluster).IsVague) {
		return clusters
	}
	if rest := slices.DeleteFunc(slices.Clone(clusters), (*Cluster).IsVague); len(rest) > 0 {
		return rest
	}
	return clusters
}

// Named returns the clusters with an ID, a name or an environment, or the only one if its name is unknown.
func Named(clusters []*Cluster, name string) []*Cluster {
	for _, has := range []func(*Cluster) bool{
		func(c *Cluster) bool { return c.ID == name },
		func(c *Cluster) bool { return c.Name.Is(name) },
		func(c *Cluster) bool { return c.Environment != nil && c.Environment.Name == name },
		func(c *Cluster) bool { return len(clusters) == 1 && !c.IsNamed() },
	} {
		if found := Filter(clusters, has); len(found) > 0 {
			return found
		}
	}
	return nil
}
