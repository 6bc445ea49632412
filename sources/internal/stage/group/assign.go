package group

import (
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// An assignment gives workloads to the clusters that they belong to.
type assignment struct {
	all    []*cluster
	chosen map[*cluster]bool
	// below holds, for each directory, the clusters declared in or under it.
	below  map[string][]*cluster
	ofUnit map[*read.Unit][]*cluster
	mapped map[*Scope][]*cluster
	named  nameIndex
	// withValues holds the clusters that get a chart with a values file of their own.
	withValues map[chartIn]bool
}

// newAssignment takes the clusters of other clouds too, which can own a part and are never chosen.
// They own only their own root, unless ownsNeighbours is set: then also its directory, and one above it that names their cloud.
func newAssignment(all, chosen, foreign []*cluster, ownsNeighbours bool) *assignment {
	a := &assignment{
		all: definite(all), chosen: map[*cluster]bool{}, below: map[string][]*cluster{}, ofUnit: map[*read.Unit][]*cluster{}, mapped: map[*Scope][]*cluster{},
		named: indexNames(definite(all)), withValues: map[chartIn]bool{},
	}
	for _, c := range chosen {
		a.chosen[c] = true
	}
	for _, c := range slices.Concat(all, foreign) {
		a.mapped[c.mapped] = []*cluster{c}
		for _, u := range c.units {
			a.ofUnit[u] = append(a.ofUnit[u], c)
			for dir := u.Dir(); dir != path.Dir(dir); dir = path.Dir(dir) {
				if c.isForeign && (!ownsNeighbours || dir != u.Dir() && !otherCloudPath().MatchString(dir)) {
					break
				}
				if n := len(a.below[dir]); n == 0 || a.below[dir][n-1] != c {
					a.below[dir] = append(a.below[dir], c)
				}
			}
		}
	}
	return a
}

// definite leaves out the vague clusters, if there are others. One of those in a
// tie would turn every error into a warning.
func definite(clusters []*cluster) []*cluster {
	if !slices.ContainsFunc(clusters, (*cluster).isVague) {
		return clusters
	}
	if rest := slices.DeleteFunc(slices.Clone(clusters), (*cluster).isVague); len(rest) > 0 {
		return rest
	}
	return clusters
}

// A choice is the clusters of a part, and what chose them.
type choice struct {
	owners []*cluster
	by     string
	// shared is the deepest directory that it shares with them, if that is what chose.
	shared string
}

// choose goes by the first of these that settles it: the configuration, the tool that deploys the
// part, the clusters that its own unit declares, the environment in its path, and its directory.
func (a *assignment) choose(s *Scope, u *read.Unit, p *read.Part) choice {
	chosen := a.chooseByPlace(s, u, p)
	if s.Configured == nil {
		if owners, isSettled := a.targeted(u, p.Target, chosen.owners); isSettled {
			return choice{owners: owners, by: p.Target.By}
		}
		if owners, by := a.inPath(u, p, chosen); owners != nil && chosen.by == input.ByDirectory {
			chosen = choice{owners, by, chosen.shared}
		}
	}
	if u.Format == readers.Chart {
		if chosen.owners = a.ofChart(u, chosen.owners); u.Environment != nil && chosen.by == input.ByDirectory && len(chosen.owners) == 1 && len(a.all) > 1 {
			chosen.by = input.ByPath
		}
	}
	return chosen
}

func (a *assignment) chooseByPlace(s *Scope, u *read.Unit, p *read.Part) choice {
	if s.Configured != nil {
		return choice{owners: a.mapped[s], by: input.ByConfiguration}
	}
	if own := a.ofUnit[u]; len(own) > 0 {
		return choice{owners: definite(withoutForeign(own)), by: input.ByRoot}
	}
	shared := ""
	for _, dir := range p.Dirs {
		for dir != path.Dir(dir) && a.below[dir] == nil {
			dir = path.Dir(dir)
		}
		if a.below[dir] != nil && (shared == "" || strings.Count(dir, "/") > strings.Count(shared, "/")) {
			shared = dir
		}
	}
	switch {
	case shared != "":
		return choice{definite(withoutForeign(a.below[shared])), input.ByDirectory, shared}
	case slices.ContainsFunc(a.all, func(c *cluster) bool { return len(c.units) > 0 }):
		return choice{a.all, input.ByDirectory, "."}
	}
	return choice{owners: a.all, by: input.ByDirectory}
}

// withoutForeign leaves out the clusters of other clouds.
func withoutForeign(clusters []*cluster) []*cluster {
	return filter(clusters, func(c *cluster) bool { return !c.isForeign })
}

// assignWorkloads adds workloads to their owners, and reports whether any of those was chosen.
func (a *assignment) assignWorkloads(workloads []*policy.Workload, owners []*cluster, namespace string) (wanted bool) {
	for _, w := range workloads {
		if w.Namespace.Is("") {
			w.Namespace, w.NamespaceAssumed = policy.Known(namespace), true
		}
	}
	for _, c := range owners {
		if a.chosen[c] {
			wanted, c.Workloads = true, append(c.Workloads, workloads...)
		}
	}
	return wanted
}

// assignObjects gives each cluster its own copy of the objects that belong to it.
func (a *assignment) assignObjects(u *read.Unit, objects []input.Object, owners []*cluster, namespace string) {
	for _, found := range objects {
		for _, c := range a.referredTo(u, found.In, owners) {
			object := found.Object
			if found.Namespaced && object.Namespace.Is("") {
				object.Namespace = policy.Known(namespace)
			}
			c.Objects = append(c.Objects, &object)
		}
	}
}

// referredTo returns the clusters that a unit may mean by a reference: those that it is known
// to mean, the unit's owners first, or else the owners that are not known to be another.
func (a *assignment) referredTo(u *read.Unit, ref input.ClusterRef, owners []*cluster) []*cluster {
	if ref.Name.Is("") && ref.Ref == "" {
		return owners
	}
	inRegion := func(c *cluster) bool { return c.mayBeIn(ref.Region) }
	isMeant := func(c *cluster) bool {
		return policy.Equal(c.Name, ref.Name) == policy.Yes || slices.ContainsFunc(c.aliases, func(known alias) bool {
			return policy.Equal(known.Name, ref.Name) == policy.Yes || known.unit == u && ref.Ref != "" && known.Ref == ref.Ref
		})
	}
	mayBeMeant := func(c *cluster) bool {
		if c.mapped != nil { // the configuration may call it by another name than its sources do
			return !slices.ContainsFunc(c.aliases, func(known alias) bool { return differ(known.Name, ref.Name) })
		}
		return !differ(c.Name, ref.Name)
	}
	owners = filter(owners, inRegion)
	for _, among := range [][]*cluster{owners, a.all} {
		if found := filter(filter(among, isMeant), inRegion); len(found) > 0 {
			return found
		}
	}
	return filter(owners, mayBeMeant)
}
