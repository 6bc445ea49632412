package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// A move is a workload that a change moves, or all the running pods of a controller.
type move struct {
	*policy.Move
	cluster       *policy.Cluster
	subject       string
	before, after string
	// costChange is on Fargate alone: what EC2 costs is not known.
	costChange cost
}

func (r *Report) moves() []*move {
	var moves []*move
	for _, change := range r.Changes {
		moves = append(moves, r.movesIn(&change)...)
	}
	slices.SortStableFunc(moves, func(a, b *move) int {
		return cmp.Or(strings.Compare(a.cluster.ID, b.cluster.ID), strings.Compare(a.subject, b.subject))
	})
	return moves
}

func (r *Report) movesIn(change *policy.Change) []*move {
	type identity struct {
		policy.Owner
		before, after string
	}
	var pods, templates []*move
	ofPods := map[identity]*move{}
	for i := range change.Moves {
		from := &change.Moves[i]
		w := from.Workload
		m := &move{
			Move: from, cluster: change.After, subject: w.Subject(),
			before: destination(from.Previous, from.From, change.Before), after: destination(w, from.To, change.After),
		}
		was, is := r.costOn(change.Before, from.Previous, from.From), r.costOn(change.After, w, from.To)
		m.costChange = is.minus(was)
		key := identity{policy.OwnerOf(w), m.before, m.after}
		switch first := ofPods[key]; {
		case !w.Observed() || w.Controller.Kind == "":
			templates = append(templates, m)
		case first != nil:
			first.costChange.add(m.costChange, 1)
			first.costChange.known = first.costChange.known && m.costChange.known
		default:
			m.subject = w.OwnerSubject()
			ofPods[key], pods = m, append(pods, m)
		}
	}
	// The pods that run say more about the cost than their template does.
	return append(pods, slices.DeleteFunc(templates, func(m *move) bool {
		return ofPods[identity{policy.OwnerOf(m.Workload), m.before, m.after}] != nil
	})...)
}

func (r *Report) costOn(cluster *policy.Cluster, w *policy.Workload, p policy.Placement) cost {
	c := r.Prices.costOf(r.Census.Of(cluster, w).Demand)
	switch {
	case p.Class == policy.Undetermined:
		c.known = false
	case p.Class == policy.Unmatched || p.Class == policy.OnFargate && p.PinHolds == policy.No:
		c = cost{isHourly: c.isHourly, known: true}
	}
	return c
}

func destination(w *policy.Workload, p policy.Placement, cluster *policy.Cluster) string {
	switch {
	case p.Class == policy.Unmatched && cluster.HasNodeFor(w) == policy.No:
		return "nowhere"
	case p.Class == policy.Unmatched && cluster.HasNodeFor(w) == policy.Maybe:
		return "nowhere, as far as the inputs show"
	case p.Class == policy.Unmatched:
		return "EC2"
	case p.Class == policy.OnFargate && p.PinHolds == policy.No:
		return "a profile that does not select it"
	case p.Taker() != nil:
		return "Fargate: " + p.Taker().Profile.Name.String()
	case p.Class == policy.SelectorHit:
		return "Fargate"
	}
	return "not known"
}

func (r *Report) why(m *move) string {
	what := "profile changed"
	switch {
	case r.IsTry:
		return "--try"
	case m.OwnEdit:
		what = "its own edit"
	}
	return withLine(what, m.Cause)
}

func withLine(what string, at policy.Location) string {
	if at.Line == 0 {
		return what
	}
	return fmt.Sprintf("%s at %s:%d", what, at.File, at.Line)
}

// changeTable has the moves, then the other changes in cost, then the totals.
func (r *Report) changeTable() *table {
	t := &table{header: []string{"Cluster", "Workload", "Origin", "Before", "After", "Why", "Fargate cost (list price)"}}
	moves, others := r.moves(), r.costChanges()
	for _, m := range moves {
		t.add(r.clusterColumn(m.cluster), m.Workload.WithPart(m.subject), m.Workload.Origin, m.before, m.after, r.why(m), m.costChange.asChange())
	}
	for _, c := range others {
		t.add(r.clusterColumn(c.cluster), c.workload.WithPart(c.workload.Subject()), c.workload.Origin, c.before, c.after, c.why, c.change.asChange())
	}
	if len(t.rows) == 0 {
		return t
	}
	all, ofCluster := sumChanges(moves, others)
	for _, cluster := range slices.SortedFunc(maps.Keys(ofCluster), func(a, b *policy.Cluster) int { return strings.Compare(a.ID, b.ID) }) {
		if sum := ofCluster[cluster]; len(ofCluster) > 1 {
			t.add(clusterTitle(cluster), "Subtotal", "", "", "", sum.leftOut(), sum.total().asChange())
		}
	}
	t.add("", "Total", "", "", "", all.leftOut(), all.total().asChange())
	return t
}
