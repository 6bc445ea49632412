package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var profileConflict = Rule{
	ID: "profile-conflict", Severity: Error,
	Summary: "Several profiles match a workload that does not name one",
	Explanation: `When several profiles match a pod, EKS takes the one whose name sorts first, so the pod's subnets and role depend on how the profiles are named. Narrow a selector, or choose with the pod label eks.amazonaws.com/fargate-profile.

With --allow-moves it is a notice if the change adds one profile to replace the other.`,
	Evidence:      "EKS User Guide (fargate-profile). The sort order is not documented: byte order is used, and the message says when another order would pick another profile.",
	checkWorkload: checkProfileConflict,
}

func checkProfileConflict(s *scope, p *placed) {
	hits := p.Certain()
	if p.Class != policy.SelectorHit || len(hits) < 2 || p.Pinned != policy.No {
		return
	}
	// Nobody wrote the CoreDNS that a cluster comes with, so nobody left out its label.
	// And one selector makes several profiles on purpose, as with one for each zone.
	isRepeated := !slices.ContainsFunc(hits, func(hit policy.Hit) bool { return hit.Selector.Locate().String() != hits[0].Selector.Locate().String() })
	f := Finding{doubts: weakIf(p.IsAddon() && (p.Assumed.Default || isRepeated)), At: selectedBy(p), Fix: "narrow a selector, or add the pod label " + pinFor(p.Placement)}
	if p.Observed() {
		f.At = Place{p.Locate(), "this pod"}
	}
	var names []string
	var profiles []*policy.Profile
	for _, hit := range hits {
		says := "also matches"
		switch {
		case p.First == nil:
			says = "matches"
		case hit.Profile == p.First.Profile:
			says = "wins, because its name sorts first"
		}
		f.Related = append(f.Related, Place{hit.Selector.Locate(), s.nameOfProfile(hit.Profile) + " " + says})
		profiles = append(profiles, hit.Profile)
		if name := hit.Profile.Name.String(); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(f.doubts) > 0 {
		f.merging.twin = s.twinOf(profiles...)
	}
	winner := "the one whose name sorts first"
	if p.First != nil {
		winner = s.nameOfProfile(p.First.Profile) + sortCaveat(hits)
	}
	if p.First != nil && len(names) > 1 {
		f.Fix += " (or " + listed(names[1:], "or") + ")"
	}
	f.Fix += p.inValue("metadata", "labels")
	f.Repair = s.pinRepair(p)
	f.doubtScript(scriptedHits(p.Placement, 2))
	f.Message = fmt.Sprintf("matches %d profiles; EKS will pick %s", len(hits), winner)
	isReworded := len(hits) == 2 && s.duringReplacement(&f, hits[0].Profile, hits[1].Profile)
	if next := s.successor(p); next != nil && !isReworded {
		old := p.First.Profile
		f.Fix = fmt.Sprintf("%s, or %sdelete %q; otherwise narrow a selector", p.successorFix(next), s.repin(old, next.Name.String()), old.Name)
	}
	s.reportWorkload(p, f)
}

// pinRepair names the profile that the pods get anyway. It is unsafe if EKS may sort the names otherwise.
// There is none for a profile that is about to be deleted.
func (s *scope) pinRepair(p *placed) *policy.Repair {
	name, known := p.ProfileName()
	if !known || name.Sensitive || s.successor(p) != nil {
		return nil
	}
	hits := p.Certain()
	repair := p.podRepair("add the pod label "+pinFor(p.Placement), len(hits) > 1 && sortCaveat(hits) != "",
		[]string{"metadata", "labels"}, policy.Setting{Key: policy.ProfileLabel, Text: name.Text})
	if repair != nil {
		repair.RestsOn = p.Workload
	}
	return repair
}

var digitRun = regexp.MustCompile(`\d+`)

// otherOrders are the sort keys by which "alphanumeric order" might also be meant.
var otherOrders = []func(string) string{
	strings.ToLower,
	strings.ToUpper,
	func(name string) string { return strings.ReplaceAll(strings.ReplaceAll(name, "-", ""), "_", "") },
	func(name string) string {
		return digitRun.ReplaceAllStringFunc(name, func(digits string) string { return fmt.Sprintf("%0100s", digits) })
	},
}

func sortCaveat(hits []policy.Hit) string {
	for _, key := range otherOrders {
		first := slices.MinFunc(hits, func(a, b policy.Hit) int { return strings.Compare(key(a.Profile.Name.Text), key(b.Profile.Name.Text)) })
		if first.Profile != hits[0].Profile {
			return fmt.Sprintf(" in byte order, but AWS does not say how such names sort, and another order picks %q", first.Profile.Name)
		}
	}
	return ""
}
