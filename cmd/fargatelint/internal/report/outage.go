package report

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// outage says which pods a change deletes with their profiles, as in "deletes 5 pods at once in prod, CoreDNS among them".
// It is empty if the change replaces no profile.
func (r *Report) outage() string {
	var parts []string
	for i := range r.Changes {
		if deletions := rules.Deletions(&r.Changes[i]); len(deletions) > 0 {
			parts = append(parts, r.outageIn(r.Changes[i].Before, deletions))
		}
	}
	const most = 3
	if len(parts) > most {
		parts = append(parts[:most], "replaces profiles in "+count(len(parts)-most, "more cluster"))
	}
	return strings.Join(parts, ", and ")
}

func (r *Report) outageIn(cluster *policy.Cluster, deletions []rules.Deletion) string {
	var tenants []*policy.Workload
	isCertain := false
	for _, deletion := range deletions {
		tenants = append(tenants, deletion.Tenants...)
		isCertain = isCertain || deletion.Certain
	}
	deletes := "deletes "
	if !isCertain {
		deletes = "may delete "
	}
	in := ""
	if cluster.IsNamed() || len(r.Changes) > 1 {
		in = " in " + clusterTitle(cluster)
	}
	pods, isExact := r.podsOf(cluster, tenants)
	if pods == 0 {
		return deletes + "any pods under " + count(len(deletions), "replaced or deleted profile") + in
	}
	if !isExact {
		deletes += "at least "
	}
	text := deletes + count(pods, "pod") + " at once" + in
	var vital []string
	if slices.ContainsFunc(tenants, (*policy.Workload).IsCoreDNS) {
		vital = append(vital, "CoreDNS")
	}
	if slices.ContainsFunc(tenants, (*policy.Workload).IsKarpenter) {
		vital = append(vital, "Karpenter")
	}
	if len(vital) > 0 {
		text += ", " + strings.Join(vital, " and ") + " among them"
	}
	return text
}

// podsOf counts the pods of some workloads. The pods that are seen to run count in place of their controller's replicas.
func (r *Report) podsOf(cluster *policy.Cluster, workloads []*policy.Workload) (pods int, isExact bool) {
	isObserved := map[policy.Owner]bool{}
	for _, w := range workloads {
		isObserved[policy.OwnerOf(w)] = isObserved[policy.OwnerOf(w)] || w.Observed()
	}
	isExact = true
	for _, w := range workloads {
		switch demand := r.Census.Of(cluster, w).Demand; {
		case w.Observed():
			pods++
		case isObserved[policy.OwnerOf(w)]:
		case demand.IsHourly || demand.Least < 0:
			isExact = false // it may have no pod just then
		default:
			pods += demand.Least
			isExact = isExact && demand.Least == demand.Most
		}
	}
	return pods, isExact
}
