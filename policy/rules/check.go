package rules

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// Check returns the findings that are not ignored, the most important first.
func Check(inventory *policy.Inventory, opts Options) []Finding {
	return finish(silence(run(nil, inventory, opts, nil), inventory, opts, false))
}

// run applies every rule. base and changes are nil unless two inventories are compared.
func run(base, inventory *policy.Inventory, opts Options, changes []policy.Change) []Finding {
	whole := &scope{Options: opts, inventory: inventory, base: base}
	whole.apply(func(rule *Rule) {
		if rule.checkInputs != nil {
			rule.checkInputs(whole)
		}
	})
	found := [][]Finding{whole.findings}

	for i := range changes {
		s := &scope{Options: opts, inventory: inventory, cluster: changes[i].After}
		s.apply(func(rule *Rule) {
			if rule.checkChange != nil {
				rule.checkChange(s, &changes[i])
			}
		})
		found = append(found, acrossReplicas(s.findings))
	}

	// With no profile at all the run fails as a whole, and a finding for each pinned pod would mislead.
	if inventory.ProfileCount() > 0 || changes != nil || hasMoreProfiles(inventory) {
		for _, cluster := range inventory.Clusters {
			found = append(found, checkCluster(inventory, cluster, opts, addedProfiles(changes, cluster)))
		}
	} else {
		found = append(found, checkRefusals(inventory, opts))
	}
	return acrossClusters(dropRepeatedHits(slices.Concat(found...)), inventory)
}

// checkRefusals reports the pods that Fargate's scheduler has refused, which takes no profile.
func checkRefusals(inventory *policy.Inventory, opts Options) (findings []Finding) {
	for _, cluster := range inventory.Clusters {
		s := newClusterScope(inventory, cluster, opts)
		s.rule = &pendingPod
		checkPendingPods(s)
		findings = append(findings, acrossReplicas(s.findings)...)
	}
	return findings
}

func hasMoreProfiles(inventory *policy.Inventory) bool {
	return slices.ContainsFunc(inventory.Clusters, func(c *policy.Cluster) bool { return len(c.MoreProfiles) > 0 })
}

func checkCluster(inventory *policy.Inventory, cluster *policy.Cluster, opts Options, added map[*policy.Profile]bool) []Finding {
	s := newClusterScope(inventory, cluster, opts)
	s.added = added
	s.findings = make([]Finding, 0, len(s.workloads)) // most get one, which says where they run
	s.apply(func(rule *Rule) {
		if rule.checkCluster != nil {
			rule.checkCluster(s)
		}
		for i := 0; rule.checkWorkload != nil && i < len(s.workloads); i++ {
			rule.checkWorkload(s, &s.workloads[i])
		}
	})
	reportExhaustedSearch(s)
	return acrossReplicas(s.findings)
}
