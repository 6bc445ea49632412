package collect

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// withoutReplaced drops an assumed workload if the real one, or a pod of it, was read.
// Of an add-on that is there twice it keeps the first, and a declared one before the cluster's default.
func withoutReplaced(workloads []*policy.Workload) []*policy.Workload {
	assumed := map[policy.Owner]bool{}
	addons := map[policy.Owner]*policy.Workload{}
	for _, w := range workloads {
		if w.Assumed == nil || !w.Name.IsKnown() || !w.Namespace.IsKnown() {
			continue
		}
		owner := policy.OwnerOf(w)
		assumed[owner] = true
		if kept := addons[owner]; w.IsAddon() && (kept == nil || rank(w) > rank(kept)) {
			addons[owner] = w
		}
	}
	if len(assumed) == 0 {
		return workloads
	}
	replaced := map[policy.Owner]bool{}
	for _, w := range workloads {
		if owner := policy.OwnerOf(w); assumed[owner] && w.Assumed == nil && !w.Doubts.Has(policy.SetAside) && w.Name.IsKnown() && w.Namespace.IsKnown() {
			replaced[owner] = true
		}
	}
	return slices.DeleteFunc(workloads, func(w *policy.Workload) bool {
		if w.Assumed == nil {
			return false
		}
		owner := policy.OwnerOf(w)
		return replaced[owner] || w.IsAddon() && addons[owner] != nil && addons[owner] != w
	})
}

// rank says how much an add-on's workload tells of the cluster.
func rank(w *policy.Workload) int {
	switch {
	case w.Doubts.Has(policy.SetAside):
		return 0
	case w.Assumed.Default:
		return 1
	case w.Doubts.Has(policy.MayNotExist):
		return 2
	}
	return 3
}
