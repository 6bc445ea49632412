package group

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// destinationName returns what Argo CD calls a cluster, or the name in its ARN.
func destinationName(target input.Target) string {
	return strings.TrimPrefix(target.Name[strings.LastIndex(target.Name, ":cluster/")+1:], "cluster/")
}

var regionOfCluster = regexp.MustCompile(`^arn:[\w-]+:eks:([\w-]+):|\.([\w-]+)\.(?:eks\.amazonaws\.com|api\.aws)\b`)

// destinationRegion returns the region in a cluster's ARN or endpoint, or "".
func destinationRegion(target input.Target) string {
	if match := regionOfCluster.FindStringSubmatch(target.Name); match != nil {
		return match[1] + match[2]
	}
	return ""
}

// otherDestination says so if Argo CD deploys to what looks like none of the clusters.
// Its names are its own, so that is a doubt and no reason to leave anything out.
func (a *assignment) otherDestination(target input.Target) *policy.Doubt {
	if target.By != input.ByArgoCD {
		return nil
	}
	name := destinationName(target)
	isEndpoint := strings.Contains(name, ".eks.amazonaws.com") || strings.Contains(name, ".api.aws") // which holds no cluster's name
	region := destinationRegion(target)
	if slices.ContainsFunc(a.all, func(c *cluster) bool { return c.mayBeIn(region) && (isEndpoint || c.mayBeCalled(name)) }) {
		return nil
	}
	return &policy.Doubt{
		Kind: policy.GuessedCluster, Ref: remote.Redact(target.Name),
		Cause:  "its Argo CD destination is " + remote.Redact(target.Name) + ", so this holds only if it goes to this cluster",
		Remedy: "name its cluster in .fargatelint.yaml",
	}
}

// mayBeCalled reports whether a name shares a word with the cluster's, and is not that of another environment.
func (c *cluster) mayBeCalled(name string) bool {
	if own, other := c.environment(), envname.Of(name); own != "" && other != "" {
		return own == other
	}
	own, other := tellingWords(strings.Join(c.names(), "-")), tellingWords(name)
	return !c.IsNamed() || len(other) == 0 || slices.ContainsFunc(other, func(word string) bool { return slices.Contains(own, word) })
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

// doubt marks the workloads of a part, and the ConfigMaps, which have errors of their own.
// Other objects only explain the workloads, and a doubt would hide them from the rules.
func doubt(p *input.Result, why *policy.Doubt) {
	for _, w := range p.Workloads {
		if w.Uncertain == nil {
			w.Uncertain = why
		}
	}
	for i := range p.Objects {
		if o := &p.Objects[i]; o.Kind == "ConfigMap" && o.Uncertain == nil {
			o.Uncertain = why
		}
	}
}
