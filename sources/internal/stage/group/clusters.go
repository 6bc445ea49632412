package group

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// A cluster is a [policy.Cluster] with where it came from.
type cluster struct {
	*policy.Cluster
	// tried is nil unless [Grouping.Try] replaces the profiles.
	tried       []*policy.Profile
	ref, region string
	lifecycles  map[*policy.Profile]*input.Lifecycle
	units       []*read.Unit
	// isApart is as in [input.Cluster].
	isApart bool
	// isForeign is set for a cluster that is not EKS.
	isForeign bool
	// aliases are the names and references by which its sources know it.
	aliases []alias
	// mapped is the scope that the configuration gives it, if any.
	mapped *Scope
}

// An alias is how one unit refers to a cluster.
type alias struct {
	unit *read.Unit
	input.ClusterRef
}

// isVague reports whether the cluster is no more than a hint that there may be one.
func (c *cluster) isVague() bool { return !c.IsNamed() && !c.Created && len(c.Profiles) == 0 }

func (c *cluster) mayBeIn(region string) bool {
	return region == "" || c.region == "" || region == c.region
}

func (c *cluster) absorb(other *cluster) {
	c.Created = c.Created || other.Created
	c.FargateOnly = c.FargateOnly || other.FargateOnly
	c.Profiles = append(c.Profiles, other.Profiles...)
	c.MoreProfiles = append(c.MoreProfiles, other.MoreProfiles...)
	c.region, c.Environment = cmp.Or(c.region, other.region), joinEnvironments(c.Environment, other.Environment)
	maps.Copy(c.lifecycles, other.lifecycles)
	c.aliases = append(c.aliases, other.aliases...)
	c.mapped, c.ref = cmp.Or(c.mapped, other.mapped), cmp.Or(c.ref, other.ref)
	for _, u := range other.units {
		if !slices.Contains(c.units, u) {
			c.units = append(c.units, u)
		}
	}
}

// clustersOf folds what one unit says into a cluster for each that it creates or names.
func clustersOf(u *read.Unit) []*cluster {
	var anchors, others []*cluster
	for _, p := range u.Parts {
		for _, said := range p.Clusters {
			if c := newCluster(said, u); c.IsNamed() || c.Created {
				anchors = fold(anchors, c)
			} else {
				others = fold(others, c)
			}
		}
	}
	count := len(anchors)
	for _, c := range others {
		i := slices.IndexFunc(anchors[:count], func(anchor *cluster) bool { return c.ref != "" && anchor.ref == c.ref })
		if i < 0 && count == 1 && !c.isApart && anchors[0].mayBeIn(c.region) && (c.Name.Is("") || policy.Equal(c.Name, anchors[0].Name) != policy.No) {
			i = 0
		}
		if i >= 0 {
			anchors[i].absorb(c)
		} else if !c.isVague() || len(c.MoreProfiles) > 0 {
			anchors = append(anchors, c)
		}
	}
	if len(anchors) == 1 && !anchors[0].IsNamed() && !anchors[0].isVague() && u.Environment != nil {
		anchors[0].Name = policy.Known(u.Environment.Name)
	}
	return anchors
}

func newCluster(said input.Cluster, u *read.Unit) *cluster {
	c := &cluster{
		isApart: said.IsApart, region: said.Region, lifecycles: map[*policy.Profile]*input.Lifecycle{},
		Cluster: &policy.Cluster{Environment: cmp.Or(said.Environment, u.Environment), FargateOnly: said.FargateOnly, Name: said.Name, Created: said.Creates, Profiles: slices.Clone(said.Profiles), MoreProfiles: slices.Clone(said.MoreProfiles)},
		ref:     said.Ref, units: []*read.Unit{u}, aliases: []alias{{u, input.ClusterRef{Name: said.Name, Ref: said.Ref}}},
	}
	if said.Lifecycle != nil {
		c.lifecycles[said.Profiles[0]] = said.Lifecycle
	}
	return c
}

// differ reports whether two names are known to be those of different clusters. An empty name is none.
func differ(a, b policy.Value) bool { return !a.Is("") && !b.Is("") && policy.Equal(a, b) == policy.No }

func filter(clusters []*cluster, keep func(*cluster) bool) []*cluster {
	return slices.DeleteFunc(slices.Clone(clusters), func(c *cluster) bool { return !keep(c) })
}

func fold(clusters []*cluster, c *cluster) []*cluster {
	for _, other := range clusters {
		if !differ(c.Name, other.Name) && other.mayBeIn(c.region) && c.IsNamed() == other.IsNamed() && (c.IsNamed() && !c.isApart || c.ref == other.ref) {
			other.absorb(c)
			return clusters
		}
	}
	return append(clusters, c)
}

// clusters returns the one cluster of a configured scope, or those that the rest hold.
func (s *Scope) clusters() []*cluster {
	var found []*cluster
	for _, u := range s.Units {
		found = append(found, clustersOf(u)...)
	}
	if s.Configured == nil {
		return append(found, withoutFargate(s.Units, found)...)
	}
	whole := &cluster{Cluster: &policy.Cluster{Name: policy.Known(s.Configured.Name), FargateOnly: s.Configured.FargateOnly}, mapped: s, lifecycles: map[*policy.Profile]*input.Lifecycle{}}
	isPresent := slices.ContainsFunc(found, func(c *cluster) bool { return c.Name.Is(s.Configured.Name) })
	for _, c := range found {
		// A root that makes several clusters gives each only its own profiles.
		if !isPresent || !c.IsNamed() || c.Name.Is(s.Configured.Name) {
			whole.absorb(c)
		}
	}
	return []*cluster{whole}
}

// joinByName makes one cluster of all that use a name in one region, unless two of them create
// it or share a profile name: then they are different clusters, and stay apart.
func joinByName(clusters []*cluster) []*cluster {
	regions := map[string][]string{}
	for _, c := range clusters {
		if known := regions[c.Name.Text]; c.IsNamed() && c.region != "" && !slices.Contains(known, c.region) {
			regions[c.Name.Text] = append(known, c.region)
		}
	}
	// The environments of one root are in different accounts if they use one name.
	environments, isReused := map[[2]string]*cluster{}, map[string]bool{}
	for _, c := range clusters {
		if c.Environment != nil && len(c.units) > 0 {
			key := [2]string{c.Name.Text, c.units[0].Name}
			isReused[c.Name.Text] = isReused[c.Name.Text] || environments[key] != nil && environments[key].Environment.Name != c.Environment.Name
			environments[key] = c
		}
	}
	namesakes := map[[3]string][]*cluster{}
	for _, c := range clusters {
		key := [3]string{c.Name.Text}
		if isReused[c.Name.Text] && c.Environment != nil {
			key[2] = c.Environment.Name
		}
		if len(regions[c.Name.Text]) > 1 {
			key[1] = c.region // so one whose region is not known joins neither
		}
		if c.IsNamed() {
			namesakes[key] = append(namesakes[key], c)
		}
	}
	joined := map[*cluster]bool{}
	for _, group := range namesakes {
		if clash(group) {
			continue
		}
		for _, other := range group[1:] {
			group[0].absorb(other)
			joined[other] = true
		}
	}
	return slices.DeleteFunc(clusters, func(c *cluster) bool { return joined[c] })
}

func clash(group []*cluster) bool {
	creators, declaredBy := 0, map[string]*cluster{}
	for _, c := range group {
		if c.isApart && slices.ContainsFunc(group, func(other *cluster) bool { return other != c && other.isApart && other.units[0] == c.units[0] }) {
			return true
		}
		if c.Created {
			creators++
		}
		for _, profile := range c.Profiles {
			if other := declaredBy[profile.Name.Text]; profile.Name.IsKnown() && other != nil && other != c {
				return true
			} else if profile.Name.IsKnown() {
				declaredBy[profile.Name.Text] = c
			}
		}
	}
	return creators > 1
}

// identify gives each cluster an ID, and sorts by it.
func identify(clusters []*cluster, title func(name string) string) {
	uses := map[string]int{}
	for _, c := range clusters {
		uses[c.Name.Text]++
	}
	taken, first := map[string]int{}, map[string]*cluster{}
	for _, c := range clusters {
		place := "(unnamed)"
		if len(c.units) > 0 {
			place = "@" + title(c.units[0].Name)
		}
		if c.Environment != nil && c.mapped == nil {
			place += ":" + c.Environment.Name
		}
		switch {
		case !c.IsNamed() || c.Name.Sensitive:
			c.ID = place
		case uses[c.Name.Text] > 1 && c.mapped == nil:
			c.ID = c.Name.Text + place
		default:
			c.ID = c.Name.Text
		}
		if other := first[c.ID]; other != nil && !other.mayBeIn(c.region) {
			c.ID += "/" + c.region
		}
		first[c.ID] = cmp.Or(first[c.ID], c)
		if taken[c.ID]++; taken[c.ID] > 1 {
			c.ID += "#" + strconv.Itoa(taken[c.ID])
		}
	}
	slices.SortStableFunc(clusters, func(a, b *cluster) int { return cmp.Compare(a.ID, b.ID) })
}

// named returns the clusters with an ID, a name or an environment, or the only one if its name is unknown.
func named(clusters []*cluster, name string) []*cluster {
	for _, has := range []func(*cluster) bool{
		func(c *cluster) bool { return c.ID == name },
		func(c *cluster) bool { return c.Name.Is(name) },
		func(c *cluster) bool { return c.Environment != nil && c.Environment.Name == name },
		func(c *cluster) bool { return len(clusters) == 1 && !c.IsNamed() },
	} {
		if found := filter(clusters, has); len(found) > 0 {
			return found
		}
	}
	return nil
}

// shareDoubts tells clusters of the files beside them that could not be read, which may hold more of their profiles.
// If the base failed to fetch a module whose newer version makes profiles, and its root names no cluster, those may be for any.
func shareDoubts(clusters []*cluster) {
	doubts := map[string][]*policy.Doubt{}
	var everywhere []*policy.Doubt
	for _, c := range clusters {
		if c.isVague() && len(c.units) > 0 {
			dir := c.units[0].Dir()
			doubts[dir] = append(doubts[dir], c.MoreProfiles...)
			for _, why := range c.MoreProfiles {
				if why.IsFailedFetch() {
					everywhere = append(everywhere, why)
				}
			}
		}
	}
	for _, c := range clusters {
		for i := 0; i < len(c.units) && !c.isVague(); i++ {
			for _, why := range slices.Concat(doubts[c.units[i].Dir()], everywhere) {
				if !slices.Contains(c.MoreProfiles, why) {
					c.MoreProfiles = append(c.MoreProfiles, why)
				}
			}
		}
	}
}
