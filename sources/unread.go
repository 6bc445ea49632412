package sources

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/programs"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
)

// after returns the inventory of the working tree, which says where the profiles may be if it has none.
func (in Inputs) after(clusters *group.Grouping) *policy.Inventory {
	inventory := in.head.inventory(clusters, in.live, in.profilesOf)
	inventory.Unresolved = append(inventory.Unresolved, failedOnlyIn(in.Before, inventory)...)
	inventory.Unresolved = append(inventory.Unresolved, in.uncompared...)
	if clusters.HasProfile() || inventory.ProfileCount() > 0 {
		return inventory
	}
	if program := programs.Find(in.head.files.Tree.View(), in.head.others); program != nil {
		inventory.Unresolved = append(inventory.Unresolved, program)
	}
	// Any remote module may make profiles, so they are named only to a run that fails with no better lead.
	hasLead := len(inventory.Unresolved) > 0 || slices.ContainsFunc(inventory.Clusters, func(c *policy.Cluster) bool { return len(c.MoreProfiles) > 0 })
	if !hasLead && (in.base == nil || !in.base.HasProfile()) {
		for _, scope := range in.head.scopes {
			for _, u := range scope.Units {
				inventory.Unresolved = append(inventory.Unresolved, u.Unfetched...)
			}
		}
	}
	return inventory
}

// failedOnlyIn returns the sources that only the base failed to read, since the base's own findings are not shown. before may be nil.
func failedOnlyIn(before, after *policy.Inventory) (failures []*policy.Doubt) {
	if before == nil {
		return nil
	}
	now := fetchFailures(after)
	for _, why := range fetchFailures(before) {
		if !slices.ContainsFunc(now, func(other policy.Doubt) bool { return other.ID() == why.ID() }) {
			why.Ref = "base of " + why.Ref
			why.Cause, why.Remedy = "in the base, "+why.Cause, "compare what it deployed with the change by hand, or check a plan with --prior-state"
			failures = append(failures, &why)
		}
	}
	return failures
}

func fetchFailures(inventory *policy.Inventory) (failures []policy.Doubt) {
	for _, why := range inventory.Unresolved {
		if why.IsFailedFetch() {
			failures = append(failures, *why)
		}
	}
	for _, problem := range inventory.Problems {
		if problem.Kind == policy.FetchFailed || problem.Kind == policy.PastLimit {
			failures = append(failures, policy.Doubt{Kind: problem.Kind, Ref: policy.Locate(problem.Origin).File, Cause: problem.Message, Origin: problem.Origin})
		}
	}
	return failures
}
