package sources

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/programs"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
)

// after returns the inventory of the working tree, which says where the profiles may be if it has none.
func (in Inputs) after(clusters *group.Grouping) *policy.Inventory {
	inventory := in.head.inventory(clusters, in.live)
	if clusters.HasProfile() {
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

// noteBaseFailures adds to After the sources that only the base failed to fetch, since the base's own findings are not shown.
func (in Inputs) noteBaseFailures() {
	if in.Before == nil {
		return
	}
	now := fetchFailures(in.After)
	for _, why := range fetchFailures(in.Before) {
		if !slices.ContainsFunc(now, func(other policy.Doubt) bool { return other.Cause == why.Cause }) {
			why.Cause, why.Remedy = "in the base, "+why.Cause, "compare what it deployed with the change by hand, or check a plan with --prior-state"
			in.After.Unresolved = append(in.After.Unresolved, &why)
		}
	}
}

func fetchFailures(inventory *policy.Inventory) (failures []policy.Doubt) {
	for _, why := range inventory.Unresolved {
		if why.IsFailedFetch() {
			failures = append(failures, *why)
		}
	}
	for _, problem := range inventory.Problems {
		if problem.Kind == policy.FetchFailed || problem.Kind == policy.PastLimit {
			failures = append(failures, policy.Doubt{Kind: problem.Kind, Cause: problem.Message, Origin: problem.Origin})
		}
	}
	return failures
}
