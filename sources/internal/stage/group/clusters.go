package group

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/environment"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// clustersOf folds what one unit says into a cluster for each that it creates or names.
func clustersOf(u *read.Unit) []*Cluster {
	var anchors, others []*Cluster
	for _, p := range u.Parts {
		for _, said := range p.Clusters {
			if said.IsScripted {
				continue // see [Grouping.withScripted]
			}
			if c := newCluster(said, u); c.IsNamed() || c.Created {
				anchors = fold(anchors, c)
			} else {
				others = fold(others, c)
			}
		}
	}
	count := len(anchors)
	for _, c := range others {
		i := slices.IndexFunc(anchors[:count], func(anchor *Cluster) bool { return c.ref != "" && anchor.ref == c.ref })
		if i < 0 && count == 1 && !c.isApart && anchors[0].MayBeIn(c.region) && (c.Name.Is("") || policy.Equal(c.Name, anchors[0].Name) != policy.No) {
			i = 0
		}
		if i >= 0 {
			anchors[i].absorb(c)
		} else if !c.IsVague() || len(c.MoreProfiles) > 0 {
			anchors = append(anchors, c)
		}
	}
	if len(anchors) == 1 && !anchors[0].IsNamed() && !anchors[0].IsVague() && u.Environment != nil {
		anchors[0].Name = policy.Known(u.Environment.Name)
	}
	return anchors
}

func newCluster(said input.Cluster, u *read.Unit) *Cluster {
	c := &Cluster{
		isApart: said.IsApart, region: said.Region, lifecycles: map[*policy.Profile]*input.Lifecycle{},
		Cluster: &policy.Cluster{Environment: cmp.Or(said.Environment, u.Environment), Name: said.Name, Created: said.Creates, Profiles: slices.Clone(said.Profiles), MoreProfiles: slices.Clone(said.MoreProfiles)},
		ref:     said.Ref, Units: []*read.Unit{u}, aliases: []alias{{u, input.ClusterRef{Name: said.Name, Ref: said.Ref}}},
	}
	if said.Creates || said.Nodes.Kind != "" {
		c.Nodes = said.Nodes
	}
	if said.Lifecycle != nil {
		c.lifecycles[said.Profiles[0]] = said.Lifecycle
	}
	return c
}

func fold(clusters []*Cluster, c *Cluster) []*Cluster {
	for _, other := range clusters {
		if !differ(c.Name, other.Name) && other.MayBeIn(c.region) && c.IsNamed() == other.IsNamed() && (c.IsNamed() && !c.isApart || c.ref == other.ref) {
			other.absorb(c)
			return clusters
		}
	}
	return append(clusters, c)
}

// clusters returns the one cluster of a configured scope, or those that the rest hold.
func (s *Scope) clusters() []*Cluster {
	var found []*Cluster
	for _, u := range s.Units {
		found = append(found, clustersOf(u)...)
	}
	if s.Configured == nil {
		return append(found, withoutFargate(s.Units, found)...)
	}
	whole := &Cluster{Cluster: &policy.Cluster{Name: policy.Known(s.Configured.Name)}, Mapped: s, lifecycles: map[*policy.Profile]*input.Lifecycle{}}
	isPresent := slices.ContainsFunc(found, func(c *Cluster) bool { return c.Name.Is(s.Configured.Name) })
	for _, c := range found {
		// A root that makes several clusters gives each only its own profiles.
		if !isPresent || !c.IsNamed() || c.Name.Is(s.Configured.Name) {
			whole.absorb(c)
		}
	}
	return []*Cluster{whole}
}

// identify gives each cluster an ID, and sorts by it.
func identify(clusters []*Cluster, title func(name string) string) {
	uses := map[string]int{}
	for _, c := range clusters {
		uses[c.Name.Text]++
	}
	taken, first := map[string]int{}, map[string]*Cluster{}
	for _, c := range clusters {
		place := "(unnamed)"
		if len(c.Units) > 0 {
			place = "@" + title(c.Units[0].Name)
		}
		if c.Environment != nil && c.Mapped == nil {
			place += ":" + c.Environment.Name
		}
		switch {
		case !c.IsNamed() || c.Name.Sensitive:
			c.ID = place
		case uses[c.Name.Text] > 1 && c.Mapped == nil:
			c.ID = c.Name.Text + place
		default:
			c.ID = c.Name.Text
		}
		if other := first[c.ID]; other != nil && !other.MayBeIn(c.region) {
			c.ID += "/" + c.region
		}
		first[c.ID] = cmp.Or(first[c.ID], c)
		taken[c.ID]++
		if taken[c.ID] > 1 {
			c.ID += "#" + strconv.Itoa(taken[c.ID])
		}
	}
	slices.SortStableFunc(clusters, func(a, b *Cluster) int { return cmp.Compare(a.ID, b.ID) })
}

// shareDoubts tells clusters of the files beside them that could not be read, which may hold more of their profiles.
// If the base failed to fetch a module whose newer version makes profiles, and its root names no cluster, those may be for any.
func shareDoubts(clusters []*Cluster) {
	doubts := map[string][]*policy.Doubt{}
	var everywhere []*policy.Doubt
	for _, c := range clusters {
		if c.IsVague() && len(c.Units) > 0 {
			dir := c.Units[0].Dir()
			doubts[dir] = append(doubts[dir], c.MoreProfiles...)
			for _, why := range c.MoreProfiles {
				if why.IsFailedFetch() {
					everywhere = append(everywhere, why)
				}
			}
		}
	}
	for _, c := range clusters {
		for i := 0; i < len(c.Units) && !c.IsVague(); i++ {
			for _, why := range slices.Concat(doubts[c.Units[i].Dir()], everywhere) {
				if !slices.Contains(c.MoreProfiles, why) {
					c.MoreProfiles = append(c.MoreProfiles, why)
				}
			}
		}
	}
}

// withoutFargate returns a cluster for each environment that turns off the profiles which its root
// gives to another, and of which nothing else tells. Its workloads would go to that other.
func withoutFargate(units []*read.Unit, found []*Cluster) (clusters []*Cluster) {
	for _, u := range units {
		if u.Environment == nil || u.Kind != input.RootUnit {
			continue
		}
		isSibling := func(c *Cluster) bool { return len(c.Profiles) > 0 && c.Units[0].Name == u.Name }
		isIts := func(c *Cluster) bool { return c.Units[0] == u && !c.IsVague() }
		if slices.ContainsFunc(found, isSibling) && !slices.ContainsFunc(found, isIts) && len(environment.NewIndex(Definite(found)).Find(u.Environment.Name)) == 0 {
			clusters = append(clusters, newCluster(input.Cluster{Name: policy.Known(u.Environment.Name)}, u))
		}
	}
	return clusters
}
