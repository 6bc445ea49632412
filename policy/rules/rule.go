// Package rules turns an inventory into findings. [Check] holds it against
// every rule, and [CheckChange] also against the inventory before a change.
package rules

import (
	"fmt"
	"slices"

	"github.com/agext/levenshtein"

	"github.com/fargatelint/fargatelint/policy"
)

// A Rule is one check, and its documentation.
type Rule struct {
	ID string
	// Severity is the usual one; the Explanation says when it is another.
	Severity    Severity
	Summary     string
	Explanation string
	// Evidence says where the facts come from, and how sure they are.
	Evidence string

	traits Trait
	// A rule has one or more of these.
	checkInputs   func(*scope)
	checkCluster  func(*scope)
	checkWorkload func(*scope, *placed)
	checkChange   func(*scope, *policy.Change)
}

var all = []*Rule{
	&selectorHit, &profileConflict, &pinMismatch, &staleProfile, &unresolved, &invalidInput,
	&invalidProfile, &profileQuota, &profileOverlap, &profileShadowed, &unusedSelector,
	&nearMiss, &noCapacity, &coreDNSStranded, &expectedPlacement,
	&unsupportedPod, &unsupportedVolume, &nodeConstraint, &oversizedPod, &daemonSetOnFargate,
	&injectedSidecar, &instanceTarget, &podIdentity, &reservedPort, &instanceMetadata, &sizeStep, &noRequests, &jobTTL,
	&publicSubnet, &subnetEgress, &executionRole, &vpcDNS, &securityGroup, &awsAuth, &creationOrder,
	&loggingConfig, &fargateToleration, &pendingPod, &limitAboveRequest, &ignoredSetting,
	&placementChange, &profileReplaced, &profileDrift, &unusedIgnore,
}

// All returns every rule, in the order of the manual.
func All() []Rule {
	rules := make([]Rule, len(all))
	for i, rule := range all {
		rules[i] = *rule
	}
	return rules
}

// Find returns the rule with the given id. If there is none, the error suggests a near one.
func Find(id string) (Rule, error) {
	i := slices.IndexFunc(all, func(r *Rule) bool { return r.ID == id })
	if i >= 0 {
		return *all[i], nil
	}
	const mostEdits = 4
	nearest := slices.MinFunc(all, func(a, b *Rule) int {
		return levenshtein.Distance(id, a.ID, nil) - levenshtein.Distance(id, b.ID, nil)
	})
	if levenshtein.Distance(id, nearest.ID, nil) <= mostEdits {
		return Rule{}, fmt.Errorf("there is no rule %q; did you mean %q?", id, nearest.ID)
	}
	return Rule{}, fmt.Errorf("there is no rule %q; \"fargatelint rules\" lists them", id)
}

// A Severity says how much a finding matters.
type Severity int

// The severities, least first. A rule set to Off reports nothing.
const (
	Off Severity = iota
	Notice
	Warning
	Error
)

var severityNames = []string{"off", "notice", "warning", "error"}

// String returns "off", "notice", "warning" or "error".
func (s Severity) String() string { return severityNames[s] }

// UnmarshalText is the inverse of [Severity.String].
func (s *Severity) UnmarshalText(text []byte) error {
	i := slices.Index(severityNames, string(text))
	if i < 0 {
		return fmt.Errorf("%q is not a severity; use error, warning, notice or off", text)
	}
	*s = Severity(i)
	return nil
}
