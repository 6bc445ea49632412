package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// A Change is what a change to the inputs does to one cluster.
type Change struct {
	// Before and After are never nil: a side without the cluster has it with no profiles.
	Before, After *Cluster
	// Workloads holds each one that is on both sides, as it was and as it is.
	Workloads    [][2]*Workload
	Moves        []Move
	Replacements []Replacement
}

// Compare pairs the clusters of two inventories, and finds the workloads that
// move and the profiles that are replaced. Neither files nor lines count for identity.
func Compare(before, after *Inventory) []Change {
	pairs, gone, added := pair(before.Clusters, after.Clusters,
		pairing[*Cluster]{key: func(c *Cluster) string { return c.ID }},
		pairing[*Cluster]{key: func(c *Cluster) string {
			return strings.Join(c.DeclaredIn, "\x00") + "\x00" + cmp.Or(c.Environment, &Environment{}).Name
		}, onlyIfUnique: true},
		pairing[*Cluster]{key: func(c *Cluster) string { return strings.Join(c.DeclaredIn, "\x00") }, onlyIfUnique: true},
		pairing[*Cluster]{key: func(c *Cluster) string { return c.Name.Text }, onlyIfUnique: true})
	if len(gone) == 1 && len(added) == 1 && (!gone[0].IsNamed() || !added[0].IsNamed()) {
		pairs, gone, added = append(pairs, [2]*Cluster{gone[0], added[0]}), nil, nil
	}
	var changes []Change
	paired := map[*Workload]bool{}
	for _, sides := range pairs {
		change := newChange(sides[0], sides[1])
		changes = append(changes, change)
		for _, workload := range change.Workloads {
			paired[workload[0]], paired[workload[1]] = true, true
		}
	}
	// The workloads of an unpaired cluster with profiles of its own are no other's.
	for _, cluster := range slices.Concat(gone, added) {
		for i := 0; i < len(cluster.Workloads) && len(cluster.Profiles) > 0; i++ {
			paired[cluster.Workloads[i]] = true
		}
	}
	for _, cluster := range gone {
		changes = append(changes, newChange(cluster, withoutProfiles(cluster, after, paired)))
	}
	for _, cluster := range added {
		earlier := withoutProfiles(cluster, before, paired)
		if (cluster.Created || cluster.Environment != nil) && before.ProfileCount() > 0 {
			earlier.Workloads = nil // a cluster that is being created has no pods to move
		}
		changes = append(changes, newChange(earlier, cluster))
	}
	return changes
}

func newChange(before, after *Cluster) Change {
	c := Change{Before: before, After: after, Workloads: pairWorkloads(before.Workloads, after.Workloads)}
	c.Moves, c.Replacements = c.findMoves(), c.findReplacements()
	return c
}

func pairWorkloads(before, after []*Workload) [][2]*Workload {
	name := func(w *Workload) string {
		return w.WithPart(w.Kind+"/"+w.Name.Text) + "/" + strconv.FormatBool(w.FromCluster)
	}
	subject := func(w *Workload) string { return w.Namespace.Text + "/" + name(w) }
	// An origin changes when its file or directory is renamed, or when the workload gets a twin.
	pairs, _, _ := pair(before, after,
		pairing[*Workload]{key: func(w *Workload) string { return w.Origin + "\x00" + subject(w) }},
		pairing[*Workload]{key: func(w *Workload) string { return subject(w) + "\x00" + w.Pod.Labels.String() }},
		pairing[*Workload]{key: subject, onlyIfUnique: true},
		pairing[*Workload]{key: func(w *Workload) string { return w.Origin + "\x00" + name(w) }, onlyIfUnique: true})
	return slices.DeleteFunc(pairs, func(sides [2]*Workload) bool {
		return sides[1].FromCluster && sides[0].Namespace.Text != sides[1].Namespace.Text // only a manifest can change its namespace
	})
}

// withoutProfiles stands in for c on the side of a change that does not declare it. That side has
// given c's workloads to other clusters, so it takes every workload there that is not yet paired.
func withoutProfiles(c *Cluster, side *Inventory, paired map[*Workload]bool) *Cluster {
	empty := &Cluster{Name: c.Name, ID: c.ID, Nodes: c.Nodes}
	seen := map[*Workload]bool{}
	for _, other := range side.Clusters {
		if len(other.Profiles) == 0 && !other.IsNamed() {
			empty.MoreProfiles = append(empty.MoreProfiles, other.MoreProfiles...) // what could not be read may be c
		}
		for _, w := range other.Workloads {
			if !seen[w] && !paired[w] {
				seen[w] = true
				empty.Workloads = append(empty.Workloads, w)
			}
		}
	}
	return empty
}
