package collect

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// distinct makes each workload of a cluster count once. It is given copies, which it completes.
func distinct(workloads []*policy.Workload) []*policy.Workload {
	workloads = withoutReplaced(workloads)
	workloads = withoutRepeats(workloads)
	workloads = withoutRendered(workloads)
	return underControllers(workloads)
}

func ownName(w *policy.Workload) policy.Owner {
	return policy.Owner{Namespace: w.Namespace.Text, Controller: policy.Controller{Kind: w.Kind, Name: w.Name.Text}}
}

// withoutRepeats drops an object that two dumps hold in the same state. Two manifests that
// declare one name are both real, so each gets its file as its origin, which tells them apart.
func withoutRepeats(workloads []*policy.Workload) []*policy.Workload {
	type identity struct {
		policy.Owner
		origin, part string
		fromCluster  bool
	}
	first := make(map[identity]*policy.Workload, len(workloads))
	var twins []*policy.Workload
	workloads = slices.DeleteFunc(workloads, func(w *policy.Workload) bool {
		id := identity{Owner: ownName(w), part: w.Part(), fromCluster: w.FromCluster}
		if !w.FromCluster {
			id.origin = w.Origin
		}
		switch twin := first[id]; {
		case twin == nil:
			first[id] = w
		case w.FromCluster:
			return w.UID == twin.UID && w.Name.IsKnown() && isSameState(w, twin)
		default:
			twins = append(twins, twin, w)
		}
		return false
	})
	for _, w := range twins {
		if w.Origin == "" {
			w.Origin = w.Locate().File
		}
	}
	return workloads
}

// underControllers drops a ReplicaSet or Job whose owner is there too, and gives a pod its topmost controller.
func underControllers(workloads []*policy.Workload) []*policy.Workload {
	if !slices.ContainsFunc(workloads, func(w *policy.Workload) bool { return w.Controller.Kind != "" }) {
		return workloads
	}
	controllers := map[policy.Owner]*policy.Workload{}
	for _, w := range workloads {
		if w.Kind != "Pod" && (controllers[ownName(w)] == nil || w.FromCluster) {
			controllers[ownName(w)] = w
		}
	}
	return slices.DeleteFunc(workloads, func(w *policy.Workload) bool {
		if w.Controller.Kind == "" {
			return false
		}
		owner := controllers[policy.OwnerOf(w)]
		if owner != nil && w.Kind == "Pod" {
			w.Controller = owner.Owner() // a Job's pod belongs to the CronJob
		}
		return owner != nil && owner != w && (w.Kind == "ReplicaSet" || w.Kind == "Job")
	})
}

// isSameState compares what decides a placement. Where two dumps disagree, nothing tells which is the later.
func isSameState(a, b *policy.Workload) bool {
	same := func(x, y policy.Label) bool { return x.Key.Text == y.Key.Text && x.Value.Text == y.Value.Text }
	return a.Phase == b.Phase && slices.EqualFunc(a.Pod.Labels.Items, b.Pod.Labels.Items, same) &&
		slices.EqualFunc(a.Pod.Annotations.Items, b.Pod.Annotations.Items, same)
}

// withoutRendered drops the stand-in for a remote chart or application whose
// real workloads were piped in or dumped. Charts label those with the release's name.
func withoutRendered(workloads []*policy.Workload) []*policy.Workload {
	isStandIn := func(w *policy.Workload) bool { return w.Unread() != nil }
	if !slices.ContainsFunc(workloads, isStandIn) {
		return workloads
	}
	rendered := map[[2]string]bool{}
	for _, w := range workloads {
		for _, label := range slices.Concat(w.ObjectLabels.Items, w.Pod.Labels.Items) {
			if (label.Key.Is("app.kubernetes.io/instance") || label.Key.Is("release")) && label.Value.IsKnown() && w.Namespace.IsKnown() {
				rendered[[2]string{w.Namespace.Text, label.Value.Text}] = true
			}
		}
	}
	return slices.DeleteFunc(workloads, func(w *policy.Workload) bool {
		return isStandIn(w) && w.Name.IsKnown() && w.Namespace.IsKnown() && rendered[[2]string{w.Namespace.Text, w.Name.Text}]
	})
}
