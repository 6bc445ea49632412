package environment

import (
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
)

// A Cluster is anything that has [Names].
type Cluster interface {
	comparable
	Names() Names
}

// An Index finds the clusters that a name or a path stands for.
type Index[C Cluster] struct {
	// byKey has the clusters with that very name, and remembers the answers for other names.
	byKey, byWord map[string][]C
}

// NewIndex indexes some clusters.
func NewIndex[C Cluster](clusters []C) Index[C] {
	x := Index[C]{map[string][]C{}, map[string][]C{}}
	for _, c := range clusters {
		names := c.Names()
		for _, name := range names.all() {
			if key := envname.Key(name); name != "" && !slices.Contains(x.byKey[key], c) {
				x.byKey[key] = append(x.byKey[key], c)
			}
		}
		if word := names.Word(); word != "" {
			x.byWord[word] = append(x.byWord[word], c)
		}
	}
	return x
}

// Find returns the clusters with that very name. Failing those, it returns the ones of the
// name's environment that have the most of its other words, as "shop-prod-eu" has of "prod-eu".
func (x Index[C]) Find(name string) []C {
	key := envname.Key(name)
	found, isKnown := x.byKey[key]
	if isKnown {
		return slices.Clip(found)
	}
	most := -1
	for _, c := range x.byWord[envname.Of(name)] {
		own := envname.Words(strings.Join(c.Names().all(), "-"))
		shared := slices.DeleteFunc(envname.Words(name), func(word string) bool { return !slices.Contains(own, word) || envname.Of(word) != "" })
		switch {
		case len(shared) > most:
			most, found = len(shared), []C{c}
		case len(shared) == most:
			found = append(found, c)
		}
	}
	x.byKey[key] = found
	return slices.Clip(found)
}

// AnyHasOne reports whether any of the clusters is known to be that of an environment.
func AnyHasOne[C Cluster](clusters []C) bool {
	return slices.ContainsFunc(clusters, func(c C) bool { return c.Names().Word() != "" })
}

// Near are the clusters that lie nearest to a path.
type Near[C Cluster] struct {
	Clusters []C
	// Only is set if no name in the path may lead to another cluster.
	Only bool
}

// Named is [Index.Find], which prefers the near clusters.
func (x Index[C]) Named(name string, near Near[C]) []C {
	found := x.Find(name)
	if nearer := intersection(found, near.Clusters); len(nearer) > 0 || near.Only {
		return nearer
	}
	return found
}

// InPath returns the clusters on which all the names among the steps of a path agree, as "prod"
// and "values-eu-prod.yaml" may. There are none if no step names one.
func (x Index[C]) InPath(steps []string, near Near[C]) []C {
	agreed, isAny := x.agreement(namesIn(steps, false), near)
	if isAny && len(agreed) == 0 {
		// An application may be called dev-portal, so where names disagree, only the exact ones count.
		agreed, _ = x.agreement(namesIn(steps, true), near)
	}
	// A further step may tell the clusters of one environment apart, as eu-west-1 does of prod-eu-west-1.
	for _, step := range steps {
		narrower := slices.DeleteFunc(slices.Clone(agreed), func(c C) bool {
			own := c.Names().Environment
			return own == nil || !strings.HasSuffix(own.Name, "-"+step)
		})
		if len(narrower) > 0 {
			agreed = narrower
		}
	}
	return agreed
}

// agreement returns the clusters that every name stands for, of the names that stand for any.
func (x Index[C]) agreement(names []string, near Near[C]) (agreed []C, isAny bool) {
	for _, name := range names {
		switch found := x.Named(name, near); {
		case len(found) == 0:
		case isAny:
			agreed = intersection(agreed, found)
		default:
			agreed, isAny = found, true
		}
	}
	return agreed, isAny
}

// namesIn returns the steps of a path that may name a cluster. exactOnly leaves out those that only hold an environment's word.
func namesIn(steps []string, exactOnly bool) (names []string) {
	for _, step := range steps {
		stem := strings.TrimSuffix(step, path.Ext(step))
		word := envname.Of(stem)
		isExact := word == "" || envname.Same(stem, word)
		switch {
		case envname.OfValuesFile(step) != "":
			names = append(names, envname.OfValuesFile(step))
		// "test" in a longer name, such as load-test, is seldom the environment.
		case isExact || !exactOnly && word != "test":
			names = append(names, stem)
		}
	}
	return names
}

// Missing returns the environment that a directory such as k8s/qa is named for, if the
// clusters are the environments of a root and that one is not among them. Otherwise it returns "".
func Missing[C Cluster](dir string, clusters []C) string {
	if len(clusters) == 0 || clusters[0].Names().Environment == nil {
		return ""
	}
	name := ""
	for step := range strings.SplitSeq(dir, "/") {
		if word := envname.Of(step); word != "" && envname.Same(step, word) {
			name = step
		}
	}
	mayBeIts := func(c C) bool {
		own := c.Names()
		return own.Environment == nil || own.Word() == "" || len(NewIndex([]C{c}).Find(name)) > 0 || envname.Of(own.Cluster) == envname.Of(name)
	}
	if name == "" || slices.ContainsFunc(clusters, mayBeIts) {
		return ""
	}
	return name
}

func intersection[C Cluster](a, b []C) []C {
	return slices.DeleteFunc(slices.Clone(a), func(c C) bool { return !slices.Contains(b, c) })
}
