package assign

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// withTies doubts each part that may belong to any of several clusters.
//
// The environments of one root are no tie: dev.tfvars and prod.tfvars beside one folder of manifests both
// get them all. That does not hold for a dump, or for variants of one workload, as in overlays/blue and overlays/green.
func withTies(all []Deployment) []Deployment {
	declaredIn := map[variant]map[string]bool{}
	for i := range all {
		d := &all[i]
		for j := 0; len(d.Clusters) > 1 && j < len(d.Workloads); j++ {
			key := variantOf(d, d.Workloads[j])
			if declaredIn[key] == nil {
				declaredIn[key] = map[string]bool{}
			}
			declaredIn[key][d.Unit.Name+"\x00"+d.Workloads[j].Origin] = true
		}
	}
	for i := range all {
		d := &all[i]
		isForOne := func(w *policy.Workload) bool { return w.FromCluster || len(declaredIn[variantOf(d, w)]) > 1 }
		if len(d.Clusters) > 1 && (!isSharedByEnvironments(d) || slices.ContainsFunc(d.Workloads, isForOne)) {
			d.Doubts = d.Doubts.With(&policy.Doubt{Kind: policy.GuessedCluster})
		}
	}
	return all
}

// A variant is equal for the copies of one workload. Overlays often give each its own namespace or prefix, so a base's line tells too.
type variant struct {
	cluster    *group.Cluster
	kind, name string
}

func variantOf(d *Deployment, w *policy.Workload) variant {
	name := w.Name.Text
	if d.Unit.Kind == input.OverlayUnit {
		name = policy.Locate(w.Source, "kind").String()
	}
	return variant{d.Clusters[0], w.Kind, name}
}

// isSharedByEnvironments reports whether only its directory places a part, and its clusters are all environments of one root.
func isSharedByEnvironments(d *Deployment) bool {
	if d.By != policy.ByDirectory || d.Unit.Kind == input.RootUnit {
		return false
	}
	return slices.ContainsFunc(d.Clusters[0].Units, func(root *read.Unit) bool {
		isOfRoot := func(u *read.Unit) bool { return u.Name == root.Name && u.Environment != nil }
		return !slices.ContainsFunc(d.Clusters, func(c *group.Cluster) bool { return !slices.ContainsFunc(c.Units, isOfRoot) })
	})
}
