package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var profileReplaced = Rule{
	ID: "profile-replaced", Severity: Error, traits: ofOneProfile,
	Summary: "A change replaces or deletes a profile, which deletes its pods",
	Explanation: `Any edit to a profile, other than to its tags, deletes it and creates it again. That deletes all its pods at once, whatever their disruption budgets, and pods created before the new profile is ACTIVE stay Pending. Add shop-v2 beside shop instead, and delete shop in a later change; both pass with --allow-moves. The rule needs --base, --prior-state or --try.

It is a warning if no workload is known to run under the profile, or the change removes those too.`,
	Evidence:    "EKS User Guide (fargate-profile), aws/containers-roadmap#996, terraform-aws-modules/terraform-aws-eks#3374.",
	checkChange: checkReplacedProfiles,
}

// A Deletion is a profile that a change deletes or replaces, with the workloads whose pods go with it.
type Deletion struct {
	policy.Replacement
	// Tenants are as they were before the change. It leaves out those that the change removes, or rolls out elsewhere itself.
	Tenants []*policy.Workload
}

// Deletions returns those of a change.
func Deletions(change *policy.Change) (all []Deletion) {
	if len(change.Replacements) == 0 {
		return nil
	}
	stays := map[*policy.Workload]bool{}
	for _, sides := range change.Workloads {
		stays[sides[0]] = !sides[0].Doubts.Has(policy.SetAside)
	}
	for _, move := range change.Moves {
		stays[move.Previous] = stays[move.Previous] && !move.OwnEdit
	}
	tenants := tenantsByProfile(change.Before)
	for _, replacement := range change.Replacements {
		staying := slices.DeleteFunc(tenants[replacement.Before], func(w *policy.Workload) bool { return !stays[w] })
		all = append(all, Deletion{replacement, staying})
	}
	return all
}

// isKnownToRun reports whether a workload is certain to have pods under the profile that takes it.
func isKnownToRun(w *policy.Workload) bool {
	isGuessed := w.Doubts.Has(policy.MayNotExist) || w.Doubts.Has(policy.GuessedCluster)
	return !isGuessed && w.Unread() == nil && w.Replicas != 0
}

func checkReplacedProfiles(s *scope, change *policy.Change) {
	for _, deletion := range Deletions(change) {
		will := "will"
		if !deletion.Certain {
			will = "may"
		}
		f := Finding{
			At:      Place{deletion.Cause, "this changed"},
			Message: fmt.Sprintf("%s be replaced, because of a change to its %s", will, deletion.What),
			Fix:     s.replacementFix(deletion.Before),
			doubts:  weakIf(!deletion.Certain || !slices.ContainsFunc(deletion.Tenants, isKnownToRun)),
		}
		if deletion.After == nil {
			f.At.Message, f.Message = "as it was before the change", will+" be deleted"
			f.Fix = deletionFix(deletion.Tenants, change)
		}
		if names := namesOf(deletion.Tenants); len(names) == 0 {
			f.Message += "; that deletes any pods that run under it, though none of the workloads read does"
		} else {
			f.Severity = s.moveSeverity()
			f.Message += "; that deletes the pods of " + strings.Join(names, ", ") + " at once, whatever their disruption budgets"
			if !s.AllowMoves {
				f.Fix += ". If that outage is meant, pass --allow-moves"
			}
		}
		s.reportProfile(deletion.Before, f)
	}
}

func (s *scope) replacementFix(profile *policy.Profile) string {
	const steps = "leave this profile as it is and add %s beside it; once that is ACTIVE, %sdelete this one in a later change (both pass with --allow-moves). "
	const byLabel = "to move the pods before the deletion, give them the label " + policy.ProfileLabel + ": "
	if !hasPrintableName(profile) {
		return fmt.Sprintf(steps, "one with a new name", s.repin(profile, "that name")) + "A restart moves pods only to the name that sorts first; " + byLabel + "NAME"
	}
	next := successorName(profile, s.cluster)
	fix := fmt.Sprintf(steps, strconv.Quote(next.Text), s.repin(profile, next.Text))
	if policy.SortsBefore(next, profile.Name) {
		return fix + fmt.Sprintf("In between, a rolling restart moves the pods, since %q sorts first", next)
	}
	return fix + fmt.Sprintf("A restart moves nothing out of %q, since it sorts first; ", profile.Name) + byLabel + next.Text
}

// deletionFix says how to empty a profile first. A restart alone would not, since its pods go to it for as long as it exists.
func deletionFix(tenants []*policy.Workload, change *policy.Change) string {
	if len(tenants) == 0 {
		return "nothing, if no other pods run under it"
	}
	var ways []string
	pins := change.Before.PinnedOwners()
	for _, w := range tenants {
		next := change.After.PlaceNext(w, pins)
		if next.Class == policy.OnFargate && next.PinHolds == policy.No {
			next = policy.Placement{Class: policy.SelectorHit, Hits: next.Hits, First: next.First} // once it no longer names this profile
		}
		way := "a profile that selects them"
		switch {
		case len(next.Hits) > 0:
			way = "the label " + pinFor(next)
			if name, known := next.ProfileName(); known && change.Before.Profile(name) == nil {
				way += fmt.Sprintf(" (once %q is ACTIVE)", name)
			}
		case !change.After.MayHaveOnlyFargate():
			way = "the annotation " + policy.ComputeType + ": ec2"
		}
		if !slices.Contains(ways, way) {
			ways = append(ways, way)
		}
	}
	return "nothing, if its pods may all restart at once; otherwise move them in an earlier change, by giving them " + listed(ways, "or")
}

// tenantsByProfile returns the workloads that run under each profile.
func tenantsByProfile(cluster *policy.Cluster) map[*policy.Profile][]*policy.Workload {
	tenants := map[*policy.Profile][]*policy.Workload{}
	for _, w := range cluster.Workloads {
		var profile *policy.Profile
		switch placement := cluster.Place(w); {
		case w.Finished() || placement.IsGap(w):
		case w.Observed() && placement.Class == policy.OnFargate:
			profile = cluster.Profile(placement.Pin)
		case placement.Taker() != nil:
			profile = placement.Taker().Profile
		case len(placement.Certain()) > 0:
			profile = placement.Certain()[0].Profile // unless a profile that is not known takes it first
		}
		if profile != nil {
			tenants[profile] = append(tenants[profile], w)
		}
	}
	return tenants
}
