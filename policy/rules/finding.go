package rules

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// A Finding is one thing to report. All its text is safe to print.
type Finding struct {
	Rule     string
	Severity Severity
	// Subject is Kind/namespace/name or FargateProfile/name; empty if there is none.
	Subject string
	// Clusters are those in which the finding holds; none if it is about the inputs.
	Clusters     []*policy.Cluster
	Message, Fix string
	// Example holds the lines that the fix asks for, if it can be written out.
	Example []string
	// Fingerprint is unique in a report, and does not depend on line numbers.
	Fingerprint string
	// At is the line to change, and Related the other side.
	At      Place
	Related []Place
	// Workload is the subject, if that is a workload. Replicas share the finding of the first.
	Workload *policy.Workload
	// Count is the number of replicas that share it, or else 1.
	Count int
	// Existing is set if the base of a comparison had it too.
	Existing bool
	// Repair is the change to the inputs that removes the finding, if the rule knows one.
	Repair *policy.Repair
	// Unknown is set for a finding that reports a doubt.
	Unknown *policy.Doubt

	traits  Trait
	profile *policy.Profile
	// object is set for a finding about an object. The copies that several clusters have of one share it.
	object *policy.Data
	// templates are the lines of charts that it was moved from, to point at a value.
	templates []policy.Location
	// cause tells apart the findings of one rule on one subject. It holds no line number and no secret.
	cause string
	// doubts say why the finding may not hold. [Grade] lowers it for them, and its message ends with them.
	doubts  policy.Doubts
	merging merging
	// isScripted is set if one of them is that of a profile which only a command makes.
	isScripted bool
}

// A Place is a location and what to say about it.
type Place struct {
	policy.Location
	Message string
}

func (f *Finding) origin() string {
	if f.Workload == nil {
		return ""
	}
	return f.Workload.Origin
}

// declaration returns where the subject is declared.
func (f *Finding) declaration() policy.Location {
	switch {
	case f.Workload != nil:
		return f.Workload.Locate()
	case f.profile != nil:
		return policy.Locate(f.profile.Origin)
	}
	return f.At.Location
}

func clusterIDs(clusters []*policy.Cluster) []string {
	ids := make([]string, len(clusters))
	for i, cluster := range clusters {
		ids[i] = cluster.ID
	}
	return ids
}

// finish words findings, puts them in their order, the most important first, and fingerprints them.
func finish(findings []Finding) []Finding {
	findings = acrossProfiles(acrossTwins(acrossEnvironments(findings)))
	for i := range findings {
		findings[i].Message = findings[i].sentence()
	}
	order := make([]*Finding, len(findings))
	for i := range findings {
		order[i] = &findings[i]
	}
	slices.SortStableFunc(order, func(a, b *Finding) int {
		if first := cmp.Or(int(b.Severity-a.Severity), strings.Compare(a.At.File, b.At.File), a.At.Line-b.At.Line); first != 0 {
			return first
		}
		return cmp.Or(strings.Compare(a.Subject, b.Subject), a.At.Column-b.At.Column,
			strings.Compare(a.Rule, b.Rule), strings.Compare(a.cause, b.cause), strings.Compare(a.Message, b.Message))
	})
	sorted := make([]Finding, len(findings))
	seen := map[string]int{}
	for i, f := range order {
		identity := strings.Join(append(clusterIDs(f.Clusters), f.Rule, f.origin(), f.Subject, f.cause), "\x00")
		if f.Workload != nil {
			identity = f.Workload.WithPart(identity)
		}
		seen[identity]++
		sum := sha256.Sum256([]byte(identity + "\x00" + strconv.Itoa(seen[identity])))
		f.Fingerprint = hex.EncodeToString(sum[:16])
		sorted[i] = *f
	}
	return sorted
}
