package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// Grade returns the severity of a finding that has some doubts. It is the only place where a doubt lowers one.
//
// Any doubt makes a warning of an error, but for an assumed namespace, which is kubectl's own default. A finding
// is only a notice if it more likely does not hold: in another project, or with a guessed cluster and a second doubt.
func Grade(usual Severity, doubts policy.Doubts) Severity {
	switch {
	case doubts.Has(policy.SetAside), doubts.Has(policy.Unlikely), doubts.Has(policy.GuessedCluster) && len(doubts) > 1:
		return min(usual, Notice)
	case len(doubts.Without(policy.GuessedNamespace)) > 0:
		return min(usual, Warning)
	}
	return usual
}

// weak is the doubt of a finding whose evidence is not firm. Its message says "may".
var weak = policy.Doubts{{Kind: policy.Unproven}}

// unlikely is that of a finding that more likely does not hold.
var unlikely = &policy.Doubt{Kind: policy.Unlikely}

// weakIf is weak, or no doubt at all.
func weakIf(isWeak bool) policy.Doubts {
	if isWeak {
		return weak
	}
	return nil
}

// onCondition returns the doubt of a finding that holds only if something does, as in "if its namespace is shop".
func onCondition(ref, clause string) *policy.Doubt {
	return &policy.Doubt{Kind: policy.Unproven, Ref: ref, Cause: clause}
}

// doubt adds to the doubts of a finding, each once.
func (f *Finding) doubt(doubts ...*policy.Doubt) {
	for _, d := range doubts {
		if d != nil && !slices.ContainsFunc(f.doubts, func(other *policy.Doubt) bool { return other.ID() == d.ID() }) {
			f.doubts = append(slices.Clip(f.doubts), d)
		}
	}
}

// described returns the doubt that the real pods of an add-on or a well-known chart are as they are described, or nil.
func described(w *policy.Workload) *policy.Doubt {
	if w.Assumed == nil {
		return nil
	}
	return w.Assumed.Doubt
}
