package rules

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// An Entry is a workload in one cluster, with where its pods run and what they ask for.
type Entry struct {
	*policy.Workload
	policy.Placement
	Cluster *policy.Cluster
	Demand  Demand
}

// Bound reports whether the pods are on Fargate, or certain to go there.
func (e Entry) Bound() bool { return e.IsBound(e.Workload) }

// A Demand is the pods that a workload asks for.
type Demand struct {
	// Pod has the default requests of its namespace.
	Pod *policy.Pod
	// Replicas is the declared number, held between Least and Most. All are negative if they are not known.
	Replicas, Least, Most int
	// IsScaled is set if it has an autoscaler, and IsHourly if its running time is not known.
	IsScaled, IsHourly bool
}

// Demand returns what w asks for.
func (s *Sizer) Demand(w *policy.Workload) Demand {
	owner := w.Owner().Kind
	replicas := s.Replicas(w)
	return Demand{
		Pod: s.Pod(w), Replicas: replicas.Declared, Least: replicas.Least, Most: replicas.Most, IsScaled: replicas.IsScaled,
		IsHourly: owner == "Job" || owner == "CronJob" || w.Finished() || w.Operator().Completes,
	}
}

// A Census places and sizes workloads, so that no report has to. The zero value is ready for use.
type Census struct {
	sizers map[*policy.Cluster]*Sizer
}

// Of returns the entry of one workload.
func (c *Census) Of(cluster *policy.Cluster, w *policy.Workload) Entry {
	return Entry{w, cluster.Place(w), cluster, c.DemandOf(cluster, w)}
}

// DemandOf returns what one workload asks for, wherever it runs.
func (c *Census) DemandOf(cluster *policy.Cluster, w *policy.Workload) Demand {
	return c.sizerOf(cluster).Demand(w)
}

func (c *Census) sizerOf(cluster *policy.Cluster) *Sizer {
	if c.sizers == nil {
		c.sizers = map[*policy.Cluster]*Sizer{}
	}
	if c.sizers[cluster] == nil {
		c.sizers[cluster] = NewSizer(cluster)
	}
	return c.sizers[cluster]
}

// All returns the entries of an inventory by cluster, namespace and name. It places each
// workload anew, which costs less than holding the placements of a large dump.
func (c *Census) All(inventory *policy.Inventory) iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for _, cluster := range inventory.Clusters {
			var previous Entry
			for _, w := range slices.SortedStableFunc(slices.Values(cluster.Workloads), byName) {
				next := Entry{w, previous.Placement, cluster, c.DemandOf(cluster, w)}
				isReplica := previous.Workload != nil && previous.Pod == w.Pod && previous.Namespace == w.Namespace
				if !isReplica {
					next.Placement = cluster.Place(w)
				}
				previous = next
				if !yield(next) {
					return
				}
			}
		}
	}
}

func byName(a, b *policy.Workload) int {
	return cmp.Or(strings.Compare(a.Namespace.Text, b.Namespace.Text), strings.Compare(a.Name.Text, b.Name.Text),
		strings.Compare(a.Kind, b.Kind), strings.Compare(a.Origin, b.Origin))
}
