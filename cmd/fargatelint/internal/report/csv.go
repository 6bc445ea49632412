package report

import (
	"encoding/csv"
	"regexp"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
)

// csvCensus writes a row for each workload, or for each group and the grand total.
func csvCensus(w *Writer, r *Report) error {
	if r.GroupBy.IsSet() {
		return r.csvGroups().writeCSV(w)
	}
	return r.csvWorkloads().writeCSV(w)
}

func (r *Report) csvWorkloads() *table {
	t := &table{header: []string{
		"cluster", "kind", "namespace", "name", "part", "origin", "class", "profile", "pods", "min_pods", "max_pods",
		"pod_vcpu", "pod_memory_gib", "monthly_cost", "min_monthly_cost", "max_monthly_cost", "hourly_cost", "note",
	}}
	for row := range r.rows() {
		if row.Class == policy.Unmatched && !r.ShowAll {
			continue
		}
		var vcpu, memory, hourly string
		if size, fits := row.Demand.Pod.Size(); fits && row.Class != policy.Unmatched {
			vcpu, memory = decimal(size.VCPU), decimal(size.MemoryGiB)
		}
		var price cost
		if row.Bound() {
			price = r.Prices.costOf(row.Demand)
		}
		if _, dollars := price.amounts(); dollars != nil {
			hourly = decimal(*dollars)
		}
		monthly, least, most := price.csvMonthly()
		t.add(clusterTitle(row.Cluster), row.Kind, row.Namespace.String(), row.Name.String(), row.Part(), row.Origin, row.Class.String(), row.profile(),
			csvCount(row.Demand.Replicas), csvCount(row.Demand.Least), csvCount(row.Demand.Most), vcpu, memory, monthly, least, most, hourly, row.note())
	}
	return t
}

func (r *Report) csvGroups() *table {
	t := &table{header: []string{
		r.GroupBy.text, "pods", "min_pods", "max_pods", "vcpu", "memory_gib", "monthly_cost", "min_monthly_cost", "max_monthly_cost", "unpriced", "guessed_cluster",
	}}
	groups, all := r.groups()
	for _, sum := range append(groups, all) {
		monthly, least, most := sum.cost().csvMonthly()
		t.add(sum.name, csvCount(sum.pods), csvCount(sum.least), csvCount(sum.most), decimal(sum.size.VCPU), decimal(sum.size.MemoryGiB),
			monthly, least, most, csvCount(sum.unpriced), csvCount(sum.guessed))
	}
	return t
}

// csvCount leaves the cell empty for a number that is not known.
func csvCount(count int) string {
	if count < 0 {
		return ""
	}
	return strconv.Itoa(count)
}

// csvMonthly returns the monthly amount and the ends of its range, which are empty if there is none.
func (c cost) csvMonthly() (declared, least, most string) {
	if !c.known || c.isHourly {
		return "", "", ""
	}
	cents := func(dollars float64) string { return strconv.FormatFloat(dollars, 'f', 2, 64) }
	return cents(c.dollars), cents(c.atLeast), cents(c.atMost)
}

// writeCSV puts an apostrophe before whatever a spreadsheet would take for a formula.
// That includes the text after a semicolon, at which some split a line into cells.
func (t *table) writeCSV(w *Writer) error {
	formula := regexp.MustCompile(`(^|;)([\pZ"]*[-=+@＝＋－＠])`)
	records := append([][]string{t.header}, t.rows...)
	for _, cells := range records {
		for i, cell := range cells {
			cells[i] = formula.ReplaceAllString(Printable(cell), "$1'$2")
		}
	}
	return csv.NewWriter(w).WriteAll(records)
}
