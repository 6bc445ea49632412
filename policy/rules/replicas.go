package rules

import (
	"cmp"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
)

// Replicas is the number of pods that a workload asks for. All the numbers are negative if it is not known.
type Replicas struct {
	// Declared is held between Least and Most.
	Declared, Least, Most int
	// IsScaled is set if an autoscaler or an operator chooses the number.
	IsScaled bool
}

func exactly(count int) Replicas { return Replicas{Declared: count, Least: count, Most: count} }

func between(least, most, declared int) Replicas {
	if least < 0 || most < least {
		return Replicas{Declared: -1, Least: -1, Most: -1, IsScaled: true}
	}
	return Replicas{Declared: min(max(declared, least), most), Least: least, Most: most, IsScaled: true}
}

func (r Replicas) plus(other Replicas) Replicas {
	sum := Replicas{Declared: r.Declared + other.Declared, Least: r.Least + other.Least, Most: r.Most + other.Most}
	if r.Declared < 0 || other.Declared < 0 {
		sum = exactly(-1)
	}
	sum.IsScaled = r.IsScaled || other.IsScaled
	return sum
}

// A target is a workload that an autoscaler or a Rollout names, in one overlay, release or root.
type target struct {
	policy.Owner
	origin string
}

func targetOf(kind string, meta *policy.Meta) policy.Owner {
	return policy.Owner{Namespace: meta.Namespace.String(), Controller: policy.Controller{Kind: kind, Name: meta.Name.String()}}
}

func metaOf(w *policy.Workload) *policy.Meta {
	return &policy.Meta{Name: w.Name, Namespace: w.Namespace, Origin: w.Origin, Source: w.Source}
}

// referrers holds objects by the workload that they name.
type referrers map[policy.Owner]*byOrigin[policy.Object]

// workloadReference returns the field in which an autoscaler or a Rollout names a workload.
func workloadReference(o *policy.Object) *policy.Data {
	return cmp.Or(o.Data.Get("spec", "scaleTargetRef"), o.Data.Get("spec", "workloadRef"))
}

func (r referrers) add(o *policy.Object, defaultKind string) {
	named := workloadReference(o)
	key := targetOf(cmp.Or(named.Scalar("kind").Text, defaultKind), &policy.Meta{Namespace: o.Namespace, Name: named.Scalar("name")})
	r[key] = r[key].with(o, o.Origin)
}

// naming returns the objects that may name a workload, and whether all are certain to.
func (s *Sizer) naming(among referrers, kind string, meta *policy.Meta) (found []*policy.Object, isCertain bool) {
	key, isCertain := targetOf(kind, meta), true
	for _, o := range among[key].nearest(meta, func(o *policy.Object) *policy.Meta { return &o.Meta }) {
		// Names that are unknown or hidden print alike, and another overlay's object is for its own copy of the workload.
		isSame := min(policy.Equal(o.Namespace, meta.Namespace), policy.Equal(workloadReference(o).Scalar("name"), meta.Name))
		if isSame == policy.No || o.Origin != meta.Origin && s.hasOwnTarget[target{key, o.Origin}] {
			continue
		}
		found = append(found, o)
		isCertain = isCertain && isSame == policy.Yes && o.Uncertain == nil
	}
	return found, isCertain
}

// Replicas returns how many pods are made from the template of w.
func (s *Sizer) Replicas(w *policy.Workload) Replicas {
	own := exactly(w.Replicas)
	if operator := w.Operator(); operator.IsScaled {
		own = between(operator.Least, operator.Most, w.Replicas)
	}
	if len(s.autoscalers)+len(s.rollouts) == 0 || w.Kind == "Pod" || w.Part() != "" {
		return own
	}
	own = s.scaled(own, w.Kind, metaOf(w))
	rollouts, isCertain := s.naming(s.rollouts, w.Kind, metaOf(w))
	if !isCertain {
		return exactly(-1)
	}
	borrowed := exactly(0)
	for _, rollout := range rollouts {
		declared := exactly(replicaCount(rollout.Data.Scalar("spec", "replicas"), 1))
		borrowed = borrowed.plus(s.scaled(declared, rollout.Kind, &rollout.Meta))
		switch scaleDown := workloadReference(rollout).Scalar("scaleDown"); {
		case !scaleDown.IsKnown():
			own = exactly(-1)
		case scaleDown.Is("onsuccess"), scaleDown.Is("progressively"):
			own = exactly(0)
		}
	}
	return own.plus(borrowed)
}

// scaled returns the range that autoscalers allow a workload, or unscaled if it has none.
func (s *Sizer) scaled(unscaled Replicas, kind string, meta *policy.Meta) Replicas {
	autoscalers, isCertain := s.naming(s.autoscalers, kind, meta)
	if len(autoscalers) == 0 {
		return unscaled
	}
	least, most := rangeOf(autoscalers[0])
	for _, other := range autoscalers[1:] {
		from, to := rangeOf(other)
		isCertain = isCertain && from == least && to == most
	}
	if !isCertain {
		least = -1
	}
	return between(least, most, unscaled.Declared)
}

// rangeOf returns the ends of an autoscaler's range. One that is not known is negative.
func rangeOf(autoscaler *policy.Object) (least, most int) {
	spec := autoscaler.Data.Get("spec")
	if autoscaler.Kind != "ScaledObject" {
		return replicaCount(spec.Scalar("minReplicas"), 1), replicaCount(spec.Scalar("maxReplicas"), -1)
	}
	if paused := autoscaler.Data.Scalar("metadata", "annotations", "autoscaling.keda.sh/paused-replicas"); !paused.Is("") {
		return replicaCount(paused, -1), replicaCount(paused, -1)
	}
	least = replicaCount(spec.Scalar("minReplicaCount"), 0)
	// KEDA scales to zero only by a trigger of its own. CPU and memory are left to a HorizontalPodAutoscaler.
	if !hasEventTrigger(spec) && least == 0 {
		least = 1
	}
	return replicaCount(spec.Scalar("idleReplicaCount"), least), replicaCount(spec.Scalar("maxReplicaCount"), 100)
}

func hasEventTrigger(spec *policy.Data) bool {
	for _, trigger := range spec.List("triggers") {
		if kind := trigger.Scalar("type"); !kind.Is("cpu") && !kind.Is("memory") {
			return true
		}
	}
	return spec.Scalar("triggers").Unknown != nil
}

func replicaCount(written policy.Value, unset int) int {
	if written.Is("") {
		return unset
	}
	if count, err := strconv.ParseInt(written.Text, 10, 32); err == nil && written.IsKnown() {
		return int(count)
	}
	return -1
}
