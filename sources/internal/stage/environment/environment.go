// Package environment is the one place that decides which environment a cluster, a path or a values file stands for.
package environment

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
)

// Names are what a path, a values file or Argo CD may call a cluster.
type Names struct {
	// Cluster is its own name, or empty if that is not known.
	Cluster string
	// Environment is set if it is one of several that a Terraform root makes.
	Environment *policy.Environment
	// Dirs are those of the roots and files that declare it.
	Dirs []string
}

// all returns the most exact name first.
func (n Names) all() (names []string) {
	if n.Cluster != "" {
		names = append(names, n.Cluster)
	}
	if n.Environment != nil {
		return append(names, n.Environment.Name)
	}
	// With a root for each environment, a directory such as live/prod has the name.
	for _, dir := range n.Dirs {
		for ; dir != path.Dir(dir); dir = path.Dir(dir) {
			if envname.Of(path.Base(dir)) != "" {
				names = append(names, path.Base(dir))
			}
		}
	}
	return names
}

// Word returns the usual word for the cluster's environment, such as "prod" for shop-production, or "".
func (n Names) Word() string {
	for _, name := range slices.Backward(n.all()) {
		if word := envname.Of(name); word != "" {
			return word
		}
	}
	return ""
}

// MayBe reports whether a name shares a word with the cluster's, and is not that of another environment.
func (n Names) MayBe(name string) bool {
	if own, other := n.Word(), envname.Of(name); own != "" && other != "" {
		return own == other
	}
	own, other := tellingWords(strings.Join(n.all(), "-")), tellingWords(name)
	return n.Cluster == "" || len(other) == 0 || slices.ContainsFunc(other, func(word string) bool { return slices.Contains(own, word) })
}

// tellingWords leaves out the words that any cluster may have, and the number in "prod2".
func tellingWords(name string) (words []string) {
	for _, word := range envname.Words(name) {
		if stem := strings.TrimRight(word, "0123456789"); stem != "" {
			word = stem
		}
		if !slices.Contains([]string{"aws", "cluster", "eks", "k8s", "kubernetes"}, word) {
			words = append(words, envname.Key(word))
		}
	}
	return words
}

// Same reports whether two environments have the same name, or are both nil.
func Same(a, b *policy.Environment) bool {
	if a == nil || b == nil {
		return a == b
	}
	return envname.Same(a.Name, b.Name)
}

// Join returns the first environment, with the var files that another root has for the same cluster.
func Join(first, other *policy.Environment) *policy.Environment {
	if first == nil || other == nil || first == other {
		return cmp.Or(first, other)
	}
	joined := *first
	isListed := func(name string) bool { return slices.Contains(first.VarFiles, name) }
	joined.VarFiles = slices.Concat(first.VarFiles, slices.DeleteFunc(slices.Clone(other.VarFiles), isListed))
	return &joined
}

// IsDeployed reports whether a directory is named for an environment other than "test", which is as often a folder of tests.
func IsDeployed(dir string) bool {
	word := envname.Of(path.Base(dir))
	return word != "" && word != "test"
}

// OfValuesFile returns the environment that a chart's values file is for, as values-prod.yaml
// is. The name may also be that of one of the clusters. It is nil if it is neither.
func OfValuesFile(file string, clusters []string) *policy.Environment {
	name := envname.OfValuesFile(file)
	isCluster := slices.ContainsFunc(clusters, func(cluster string) bool { return envname.Same(name, cluster) })
	if !isCluster && envname.Of(name) == "" {
		return nil
	}
	return &policy.Environment{Name: name}
}

// IsValuesFolder reports whether a folder of a chart, such as "envs", holds values files.
func IsValuesFolder(name string) bool { return slices.Contains(envname.ValuesFolders, name) }
