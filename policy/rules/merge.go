package rules

import (
	"fmt"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// merged returns a cluster's findings, with one for all the replicas of a
// controller, and none from a dumped controller that its pods have already.
func (s *scope) merged() []Finding {
	type group struct {
		rule, cause, silencers string
		owner                  policy.Owner
	}
	first := map[group]int{}
	merged := s.findings[:0]
	for _, f := range s.findings {
		if f.Workload == nil || !f.Workload.Observed() || f.Workload.Controller.Kind == "" {
			merged = append(merged, f)
			continue
		}
		key := group{f.Rule, f.cause, f.silencers, policy.OwnerOf(f.Workload)}
		i, seen := first[key]
		switch {
		case !seen:
			first[key] = len(merged)
			merged = append(merged, f)
		case f.Workload.Name.Text < merged[i].Workload.Name.Text:
			f.Count += merged[i].Count
			merged[i] = f
		default:
			merged[i].Count += f.Count
		}
	}

	reported := map[group]bool{}
	for key := range first {
		reported[group{rule: key.rule, owner: key.owner}] = true
	}
	merged = slices.DeleteFunc(merged, func(f Finding) bool {
		w := f.Workload
		return w != nil && w.FromCluster && !w.Observed() && reported[group{rule: f.Rule, owner: policy.OwnerOf(w)}]
	})
	for i := range merged {
		if f := &merged[i]; f.Workload != nil {
			f.Message = who(f.Workload, f.Count) + " " + f.Message
		}
	}
	return merged
}

// acrossClusters reports once what holds in several clusters. If a workload may
// belong to others as well, where it does not hold, it is at most a warning.
func acrossClusters(findings []Finding, inventory *policy.Inventory) []Finding {
	type identity struct {
		rule, cause string
		workload    *policy.Workload
		profile     *policy.Profile
		object      *policy.Data
		file        string
	}
	first := make(map[identity]int, len(findings))
	merged := findings[:0]
	for _, f := range findings {
		key := identity{rule: f.Rule, cause: f.cause, workload: f.Workload, profile: f.profile, object: f.object}
		switch {
		case f.Has(UnknownInput) && f.Clusters == nil:
			key = identity{rule: f.Rule, cause: f.cause}
		case f.Has(UnknownInput):
			key = identity{rule: f.Rule, cause: f.cause, file: f.At.File}
		case f.Workload == nil && f.profile == nil && f.object == nil:
			merged = append(merged, f)
			continue
		}
		reason := identity{rule: f.Rule, file: f.reason}
		i, seen := first[key]
		if j, hasSame := first[reason]; !seen && hasSame && f.reason != "" {
			i, seen = j, true
		}
		if seen && !f.Has(UnknownInput) && slices.Contains(merged[i].Clusters, f.Clusters[0]) {
			seen = false // twins within one cluster, such as two containers of one name
		}
		if !seen {
			if first[key] = len(merged); f.reason != "" {
				first[reason] = len(merged)
			}
			merged = append(merged, f)
			continue
		}
		kept := &merged[i]
		kept.traits |= f.traits & Outage
		kept.Severity, kept.unsure = min(kept.Severity, f.Severity), kept.unsure || f.unsure
		if f.Has(UnknownInput) && f.At.String() != kept.At.String() {
			kept.Related = append(slices.Clip(kept.Related), Place{f.At.Location, "likewise, " + f.cause})
		}
		if kept.Message != f.Message && len(kept.Clusters) > 0 {
			kept.shownFor = "; shown for " + kept.Clusters[0].ID
		}
		if len(f.Clusters) > 0 && !slices.Contains(kept.Clusters, f.Clusters[0]) {
			kept.Clusters = append(kept.Clusters, f.Clusters[0])
		}
	}
	if len(inventory.Clusters) > 1 {
		markPartial(merged, inventory)
	}
	return merged
}

// fewOfMany is the share of its clusters, as one in so many, below which a finding is only a notice.
const fewOfMany = 5

func markPartial(findings []Finding, inventory *policy.Inventory) {
	type ruleOnWorkload struct {
		rule     string
		workload *policy.Workload
	}
	warned := map[ruleOnWorkload]bool{}
	candidates := map[*policy.Workload]int{}
	for _, cluster := range inventory.Clusters {
		for _, w := range cluster.Workloads {
			candidates[w]++
		}
	}
	for i := range findings {
		f := &findings[i]
		f.namesClusters = candidates[f.Workload] > 1
		switch total := candidates[f.Workload]; {
		case len(f.Clusters) < total:
			isDoubtful := f.unsure || f.Workload.NamespaceAssumed || len(f.Clusters)*fewOfMany < total
			f.unsure = true
			f.Message += fmt.Sprintf(" (only if it is deployed to cluster %s, of the %d that it may belong to)", listed(clusterIDs(f.Clusters), "or"), total)
			if f.Severity > Notice {
				f.Fix += "; if it is for another cluster, say so with --cluster or in .fargatelint.yaml"
			}
			// With a second doubt it is more likely not to hold. And one warning of a rule is enough to ask for the cluster.
			key := ruleOnWorkload{f.Rule, f.Workload}
			if isDoubtful || warned[key] {
				f.Severity = Notice
			}
			warned[key] = f.Severity > Notice || warned[key]
		case total > 1:
			f.Message += fmt.Sprintf(" (in each of the %d clusters that it may belong to%s)", total, f.shownFor)
		}
	}
}
