package rules

import (
	"fmt"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var selectorHit = Rule{
	ID: "selector-hit", Severity: Error, traits: Gap | Healthy,
	Summary: "A selector matches a pod that does not carry the Fargate profile label",
	Explanation: `EKS matches a pod against the profiles once, when it is created. An existing pod that matches a selector but lacks the label eks.amazonaws.com/fargate-profile is on EC2 or Pending today, and moves whenever it happens to be recreated. Restart it when it suits you, or keep it off Fargate. A change to the profiles that newly selects a workload is an error too, unless that workload had nowhere to run.

A manifest that a selector matches is the normal way to use Fargate, so it is only a notice, or an error with --strict.`,
	Evidence:      "EKS User Guide (fargate, fargate-profile), and public reports.",
	checkWorkload: checkSelectorHit,
	checkChange:   checkCaptured,
}

const (
	causeGap      = "gap"
	causeBound    = "bound"
	causeUnpinned = "unpinned"
	causeCaptured = "captured"
)

func checkSelectorHit(s *scope, p *placed) {
	if p.Class != policy.SelectorHit {
		return
	}
	f := Finding{Related: relateSelector(p.Placement)}
	profile := describeProfile(p.Placement)
	switch {
	case p.Observed() && p.Phase == "Pending":
		f.Message = "should be on Fargate, but is not: it is Pending, and although " + profile + " selects it, EKS looks at a pod only when it is created"
	case p.Observed():
		f.Message = "should be on Fargate, but is not: " + profile + " selects it, so it will move there whenever it is next recreated"
	case s.Strict && p.Pinned == policy.No && (p.Assumed == nil || !p.Assumed.Default): // what is not declared cannot be given a label
		f.cause, f.At, f.Repair = causeUnpinned, selectedBy(p), s.pinRepair(p)
		f.Message = "will run on Fargate under " + profile + ", but does not name it (--strict)"
		f.Fix = "add the pod label " + pinFor(p.Placement) + p.inValue("metadata", "labels")
		if next := s.successor(p); next != nil {
			f.Fix = p.successorFix(next) + "; otherwise " + f.Fix
		}
	default:
		f.cause, f.At, f.Severity, f.traits = causeBound, selectedBy(p), Notice, Healthy
		f.Message = "will run on Fargate under " + profile
		f.Fix = "nothing, if that is meant; otherwise " + p.optOut()
		if why := p.Unread(); why != nil {
			f.Message = "is in a namespace that " + profile + " selects, and its pods were not checked: " + why.Cause + "; " + why.Remedy
			f.Fix = why.Remedy
		}
	}
	if p.Observed() {
		f.traits, f.cause, f.At = Gap, causeGap, Place{p.Locate(), "this pod has no " + policy.ProfileLabel + " label"}
		f.Fix = "move it now with \"" + RestartCommand(p.Workload) + "\", or " + p.optOut()
	}
	s.reportWorkload(p, f)
}

func checkCaptured(s *scope, change *policy.Change) {
	for i := range change.Moves {
		move := &change.Moves[i]
		if !isCapture(move) {
			continue
		}
		f := Finding{
			Severity: s.moveSeverity(), cause: causeCaptured, traits: Gap,
			Message: "will move to Fargate: " + describeProfile(move.To) + " selects it after this change; its pods stay on EC2 until they are next recreated",
			Fix:     "narrow the selector; or if the move is meant, pass --allow-moves and restart it after the apply",
			At:      Place{move.Cause, "this now selects it"},
			Related: []Place{{move.Workload.Locate(), "this workload did not ask to move"}},
		}
		if change.Before.HasNodeFor(move.Previous) == policy.Maybe {
			f.doubts = weak // something unread may give it nodes, or it may have been Pending
			f.Message = "will move to Fargate: " + describeProfile(move.To) + " selects it after this change; its pods stay where they are until they are next recreated"
		}
		if isRepair(change.Before, move) {
			f.Severity, f.Related, f.doubts = Notice, nil, nil
			f.Message = "had no node that the inputs show, and " + describeProfile(move.To) + " selects it after this change"
			f.Fix = "restart it after the apply, since pods that are Pending stay so until they are recreated"
		}
		s.reportWorkload(s.moved(move), f)
	}
}

// isRepair reports whether a workload that a change gives a profile had nowhere to run before.
func isRepair(before *policy.Cluster, move *policy.Move) bool {
	isAwaited := move.Previous.IsCoreDNS() && before.Nodes.Kind == policy.KarpenterNodes && slices.ContainsFunc(before.Workloads, waitsForCoreDNS)
	hasNode := before.HasNodeFor(move.Previous)
	return isAwaited || hasNode == policy.No || hasNode == policy.Maybe && before.Nodes.Unread == nil
}

func isCapture(move *policy.Move) bool {
	return !move.OwnEdit && move.From.Class == policy.Unmatched && move.To.Class == policy.SelectorHit
}

func describeProfile(p policy.Placement) string {
	if taker := p.Taker(); taker != nil {
		return fmt.Sprintf("profile %q", taker.Profile.Name)
	}
	if p.Class == policy.OnFargate {
		return fmt.Sprintf("profile %q", p.Pin)
	}
	return "a profile that cannot be known yet"
}

func pinFor(p policy.Placement) string {
	if name, known := p.ProfileName(); known {
		return policy.ProfileLabel + ": " + name.String()
	}
	return policy.ProfileLabel + ": NAME"
}

// selectedBy returns the line of the workload for which the selectors take it.
func selectedBy(p *placed) Place {
	for _, hit := range p.Certain() {
		for _, want := range hit.Selector.Labels.Items {
			for _, have := range p.Pod.Labels.Items {
				if have.Key.Origin != nil && policy.MatchLabel(want, policy.Labels{Items: []policy.Label{have}}) == policy.Yes {
					return Place{have.Key.Origin.Locate(), "selected by this pod label"}
				}
			}
		}
	}
	if at := policy.Locate(p.Namespace.Origin); at.Line > 0 {
		return Place{at, "selected by this namespace"}
	}
	return Place{p.Locate(), "this " + p.Kind}
}
