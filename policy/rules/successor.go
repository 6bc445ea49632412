package rules

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// A profile is replaced safely in two changes: one adds its successor beside it, and a later one deletes it.
// In between both match the same pods on purpose.

// cutVersion splits "shop-v2" into "shop" and 2. A name with no version has 1.
func cutVersion(name string) (stem string, version uint64) {
	if i := strings.LastIndex(name, "-v"); i > 0 {
		if version, err := strconv.ParseUint(name[i+2:], 10, 32); err == nil {
			return name[:i], version
		}
	}
	return name, 1
}

// successorName returns a free name for the next version of a profile whose name is known.
func successorName(profile *policy.Profile, cluster *policy.Cluster) policy.Value {
	stem, version := cutVersion(profile.Name.Text)
	for {
		version++
		if name := policy.Known(fmt.Sprintf("%s-v%d", stem, version)); cluster.Profile(name) == nil {
			return name
		}
	}
}

// addedProfiles returns those that a change adds to a cluster.
func addedProfiles(changes []policy.Change, cluster *policy.Cluster) map[*policy.Profile]bool {
	i := slices.IndexFunc(changes, func(c policy.Change) bool { return c.After == cluster })
	if i < 0 {
		return nil
	}
	added := map[*policy.Profile]bool{}
	for _, profile := range cluster.Profiles {
		added[profile] = !slices.ContainsFunc(changes[i].Before.Profiles, func(old *policy.Profile) bool {
			return old.Name.Text == profile.Name.Text && (old.Name.IsKnown() || old.Address == profile.Address)
		})
	}
	return added
}

// hasPrintableName reports whether a successor's name can be worked out from a profile's, and shown.
func hasPrintableName(profile *policy.Profile) bool {
	return profile.Name.IsKnown() && !profile.Name.Sensitive
}

// isSuccessor reports whether the change adds next beside old, with its selectors or as its next version.
// If no such name can be told, any new profile may be the one.
func (s *scope) isSuccessor(next, old *policy.Profile) bool {
	if !s.added[next] || s.added[old] || policy.Equal(next.Name, old.Name) == policy.Yes {
		return false
	}
	return !hasPrintableName(old) || isLaterVersion(next, old) || policy.SameSelectors(next, old)
}

func isLaterVersion(next, old *policy.Profile) bool {
	stem, version := cutVersion(next.Name.Text)
	oldStem, oldVersion := cutVersion(old.Name.Text)
	return stem == oldStem && version > oldVersion
}

// successor returns the profile that matches a workload and is to replace the one that takes it, or nil.
// Once the first change is merged, only their names tell.
func (s *scope) successor(p *placed) *policy.Profile {
	for _, hit := range slices.Backward(p.Certain()) {
		if p.First != nil && (isLaterVersion(hit.Profile, p.First.Profile) || s.isSuccessor(hit.Profile, p.First.Profile)) {
			return hit.Profile
		}
	}
	return nil
}

// successorFix takes the place of advice to pin a profile that is about to be deleted.
func (p *placed) successorFix(next *policy.Profile) string {
	return fmt.Sprintf("if %q is to replace %q, then once it is ACTIVE, add the pod label %s: %s%s",
		next.Name, p.First.Profile.Name, policy.ProfileLabel, next.Name, p.inValue("metadata", "labels"))
}

// repin returns the step that has to come before a profile is deleted, if workloads are pinned to it.
func (s *scope) repin(old *policy.Profile, next string) string {
	if s.pinnedTo == nil {
		s.pinnedTo = map[string][]string{}
		for _, w := range s.cluster.Workloads {
			if pin, found := w.Pod.Labels.Get(policy.ProfileLabel); found && pin.Value.IsKnown() && !w.Observed() {
				s.pinnedTo[pin.Value.Text] = append(s.pinnedTo[pin.Value.Text], who(w, 1))
			}
		}
	}
	pinned := s.pinnedTo[old.Name.Text]
	if len(pinned) == 0 || !old.Name.IsKnown() {
		return ""
	}
	return fmt.Sprintf("change the pod label %s of %s to %s, and then ", policy.ProfileLabel, listed(pinned, "and"), next)
}

// duringReplacement rewords a finding that holds only because a and b match the same pods, if
// one of them is added to take over from the other. It reports whether that is so.
func (s *scope) duringReplacement(f *Finding, a, b *policy.Profile) bool {
	if s.isSuccessor(a, b) {
		a, b = b, a
	} else if !s.isSuccessor(b, a) {
		return false
	}
	f.Repair = nil
	if s.AllowMoves {
		f.Severity, f.Fix = Notice, fmt.Sprintf("once %s is ACTIVE, %sdelete %s in a later change", s.nameOfProfile(b), s.repin(a, b.Name.String()), s.nameOfProfile(a))
	} else {
		f.Fix = fmt.Sprintf("if %s is to replace %s, pass --allow-moves; otherwise %s", s.nameOfProfile(b), s.nameOfProfile(a), f.Fix)
	}
	return true
}
