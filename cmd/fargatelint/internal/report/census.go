package report

import (
	"cmp"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// shouldBeOnFargate is what people are told of a gap.
const shouldBeOnFargate = "should be on Fargate, but is not"

// A row is a workload in one cluster.
type row struct{ rules.Entry }

func (r *Report) rows() iter.Seq[row] {
	return func(yield func(row) bool) {
		for entry := range r.Census.All(r.Inventory) {
			if !yield(row{entry}) {
				return
			}
		}
	}
}

func (r row) profile() string {
	if name, known := r.ProfileName(); known || name.Text != "" {
		return name.String()
	}
	if r.Class == policy.Unmatched {
		return ""
	}
	return "?"
}

func (r row) note() string {
	note := r.placementNote()
	switch {
	case r.Assumed != nil:
		return strings.TrimSuffix("assumed; "+note, "; ")
	case r.Unread() != nil:
		return strings.TrimSuffix("pods not checked; "+note, "; ")
	}
	return note
}

// isStranded reports whether no profile takes the pods, and they may have no node either. That is no news of a DaemonSet.
func (r row) isStranded() bool {
	return r.Class == policy.Unmatched && !r.IsDaemon() && !r.Finished() && r.Cluster.HasNodeFor(r.Workload) != policy.Yes
}

func (r row) placementNote() string {
	switch {
	case r.Finished():
		return "finished"
	case r.IsGap(r.Workload):
		return shouldBeOnFargate
	case r.Class == policy.OnFargate && r.PinHolds == policy.No:
		return "that profile does not select it"
	case r.isStranded():
		return strings.TrimSuffix("runs "+destination(r.Workload, r.Placement, r.Cluster)+"; "+r.Exemption, "; ")
	case len(r.Certain()) > 1 && r.Class == policy.SelectorHit:
		return "matches " + count(len(r.Certain()), "profile")
	}
	return r.Exemption
}

func (r *Report) clusterColumn(cluster *policy.Cluster) string {
	if len(r.Inventory.Clusters) == 1 {
		return ""
	}
	return clusterTitle(cluster)
}

// clusterTitle is the ID as people read it. That of a cluster with no name to show is only a place, such as "@infra".
func clusterTitle(cluster *policy.Cluster) string {
	place, isPlace := strings.CutPrefix(cluster.ID, "@")
	if !isPlace {
		return cluster.ID
	}
	name := cmp.Or(cluster.Name.String(), "(unnamed)")
	if place == "." {
		return name
	}
	return name + cluster.ID
}

func (r *Report) censusTable() *table {
	t := &table{header: []string{"Cluster", "Workload", "Origin", "Class", "Profile", "Size", "Pods", "Cost", "Note"}}
	for row := range r.rows() {
		if row.Class == policy.Unmatched && !r.ShowAll && !row.isStranded() {
			continue
		}
		var size, pods, cost string
		demand := row.Demand
		if row.Class != policy.Unmatched {
			size, pods = describeSize(demand), describePods(demand.Least, demand.Most)
		}
		if row.Bound() {
			cost = r.Prices.costOf(demand).String()
		}
		t.add(r.clusterColumn(row.Cluster), row.WithPart(row.Subject()), row.Origin, row.Class.String(), row.profile(), size, pods, cost, row.note())
	}
	return t
}

func (r *Report) totalsTable() *table {
	t := &table{header: []string{"Cluster", "Profile", "Pods", "Total", "Not in the total"}}
	for _, sum := range r.totals() {
		t.add(r.clusterColumn(sum.cluster), sum.name, describePods(sum.least, sum.most), sum.cost().String(), sum.leftOut())
	}
	return t
}

func textCensus(w *Writer, r *Report) error {
	if r.GroupBy.IsSet() {
		r.groupsTable().writeText(w)
		w.Printf("\n%s\n%s\n", r.Prices.caveat(), r.summary().inputs())
		return nil
	}
	if census := r.censusTable(); len(census.rows) > 0 {
		census.writeText(w)
		w.Printf("\n")
	}
	if totals := r.totalsTable(); len(totals.rows) > 0 {
		totals.writeText(w)
		w.Printf("\n%s\n", r.Prices.caveat())
	}
	w.Printf("%s\n", r.summary().inputs())
	return nil
}

func describeSize(d rules.Demand) string {
	switch size, known := d.Pod.Size(); {
	case known:
		return size.String()
	case d.Pod.UnknownSize == nil:
		return "too large"
	}
	return "?"
}

func describePods(least, most int) string {
	switch {
	case least < 0:
		return "?"
	case least == most:
		return strconv.Itoa(least)
	}
	return fmt.Sprintf("%d to %d", least, most)
}
