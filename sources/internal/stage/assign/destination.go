package assign

import (
	"regexp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
	"github.com/fargatelint/fargatelint/sources/internal/stage/environment"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// targeted returns the clusters that a Terraform provider, Argo CD or a command deploys to, and whether that can be told.
// near are those that the part would have otherwise.
func (a *Assigner) targeted(u *read.Unit, target input.Target, near []*group.Cluster) ([]*group.Cluster, bool) {
	switch target.By {
	case policy.ByProvider:
		ref := input.ClusterRef{Name: policy.Known(target.Name), Ref: target.Ref}
		if ref.Ref != "" {
			ref.Name = policy.Value{Unknown: &policy.Doubt{Kind: policy.AfterApply, Ref: ref.Ref}}
		}
		found := a.ReferredTo(u, ref, near)
		return found, len(found) == 0 || len(found) == 1 && found[0].IsDeclared()
	case policy.ByPath:
		found := environment.NewIndex(near).Find(target.Name)
		return found, len(found) > 0 || environment.AnyHasOne(near)
	case policy.ByArgoCD, policy.ByCommand:
		region := destinationRegion(target)
		found := group.Filter(a.named.Find(destinationName(target)), func(c *group.Cluster) bool { return c.MayBeIn(region) })
		if nearer := group.Filter(found, func(c *group.Cluster) bool { return slices.Contains(near, c) }); len(nearer) > 0 {
			found = nearer
		}
		return found, len(found) > 0
	}
	return nil, false
}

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
func (a *Assigner) otherDestination(scope *group.Scope, target input.Target) *policy.Doubt {
	if target.By != policy.ByArgoCD && target.By != policy.ByCommand || scope.Configured != nil {
		return nil
	}
	name := destinationName(target)
	isEndpoint := strings.Contains(name, ".eks.amazonaws.com") || strings.Contains(name, ".api.aws") // which holds no cluster's name
	region := destinationRegion(target)
	if slices.ContainsFunc(a.all, func(c *group.Cluster) bool { return c.MayBeIn(region) && (isEndpoint || c.Names().MayBe(name)) }) {
		return nil
	}
	says := "its Argo CD destination is "
	if target.By == policy.ByCommand {
		says = "it is deployed to "
	}
	return &policy.Doubt{
		Kind: policy.MayNotExist, Ref: remote.Redact(target.Name),
		Cause:  says + remote.Redact(target.Name) + ", so this holds only if it goes to this cluster",
		Remedy: "name its cluster in .fargatelint.yaml",
	}
}
