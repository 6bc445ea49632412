package report

import (
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

type jsonSize struct {
	VCPU      float64 `json:"vcpu"`
	MemoryGiB float64 `json:"memory_gib"`
}

type jsonWorkload struct {
	Kind        string    `json:"kind"`
	Namespace   *string   `json:"namespace"`
	Name        string    `json:"name"`
	Part        string    `json:"part,omitzero"`
	Cluster     *string   `json:"cluster"`
	ClusterID   string    `json:"cluster_id"`
	AssignedBy  *string   `json:"assigned_by"`
	Origin      *string   `json:"origin"`
	Class       string    `json:"class"`
	Profile     *string   `json:"profile"`
	Observed    bool      `json:"observed"`
	Assumed     bool      `json:"assumed"`
	Gap         bool      `json:"gap"`
	Size        *jsonSize `json:"size"`
	Replicas    *int      `json:"replicas"`
	MonthlyCost *float64  `json:"monthly_cost"`
	HourlyCost  *float64  `json:"hourly_cost"`

	MinReplicas *int           `json:"min_replicas,omitzero"`
	MaxReplicas *int           `json:"max_replicas,omitzero"`
	CostRange   *jsonCostRange `json:"monthly_cost_range,omitzero"`

	// Labels are those of the pods. A value that is not known is null.
	Labels     map[string]*string `json:"labels"`
	MoreLabels bool               `json:"more_labels,omitzero"`
}

func (r *Report) toJSONWorkload(row row) jsonWorkload {
	side := toJSONSide(row.Placement)
	out := jsonWorkload{
		Kind: row.Kind, Namespace: known(row.Namespace), Name: row.Name.String(), Part: row.Part(),
		Cluster: clusterName(row.Cluster), ClusterID: row.Cluster.ID, AssignedBy: orNull(string(row.By)), Origin: orNull(row.Origin),
		Class: side.Class, Profile: side.Profile, Observed: row.Observed(), Assumed: row.Assumed != nil, Gap: row.IsGap(row.Workload),
	}
	out.Labels, out.MoreLabels = toJSONLabels(row.Pod.Labels)
	demand := row.Demand
	if size, fits := demand.Pod.Size(); fits && row.Class != policy.Unmatched {
		out.Size = new(jsonSize(size))
	}
	if demand.Replicas >= 0 {
		out.Replicas = new(demand.Replicas)
	}
	if demand.Replicas >= 0 && demand.IsScaled {
		out.MinReplicas, out.MaxReplicas = new(demand.Least), new(demand.Most)
	}
	if row.Bound() {
		cost := r.Prices.costOf(demand)
		out.MonthlyCost, out.HourlyCost = cost.amounts()
		out.CostRange = cost.monthlyRange()
	}
	return out
}

// toJSONLabels also reports whether there may be labels whose keys cannot be given.
func toJSONLabels(labels policy.Labels) (byKey map[string]*string, hasMore bool) {
	byKey, hasMore = make(map[string]*string, len(labels.Items)), labels.More != nil
	for _, label := range labels.Items {
		switch {
		case !label.Key.IsKnown() || label.Key.Sensitive:
			hasMore = true
		case label.Uncertain != nil:
			byKey[label.Key.Text] = nil
		default:
			byKey[label.Key.Text] = known(label.Value)
		}
	}
	return byKey, hasMore
}

type jsonGroup struct {
	Name        string   `json:"name"`
	Pods        int      `json:"pods"`
	VCPU        float64  `json:"vcpu"`
	MemoryGiB   float64  `json:"memory_gib"`
	MonthlyCost *float64 `json:"monthly_cost"`
	Unpriced    int      `json:"unpriced"`
	Guessed     int      `json:"guessed_cluster"`

	CostRange *jsonCostRange `json:"monthly_cost_range,omitzero"`
}

func toJSONGroup(sum *total) jsonGroup {
	monthly, _ := sum.cost().amounts()
	return jsonGroup{sum.name, sum.pods, sum.size.VCPU, sum.size.MemoryGiB, monthly, sum.unpriced, sum.guessed, sum.cost().monthlyRange()}
}

// jsonGroups are the members that --group-by adds.
type jsonGroups struct {
	GroupBy string      `json:"group_by,omitzero"`
	Groups  []jsonGroup `json:"groups,omitzero"`
	Total   *jsonGroup  `json:"total,omitzero"`
}

func (r *Report) toJSONGroups() jsonGroups {
	if !r.GroupBy.IsSet() {
		return jsonGroups{}
	}
	groups, all := r.groups()
	out := jsonGroups{r.GroupBy.text, make([]jsonGroup, len(groups)), new(toJSONGroup(all))}
	for i, sum := range groups {
		out.Groups[i] = toJSONGroup(sum)
	}
	return out
}

type jsonTotal struct {
	ClusterID   string   `json:"cluster_id"`
	Profile     *string  `json:"profile"`
	Pods        int      `json:"pods"`
	MonthlyCost *float64 `json:"monthly_cost"`
	Unpriced    int      `json:"unpriced"`

	CostRange *jsonCostRange `json:"monthly_cost_range,omitzero"`
}

func jsonCensus(w *Writer, r *Report) error {
	rows := r.rows()
	var totals []jsonTotal
	for _, sum := range r.totals() {
		monthly, _ := sum.cost().amounts()
		totals = append(totals, jsonTotal{sum.cluster.ID, orNull(strings.TrimPrefix(sum.name, "?")), sum.pods, monthly, sum.unpriced, sum.cost().monthlyRange()})
	}
	return writeJSON(w, struct {
		Version   int                    `json:"version"`
		Workloads lazyList[jsonWorkload] `json:"workloads"`
		Totals    []jsonTotal            `json:"totals"`
		CostBasis string                 `json:"cost_basis"`
		jsonGroups
	}{jsonVersion, func(yield func(jsonWorkload) bool) {
		for row := range rows {
			if !yield(r.toJSONWorkload(row)) {
				return
			}
		}
	}, totals, r.Prices.caveat(), r.toJSONGroups()})
}
