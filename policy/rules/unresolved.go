package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var unresolved = Rule{
	ID: "unresolved", Severity: Warning, traits: UnknownInput,
	Summary:      "Something that decides a placement cannot be known before the deploy",
	Explanation:  `A value that decides a placement is not known, such as a variable with no value, a module that is not on disk or a ${VAR} in a manifest. Each cause is reported once, with the way to supply the value. A change to something that is listed as not checked gets this warning too, if a profile could match it.`,
	Evidence:     "The inputs.",
	checkInputs:  checkUnresolvedInputs,
	checkCluster: checkUnresolvedPlacements,
	checkChange:  checkUnresolvedMoves,
}

func checkUnresolvedInputs(s *scope) {
	for _, unknown := range s.inventory.Unresolved {
		f := Finding{Message: "not checked"}
		if unknown.Is(policy.StaleDigest) {
			f.Message = "it was checked as it is, since Helm would deploy it"
		}
		s.reportUnknown(unknown, f, Place{})
	}
}

func checkUnresolvedPlacements(s *scope) {
	// The workloads that each unknown leaves open, so that one finding can count them.
	open := map[policy.DoubtID][]*placed{}
	var causes []*policy.Doubt
	for i := range s.workloads {
		p := &s.workloads[i]
		for _, unknown := range s.unknownsThatMatter(p) {
			key := unknown.ID()
			if open[key] == nil {
				causes = append(causes, unknown)
			}
			if n := len(open[key]); n == 0 || open[key][n-1] != p {
				open[key] = append(open[key], p)
			}
		}
	}
	reported := map[policy.DoubtID]bool{}
	report := func(unknown *policy.Doubt, f Finding, fallback Place) {
		reported[unknown.ID()] = true
		if affected := open[unknown.ID()]; len(affected) > 0 {
			f.Message += ", so " + describeOpen(affected)
			f.Related = append(f.Related, Place{affected[0].Locate(), "this is left open"})
		}
		s.reportUnknown(unknown, f, fallback)
	}

	for _, unknown := range s.cluster.MoreProfiles {
		report(unknown, Finding{Message: "there may be more profiles"}, Place{})
	}
	for _, profile := range s.cluster.Profiles {
		for _, unknown := range profile.Unknowns() {
			f := Finding{profile: profile, Subject: profile.Subject(), Message: fmt.Sprintf("what profile %q selects is not known", profile.Name)}
			report(unknown, f, Place{locateUnknown(profile, unknown), "this depends on it"})
		}
	}
	for _, unknown := range causes {
		if reported[unknown.ID()] {
			continue
		}
		affected := open[unknown.ID()]
		f := Finding{Subject: affected[0].Subject(), Message: describeOpen(affected)}
		if s.isRemoteChance(unknown, affected) {
			f.doubt(unlikely)
		}
		for _, hit := range affected[0].Hits {
			f.Related = append(f.Related, Place{hit.Selector.Locate(), s.nameOfProfile(hit.Profile) + " may take it"})
		}
		s.reportUnknown(unknown, f, Place{affected[0].Locate(), "this is left open"})
	}
}

func (s *scope) unknownsThatMatter(p *placed) []*policy.Doubt {
	if p.Doubts.Has(policy.SetAside) {
		return nil
	}
	unknowns := p.unknowns(s.hasYetToStart(p))
	if missing := s.unmetNeed(p); missing != nil && s.hasYetToStart(p) {
		unknowns = append(unknowns, missing)
	}
	return unknowns
}

// unknowns returns those that leave open where the pods go and, if they have yet to start on Fargate, whether they can.
func (p *placed) unknowns(hasYetToStart bool) []*policy.Doubt {
	unknowns := slices.Clip(p.Unknowns)
	if hasYetToStart {
		unknowns = append(unknowns, p.Pod.UnknownSettings...)
		if fits, _ := p.Pod.FitsFargateNode(); fits == policy.Maybe && len(p.Pod.Containers) > 0 {
			unknowns = append(unknowns, unknownConstraints(p.Pod)...)
		}
	}
	return unknowns
}

// unknownConstraints leaves out a zone or region, which no known value would decide either.
func unknownConstraints(pod *policy.Pod) (unknowns []*policy.Doubt) {
	if pod.UnknownNodes != nil {
		unknowns = append(unknowns, pod.UnknownNodes)
	}
	for _, requirement := range pod.NodeSelector {
		if why := requirement.Values[0].Unknown; why != nil && !strings.HasPrefix(requirement.Key.Text, "topology.") {
			unknowns = append(unknowns, why)
		}
	}
	return unknowns
}

func describeOpen(affected []*placed) string {
	name := who(affected[0].Workload, 1)
	if len(affected) > 1 {
		name += fmt.Sprintf(" and %d more", len(affected)-1)
	}
	return name + " cannot be checked in full"
}

func locateUnknown(profile *policy.Profile, unknown *policy.Doubt) policy.Location {
	for i := range profile.Selectors {
		selector := &profile.Selectors[i]
		for _, label := range selector.Labels.Items {
			if label.Value.Unknown == unknown && label.Value.Origin != nil {
				return label.Value.Origin.Locate()
			}
		}
		if slices.Contains(selector.Unknowns(), unknown) {
			return selector.Locate()
		}
	}
	return policy.Locate(profile.Origin)
}

// reportUnknown points at the unknown's origin, and relates where it is used. If it has no origin, that use is the place.
func (s *scope) reportUnknown(unknown *policy.Doubt, f Finding, use Place) {
	if unknown == policy.Malformed {
		return
	}
	f.Unknown, f.cause = unknown, spellID(unknown)
	f.Message, f.Fix = unknown.Cause+"; "+f.Message, unknown.Remedy
	f.At = Place{policy.Locate(unknown.Origin), "not known"}
	if unknown.Is(policy.Unreachable) {
		f.traits |= Outage
	}
	if unknown.IsFailedFetch() || unknown.Is(policy.PastLimit) {
		f.traits |= alwaysNew // the base was not read either, so nothing is known to be old
	}
	f.merging.unknowns = []*policy.Doubt{unknown}
	f.merging.settledBy = unknown.Missing
	if unknown.Missing == "" && f.At.Line > 0 {
		f.merging.settledBy = f.At.String()
	}
	switch {
	case f.At.File == "":
		f.At = use
	case use.File != "" && (use.File != f.At.File || use.Line != f.At.Line):
		f.Related = append([]Place{use}, f.Related...)
	}
	s.report(f)
}

func checkUnresolvedMoves(s *scope, change *policy.Change) {
	for i := range change.Moves {
		move := &change.Moves[i]
		if !isOpen(move.From) && !isOpen(move.To) || move.Workload.Doubts.Has(policy.SetAside) {
			continue
		}
		side, placement := "after", move.To
		if isOpen(move.From) {
			side, placement = "before", move.From
		}
		unknown := placement.Unknowns[0]
		f := Finding{
			Unknown: unknown, cause: "move: " + spellID(unknown), Subject: move.Workload.Subject(),
			Message: fmt.Sprintf("whether this change moves %s cannot be told: %s it, %s", who(move.Workload, 1), side, unknown.Cause),
			Fix:     unknown.Remedy,
			At:      Place{move.Cause, "this changed"},
			Related: []Place{{move.Workload.Locate(), "this may move"}},
		}
		if side == "before" {
			f.Fix = "see where its pods run today, or compare with a plan by --prior-state"
		}
		s.report(f)
	}
}

// isOpen reports whether an unknown decides where the pods go.
func isOpen(p policy.Placement) bool {
	return len(p.Unknowns) > 0 && (p.Class == policy.Undetermined || p.Taker() == nil)
}

// spellID returns what identifies a doubt in a fingerprint, which no rewording changes.
func spellID(d *policy.Doubt) string { return string(d.Kind) + " " + d.Ref }
