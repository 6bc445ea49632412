package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// A costChange is a workload on Fargate that does not move, but that a change resizes, scales, adds or removes.
type costChange struct {
	cluster            *policy.Cluster
	workload           *policy.Workload
	before, after, why string
	change             cost
}

// A usage is what a workload takes on Fargate, on one side of a change.
type usage struct {
	pods, size string
	cost       cost
}

func (r *Report) usageOf(cluster *policy.Cluster, w *policy.Workload) usage {
	d := r.Census.DemandOf(cluster, w)
	return usage{describePods(d.Least, d.Most), describeSize(d), r.Prices.costOf(d)}
}

func (u usage) String() string { return u.pods + " × " + u.size }

// minus returns the difference of two costs, which is known only if both are.
func (c cost) minus(earlier cost) cost {
	c.add(earlier, -1)
	c.known = c.known && earlier.known
	return c
}

// asChange spells out a difference that is none, so that it cannot be taken for one that is unknown.
func (c cost) asChange() string {
	switch {
	case !c.known:
		return "not known"
	case c.isZero():
		return "no change"
	}
	return c.signed()
}

// isZero allows for the rounding of sums.
func (c cost) isZero() bool { return math.Abs(c.atLeast)+math.Abs(c.atMost) < 1e-9 }

func (r *Report) costChanges() []costChange {
	var all []costChange
	for i := range r.Changes {
		all = append(append(all, r.resized(&r.Changes[i])...), r.addedOrRemoved(&r.Changes[i])...)
	}
	slices.SortStableFunc(all, func(a, b costChange) int {
		return cmp.Or(strings.Compare(a.cluster.ID, b.cluster.ID), strings.Compare(a.workload.Subject(), b.workload.Subject()),
			strings.Compare(a.workload.Origin, b.workload.Origin))
	})
	return all
}

func (r *Report) resized(change *policy.Change) (found []costChange) {
	moved := map[*policy.Workload]bool{}
	for i := range change.Moves {
		moved[change.Moves[i].Workload] = true
	}
	for _, sides := range change.Workloads {
		w := sides[1]
		if moved[w] || w.Observed() || r.Census.DemandOf(change.Before, sides[0]) == r.Census.DemandOf(change.After, w) {
			continue
		}
		was, is := r.usageOf(change.Before, sides[0]), r.usageOf(change.After, w)
		if was.String() == is.String() || !r.Census.Of(change.After, w).Bound() {
			continue
		}
		why := "its replicas and size changed"
		if was.size == is.size {
			why = "its replicas changed"
		} else if was.pods == is.pods {
			why = "its size changed"
		}
		found = append(found, costChange{change.After, w, was.String(), is.String(), why, is.cost.minus(was.cost)})
	}
	return found
}

func (r *Report) addedOrRemoved(change *policy.Change) (found []costChange) {
	paired := map[*policy.Workload]bool{}
	for _, sides := range change.Workloads {
		paired[sides[0]], paired[sides[1]] = true, true
	}
	// A dump says what runs at some time, and not what a change asks for.
	counts := func(cluster *policy.Cluster, w *policy.Workload) bool {
		return !paired[w] && !w.FromCluster && !w.Doubts.Has(policy.SetAside) && r.Census.Of(cluster, w).Bound()
	}
	for _, w := range change.After.Workloads {
		if counts(change.After, w) {
			is := r.usageOf(change.After, w)
			c := costChange{change.After, w, "none", is.String(), "added", is.cost}
			if hidesMore(r.Before, r.Inventory) {
				c.before, c.why, c.change.known = "not known", "added, or not readable before", false
			}
			found = append(found, c)
		}
	}
	for _, w := range change.Before.Workloads {
		if counts(change.Before, w) {
			was := r.usageOf(change.Before, w)
			c := costChange{change.After, w, was.String(), "none", "removed", cost{isHourly: was.cost.isHourly, known: true}.minus(was.cost)}
			if hidesMore(r.Inventory, r.Before) {
				c.after, c.why, c.change.known = "not known", "removed, or no longer readable", false
			}
			found = append(found, c)
		}
	}
	return found
}

// hidesMore reports whether a side has more inputs that could not be read than the other, so that a workload may only seem to be missing.
func hidesMore(side, other *policy.Inventory) bool {
	return len(side.Problems) > len(other.Problems) || len(side.Unresolved) > len(other.Unresolved)
}

// A changeSum adds up monthly differences.
type changeSum struct {
	monthly         cost
	hourly, unknown int
}

func (s *changeSum) add(change cost) {
	switch {
	case !change.known:
		s.unknown++
	case change.isHourly:
		s.hourly++
	default:
		s.monthly.add(change, 1)
	}
}

// total is unknown if all that differs has no monthly price.
func (s *changeSum) total() cost {
	total := s.monthly
	total.known = s.hourly+s.unknown == 0 || !total.isZero()
	return total
}

func (s *changeSum) leftOut() string {
	var parts []string
	if s.hourly > 0 {
		parts = append(parts, fmt.Sprintf("%d priced by the hour", s.hourly))
	}
	if s.unknown > 0 {
		parts = append(parts, fmt.Sprintf("%d not known", s.unknown))
	}
	if len(parts) == 0 {
		return ""
	}
	return "leaves out " + strings.Join(parts, " and ")
}

func sumChanges(moves []*move, others []costChange) (all changeSum, ofCluster map[*policy.Cluster]*changeSum) {
	ofCluster = map[*policy.Cluster]*changeSum{}
	add := func(cluster *policy.Cluster, change cost) {
		if ofCluster[cluster] == nil {
			ofCluster[cluster] = &changeSum{}
		}
		ofCluster[cluster].add(change)
		all.add(change)
	}
	for _, m := range moves {
		add(m.cluster, m.costChange)
	}
	for _, c := range others {
		add(c.cluster, c.change)
	}
	return all, ofCluster
}

type jsonCost struct {
	// MonthlyChange includes the moves, and Unpriced counts what it leaves out.
	MonthlyChange *float64         `json:"monthly_cost_change"`
	ChangeRange   *jsonCostRange   `json:"monthly_cost_change_range,omitzero"`
	Unpriced      int              `json:"unpriced"`
	Changes       []jsonCostChange `json:"changes"`
}

type jsonCostChange struct {
	Subject       string         `json:"subject"`
	Part          string         `json:"part,omitzero"`
	Cluster       *string        `json:"cluster"`
	Origin        *string        `json:"origin"`
	Why           string         `json:"why"`
	MonthlyChange *float64       `json:"monthly_cost_change"`
	HourlyChange  *float64       `json:"hourly_cost_change"`
	ChangeRange   *jsonCostRange `json:"monthly_cost_change_range,omitzero"`
}

// toJSONCost returns nil unless there is a comparison.
func (r *Report) toJSONCost() *jsonCost {
	if r.Before == nil {
		return nil
	}
	others := r.costChanges()
	all, _ := sumChanges(r.moves(), others)
	out := &jsonCost{Unpriced: all.hourly + all.unknown, ChangeRange: all.total().monthlyRange()}
	out.MonthlyChange, _ = all.total().amounts()
	for _, c := range others {
		monthly, hourly := c.change.amounts()
		out.Changes = append(out.Changes, jsonCostChange{
			Subject: c.workload.Subject(), Part: c.workload.Part(), Cluster: clusterName(c.cluster), Origin: orNull(c.workload.Origin), Why: c.why,
			MonthlyChange: monthly, HourlyChange: hourly, ChangeRange: c.change.monthlyRange(),
		})
	}
	return out
}
