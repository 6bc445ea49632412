package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

var expectedPlacement = Rule{
	ID: "expected-placement", Severity: Error,
	Summary: "A workload does not run where the team's configuration expects it",
	Explanation: `A workload does not run where an entry of "expect" in .fargatelint.yaml says. Move the workload, or change the entry; --allow-moves does not waive it.

It is a warning if the workload only may be elsewhere, and a notice if an entry matches no workload.`,
	Evidence:      "The inputs.",
	checkInputs:   checkUnusedExpectations,
	checkWorkload: checkExpectations,
}

// An Expectation says where some workloads have to run. Subject, Labels and Cluster must all match, if they are given.
type Expectation struct {
	// Subject is a pattern with * and ?, for Kind/namespace/name.
	Subject string
	// Labels are those of the pods.
	Labels map[string]string
	// Cluster is a cluster's name or ID, or that of its environment.
	Cluster string
	// OnFargate is unset for nodes. Profile may be empty.
	OnFargate bool
	Profile   string
	Reason    string
	Origin    policy.Locator
}

// String returns a clause such as "*/payments/* runs on Fargate".
func (e Expectation) String() string {
	text := cmp.Or(e.Subject, "every workload")
	for i, key := range slices.Sorted(maps.Keys(e.Labels)) {
		separator := ","
		if i == 0 {
			separator = " with "
		}
		text += separator + key + "=" + e.Labels[key]
	}
	if e.Cluster != "" {
		text += " in " + e.Cluster
	}
	return text + " runs " + e.place()
}

func (e Expectation) place() string {
	switch {
	case e.Profile != "":
		return fmt.Sprintf("under profile %q", e.Profile)
	case e.OnFargate:
		return "on Fargate"
	}
	return "on nodes"
}

// Implies reports whether e is seen to ask all that another does.
func (e Expectation) Implies(other Expectation) bool {
	for key, value := range e.Labels {
		if other.Labels[key] != value {
			return false
		}
	}
	coversSubject := e.Subject == "" || e.Subject == other.Subject || !strings.Contains(e.Subject, "?") && policy.MatchWildcard(e.Subject, cmp.Or(other.Subject, "*/*/*"))
	asksAsMuch := e.OnFargate == other.OnFargate && (other.Profile == "" || other.Profile == e.Profile)
	return coversSubject && asksAsMuch && (e.Cluster == "" || e.Cluster == other.Cluster)
}

// covers reports whether a workload is among those that e is about.
func (e Expectation) covers(cluster *policy.Cluster, w *policy.Workload) policy.Match {
	match := e.coversSubject(w)
	for key, value := range e.Labels {
		match = min(match, w.Pod.Labels.Has(key, value))
	}
	isItsEnvironment := cluster.Environment != nil && cluster.Environment.Name == e.Cluster
	switch {
	case e.Cluster == "" || cluster.ID == e.Cluster || isItsEnvironment:
		return match
	case cluster.Name.Is(""):
		return min(match, policy.Maybe)
	}
	return min(match, policy.Equal(cluster.Name, policy.Known(e.Cluster)))
}

func (e Expectation) coversSubject(w *policy.Workload) policy.Match {
	if e.Subject == "" || policy.MatchWildcard(e.Subject, w.Subject()) || policy.MatchWildcard(e.Subject, w.OwnerSubject()) {
		return policy.Yes
	}
	parts := strings.Split(e.Subject, "/")
	if len(parts) != 3 {
		return policy.No
	}
	// A namespace or a name that is not known, or not printed, may still be the one.
	kind := policy.MatchValue(policy.Known(parts[0]), policy.Known(w.Kind))
	return min(kind, policy.MatchValue(policy.Known(parts[1]), w.Namespace), policy.MatchValue(policy.Known(parts[2]), w.Name))
}

// isMetBy reports whether the pods run where e wants them.
func (e Expectation) isMetBy(p *placed, cluster *policy.Cluster) policy.Match {
	isPinBroken := p.Class == policy.OnFargate && p.PinHolds == policy.No && !p.Observed()
	switch {
	case p.Class == policy.Undetermined:
		return policy.Maybe
	case !e.OnFargate && p.Class == policy.Unmatched && cluster.HasNodeFor(p.Workload) != policy.No:
		return policy.Yes
	case !e.OnFargate, p.Class == policy.Unmatched, p.IsGap(p.Workload), isPinBroken:
		return policy.No
	case e.Profile == "":
		return policy.Yes
	}
	name, isKnown := p.ProfileName()
	if isKnown || p.Taker() != nil {
		return policy.Equal(name, policy.Known(e.Profile))
	}
	return policy.Maybe
}

func checkExpectations(s *scope, p *placed) {
	for _, e := range s.Expectations {
		covers := e.covers(s.cluster, p.Workload)
		if covers == policy.No || p.Assumed != nil && p.Assumed.Default && p.IsDaemon() {
			continue
		}
		isMet := e.isMetBy(p, s.cluster)
		if isMet == policy.Yes {
			continue
		}
		f := Finding{
			cause: e.place(), At: selectedBy(p), Fix: s.expectationFix(e, p),
			Related: append([]Place{{policy.Locate(e.Origin), "this expects it"}}, relateSelector(p.Placement)...),
			Message: "is expected to run " + e.place() + ", but " + s.whereItIs(p),
		}
		if p.Class == policy.Unmatched {
			f.At = Place{p.LocateInPod("metadata", "labels"), "no profile takes these pods"}
		}
		if covers == policy.Maybe {
			f.doubt(onCondition("expect", "if the entry is about it, which cannot be told"))
		}
		if isMet == policy.Maybe || p.Unread() != nil {
			f.doubt(weak...)
		}
		if e.Reason != "" {
			f.Message += ": " + e.Reason
		}
		s.reportWorkload(p, f)
	}
}

func (s *scope) whereItIs(p *placed) string {
	switch {
	case p.IsGap(p.Workload):
		return "it is not on Fargate yet, and moves there when it is next recreated"
	case p.Exemption != "":
		return p.Exemption
	case p.Class == policy.Unmatched:
		return "no profile selects it, so its pods will " + s.whereTo(p.Workload, p.Placement)
	}
	return "its pods will " + s.whereTo(p.Workload, p.Placement)
}

func (s *scope) expectationFix(e Expectation, p *placed) string {
	const orElse = "; or change the entry of expect"
	switch {
	case len(p.Unknowns) > 0:
		return p.Unknowns[0].Remedy
	case !e.OnFargate && p.Class == policy.Unmatched:
		return "give the cluster nodes that it can run on" + orElse
	case !e.OnFargate:
		return p.optOut() + orElse
	case p.IsGap(p.Workload):
		return "move it now with \"" + RestartCommand(p.Workload) + "\""
	case e.Profile != "" && slices.ContainsFunc(p.Certain(), func(hit policy.Hit) bool { return hit.Profile.Name.Is(e.Profile) }):
		return "add the pod label " + policy.ProfileLabel + ": " + e.Profile + orElse
	}
	return "give the pod the namespace and labels that " + cmp.Or(e.Profile, "a profile") + " selects, and no annotation that keeps it off Fargate" + orElse
}

func checkUnusedExpectations(s *scope) {
	for _, e := range s.Expectations {
		isUsed := slices.ContainsFunc(s.inventory.Clusters, func(cluster *policy.Cluster) bool {
			return slices.ContainsFunc(cluster.Workloads, func(w *policy.Workload) bool { return e.covers(cluster, w) != policy.No })
		})
		if !isUsed {
			s.report(Finding{
				Severity: Notice, cause: e.String(), traits: NeedsEveryPod, At: Place{Location: policy.Locate(e.Origin)},
				Message: "the expectation that " + e.String() + " matches none of the workloads read",
				Fix:     "correct or remove it, or add the path that holds its workloads",
			})
		}
	}
}
