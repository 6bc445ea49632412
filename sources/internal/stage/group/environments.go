package group

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// names returns what a path or Argo CD may call the cluster, the most exact first.
func (c *cluster) names() (names []string) {
	if c.IsNamed() {
		names = append(names, c.Name.Text)
	}
	if c.Environment != nil {
		return append(names, c.Environment.Name)
	}
	// With a root for each environment, its directory has the name.
	for _, u := range c.units {
		for dir := u.Dir(); dir != path.Dir(dir); dir = path.Dir(dir) {
			if envname.Of(path.Base(dir)) != "" {
				names = append(names, path.Base(dir))
			}
		}
	}
	return names
}

// environment returns the usual word for the cluster's environment, or "".
func (c *cluster) environment() string {
	for _, name := range slices.Backward(c.names()) {
		if word := envname.Of(name); word != "" {
			return word
		}
	}
	return ""
}

// joinEnvironments returns the first, with the var files that another root has for the same cluster.
func joinEnvironments(first, other *policy.Environment) *policy.Environment {
	if first == nil || other == nil || first == other {
		return cmp.Or(first, other)
	}
	joined := *first
	joined.VarFiles = slices.Concat(first.VarFiles, slices.DeleteFunc(slices.Clone(other.VarFiles), func(name string) bool { return slices.Contains(first.VarFiles, name) }))
	return &joined
}

// withoutFargate returns a cluster for each environment that turns off the profiles which its root
// gives to another, and of which nothing else tells. Its workloads would go to that other.
func withoutFargate(units []*read.Unit, found []*cluster) (clusters []*cluster) {
	for _, u := range units {
		if u.Environment == nil || u.Format != readers.Terraform {
			continue
		}
		isSibling := func(c *cluster) bool { return len(c.Profiles) > 0 && c.units[0].Name == u.Name }
		isIts := func(c *cluster) bool { return c.units[0] == u && !c.isVague() }
		if slices.ContainsFunc(found, isSibling) && !slices.ContainsFunc(found, isIts) && len(calledBy(definite(found), u.Environment.Name)) == 0 {
			clusters = append(clusters, newCluster(input.Cluster{Name: policy.Known(u.Environment.Name)}, u))
		}
	}
	return clusters
}

// missingEnvironment says so if a directory is named for an environment that a root's var files do not make.
func missingEnvironment(dir string, owners []*cluster) *policy.Doubt {
	if len(owners) == 0 || owners[0].Environment == nil {
		return nil
	}
	name := ""
	for step := range strings.SplitSeq(dir, "/") {
		if usual := envname.Of(step); usual != "" && envname.Same(step, usual) {
			name = step
		}
	}
	mayBeIts := func(c *cluster) bool {
		return c.Environment == nil || c.environment() == "" || len(calledBy([]*cluster{c}, name)) > 0 || envname.Of(c.Name.Text) == envname.Of(name)
	}
	if name == "" || slices.ContainsFunc(owners, mayBeIts) {
		return nil
	}
	return &policy.Doubt{
		Kind: policy.GuessedCluster, Ref: name,
		Cause: "its path names the environment " + name + ", which has no var file", Remedy: "name its cluster in .fargatelint.yaml",
	}
}

// A nameIndex finds the clusters that a name stands for.
type nameIndex struct {
	// byKey has those with that very name, and remembers the answers for other names.
	byKey, byEnvironment map[string][]*cluster
}

func indexNames(clusters []*cluster) nameIndex {
	x := nameIndex{map[string][]*cluster{}, map[string][]*cluster{}}
	for _, c := range clusters {
		for _, name := range c.names() {
			if key := envname.Key(name); name != "" && !slices.Contains(x.byKey[key], c) {
				x.byKey[key] = append(x.byKey[key], c)
			}
		}
		if environment := c.environment(); environment != "" {
			x.byEnvironment[environment] = append(x.byEnvironment[environment], c)
		}
	}
	return x
}

// find returns the clusters with that very name, or else those of its environment that
// have the most of its other words, as "prod-eu" has of "shop-prod-eu".
func (x nameIndex) find(name string) []*cluster {
	key, most := envname.Key(name), -1
	found, isKnown := x.byKey[key]
	if isKnown {
		return slices.Clip(found)
	}
	for _, c := range x.byEnvironment[envname.Of(name)] {
		own := envname.Words(strings.Join(c.names(), "-"))
		switch shared := len(slices.DeleteFunc(envname.Words(name), func(word string) bool { return !slices.Contains(own, word) || envname.Of(word) != "" })); {
		case shared > most:
			most, found = shared, []*cluster{c}
		case shared == most:
			found = append(found, c)
		}
	}
	x.byKey[key] = found
	return slices.Clip(found)
}

func calledBy(clusters []*cluster, name string) []*cluster { return indexNames(clusters).find(name) }

// targeted returns the clusters that a provider or Argo CD deploys to, and whether that can be told.
// near are those that the part would have otherwise.
func (a *assignment) targeted(u *read.Unit, target input.Target, near []*cluster) ([]*cluster, bool) {
	switch target.By {
	case input.ByProvider:
		ref := input.ClusterRef{Name: policy.Known(target.Name), Ref: target.Ref}
		if ref.Ref != "" {
			ref.Name = policy.Value{Unknown: &policy.Doubt{}}
		}
		found := a.referredTo(u, ref, near)
		return found, len(found) <= 1 && !slices.ContainsFunc(found, func(c *cluster) bool { return len(c.aliases) == 0 })
	case input.ByArgoCD:
		region := destinationRegion(target)
		found := filter(a.named.find(destinationName(target)), func(c *cluster) bool { return c.mayBeIn(region) })
		if nearer := intersection(found, near); len(nearer) > 0 {
			found = nearer
		}
		return found, len(found) > 0
	}
	return nil, false
}

func intersection(a, b []*cluster) []*cluster {
	return filter(a, func(c *cluster) bool { return slices.Contains(b, c) })
}

// inPath returns the clusters that Flux's clusters/NAME names, or else those on which all the
// names in a part's path and values files agree. It returns nil if there are none.
func (a *assignment) inPath(u *read.Unit, p *read.Part, near choice) ([]*cluster, string) {
	if len(a.all) < 2 {
		return nil, ""
	}
	// A project that has no environments keeps its workloads, whatever another project calls its own.
	isClosed := near.shared != "." && !slices.ContainsFunc(near.owners, func(c *cluster) bool { return c.environment() != "" })
	var agreed []*cluster
	agree := func(name string) bool {
		found := a.named.find(name)
		if nearer := intersection(found, near.owners); len(nearer) > 0 || isClosed {
			found = nearer
		}
		if len(found) == 0 {
			return false
		}
		if agreed != nil {
			found = append([]*cluster{}, intersection(agreed, found)...)
		}
		agreed = found
		return true
	}
	steps := strings.Split(u.Dir(), "/")
	if i := slices.Index(steps, "clusters"); i >= 0 && i+1 < len(steps) && agree(steps[i+1]) {
		return agreed, input.ByFlux
	}
	steps = strings.Split(strings.Join(slices.Concat(p.Dirs, p.ValueFiles, []string{u.Name}), "/"), "/")
	// An application may be called dev-portal, so where names disagree, only the exact ones count.
	for _, mustBeExact := range []bool{false, true} {
		for _, step := range steps {
			switch stem := strings.TrimSuffix(step, path.Ext(step)); {
			case envname.OfValuesFile(step) != "":
				agree(envname.OfValuesFile(step))
			// "test" in a longer name, such as load-test, is seldom the environment.
			case !mustBeExact && envname.Of(stem) != "test" || envname.Of(stem) == "" || envname.Same(stem, envname.Of(stem)):
				agree(stem)
			}
		}
		if agreed == nil || len(agreed) > 0 {
			break
		}
		agreed = nil
	}
	// A further step may tell the clusters of one environment apart, as a region does.
	for _, step := range steps {
		hasStep := func(c *cluster) bool {
			return c.Environment != nil && strings.HasSuffix(c.Environment.Name, "-"+step)
		}
		if narrower := filter(agreed, hasStep); len(narrower) > 0 {
			agreed = narrower
		}
	}
	if len(agreed) == 0 {
		return nil, ""
	}
	return agreed, input.ByPath
}

type chartIn struct {
	chart   string
	cluster *cluster
}

// ofChart narrows the clusters of a chart that stands by itself. With values-prod.yaml it goes to prod,
// and with its defaults to the clusters that have no such file. Those releases come first.
func (a *assignment) ofChart(u *read.Unit, owners []*cluster) []*cluster {
	if u.Environment == nil {
		return filter(owners, func(c *cluster) bool { return !a.withValues[chartIn{u.Name, c}] })
	}
	found := calledBy(owners, u.Environment.Name)
	if len(found) == 0 && !slices.ContainsFunc(owners, func(c *cluster) bool { return c.environment() != "" }) {
		found = owners
	}
	for _, c := range found {
		a.withValues[chartIn{u.Name, c}] = true
	}
	return found
}
