package group

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// A Statement is what the configuration of another repository says of the nodes of one of its clusters.
type Statement struct {
	Name string
	// Profiles holds the paths that declare it, if the entry lists any.
	Profiles    map[string]bool
	FargateOnly bool
}

// stated returns what the user says of a cluster's nodes, or nil. A flag comes
// first, then the configuration, and then that of the repository which declares the cluster.
func (g *Grouping) stated(c *Cluster, all []*Cluster) *bool {
	if g.Options.FargateOnly != nil {
		return g.Options.FargateOnly
	}
	if c.Mapped != nil && c.Mapped.Configured.FargateOnly != nil {
		return c.Mapped.Configured.FargateOnly
	}
	for _, statement := range g.Options.Statements {
		declared := Filter(Definite(all), func(other *Cluster) bool {
			return slices.ContainsFunc(other.Units, func(u *read.Unit) bool { return workspace.HasAncestor(statement.Profiles, u.Name) })
		})
		if len(statement.Profiles) == 0 {
			declared = Filter(all, func(other *Cluster) bool { return other.IsNamed() })
		} else if len(declared) == 1 && declared[0] == c {
			return &statement.FargateOnly // whatever the entry calls it
		}
		if slices.Contains(Named(declared, statement.Name), c) {
			return &statement.FargateOnly
		}
	}
	return nil
}

func statedNodes(hasOnlyFargate bool) policy.Nodes {
	if hasOnlyFargate {
		return policy.Nodes{Kind: policy.NoNodesStated, IsStated: true}
	}
	return policy.Nodes{Kind: policy.SomeNodes, IsStated: true}
}
