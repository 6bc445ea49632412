package report

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// The names of the groups that stand for no value. No label, namespace or profile can be called so.
const (
	noValue      = "(none)"
	unknownValue = "(unknown)"
	grandTotal   = "(total)"
)

// A GroupBy says by what the census is added up. It is a flag's value, and the zero value is no grouping.
type GroupBy struct {
	text   string
	nameOf func(row) string
}

// IsSet reports whether there is a grouping.
func (g *GroupBy) IsSet() bool { return g.nameOf != nil }

func (g *GroupBy) String() string { return g.text }

// Type names the value in the help.
func (g *GroupBy) Type() string { return "field" }

// Set takes namespace, profile, cluster or label:KEY.
func (g *GroupBy) Set(text string) error {
	key, isLabel := strings.CutPrefix(text, "label:")
	switch {
	case text == "namespace":
		g.nameOf = func(r row) string { return r.Namespace.String() }
	case text == "profile":
		g.nameOf = row.profile
	case text == "cluster":
		g.nameOf = func(r row) string { return clusterTitle(r.Cluster) }
	case isLabel && key != "":
		g.nameOf = func(r row) string { return labelValue(r.Pod.Labels, key) }
	default:
		return errors.New("use namespace, profile, cluster or label:KEY")
	}
	g.text = text
	return nil
}

func labelValue(labels policy.Labels, key string) string {
	label, found := labels.Get(key)
	switch {
	case found && label.Uncertain == nil:
		return cmp.Or(label.Value.String(), noValue)
	case found || labels.Has(key, "*") == policy.Maybe:
		return unknownValue
	}
	return noValue
}

// A costGroup is some of the workloads on Fargate. Its cluster is nil if they may be in any.
type costGroup struct {
	cluster *policy.Cluster
	name    string
}

// A total adds up the long-running pods of a group.
type total struct {
	costGroup
	pods, least, most int
	// size is that of all the declared pods together.
	size    policy.Size
	monthly cost
	// unpriced counts the Jobs, and the workloads whose size or replicas are not known.
	unpriced int
	// guessed counts the priced workloads that could as well belong to another cluster.
	guessed int
}

func (t *total) add(r row, prices Prices) {
	cost := prices.costOf(r.Demand)
	if !cost.known || cost.isHourly {
		t.unpriced++
		return
	}
	size, _ := r.Demand.Pod.Size() // it has a cost
	t.size.VCPU += size.VCPU * float64(r.Demand.Replicas)
	t.size.MemoryGiB += size.MemoryGiB * float64(r.Demand.Replicas)
	t.pods, t.least, t.most = t.pods+r.Demand.Replicas, t.least+r.Demand.Least, t.most+r.Demand.Most
	t.monthly.add(cost, 1)
	if r.Doubts.Has(policy.GuessedCluster) {
		t.guessed++
	}
}

// cost is unknown, and not zero, if none of the pods has a monthly price.
func (t *total) cost() cost {
	c := t.monthly
	c.known = t.most > 0 || t.unpriced == 0
	return c
}

func (t *total) leftOut() string {
	if t.unpriced == 0 {
		return ""
	}
	return fmt.Sprintf("%d (Jobs, or size or replicas unknown)", t.unpriced)
}

// totals returns one for each profile of each cluster.
func (r *Report) totals() []*total {
	totals, _ := r.addUp(func(r row) costGroup { return costGroup{r.Cluster, r.profile()} })
	slices.SortFunc(totals, func(a, b *total) int {
		return cmp.Or(strings.Compare(a.cluster.ID, b.cluster.ID), strings.Compare(a.name, b.name))
	})
	return totals
}

// groups returns a total for each group that the user asked for, the dearest first, and the grand total.
func (r *Report) groups() (groups []*total, all *total) {
	groups, all = r.addUp(func(one row) costGroup { return costGroup{name: r.GroupBy.nameOf(one)} })
	slices.SortFunc(groups, func(a, b *total) int {
		return cmp.Or(cmp.Compare(toCents(b.monthly.dollars), toCents(a.monthly.dollars)), strings.Compare(a.name, b.name))
	})
	return groups, all
}

func (r *Report) addUp(groupOf func(row) costGroup) (totals []*total, all *total) {
	type controller struct {
		cluster *policy.Cluster
		policy.Owner
	}
	hasPods := map[controller]bool{}
	for _, cluster := range r.Inventory.Clusters {
		for _, w := range cluster.Workloads {
			if w.Observed() && w.Controller.Kind != "" {
				hasPods[controller{cluster, policy.OwnerOf(w)}] = true
			}
		}
	}
	all = &total{costGroup: costGroup{name: grandTotal}}
	index := map[costGroup]*total{}
	for row := range r.rows() {
		// A controller whose pods are there would count them twice.
		if !row.Bound() || !row.Observed() && hasPods[controller{row.Cluster, policy.OwnerOf(row.Workload)}] {
			continue
		}
		key := groupOf(row)
		if index[key] == nil {
			index[key] = &total{costGroup: key}
			totals = append(totals, index[key])
		}
		index[key].add(row, r.Prices)
		all.add(row, r.Prices)
	}
	return totals, all
}

func (r *Report) groupsTable() *table {
	t := &table{header: []string{r.GroupBy.text, "Pods", "vCPU", "GiB", "Cost", "Not in the total", "Note"}}
	groups, all := r.groups()
	for _, sum := range append(groups, all) {
		var note string
		if sum.guessed > 0 {
			note = fmt.Sprintf("%d counted in a cluster that is a guess", sum.guessed)
		}
		t.add(sum.name, describePods(sum.least, sum.most), decimal(sum.size.VCPU), decimal(sum.size.MemoryGiB), sum.cost().String(), sum.leftOut(), note)
	}
	return t
}

func decimal(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }
