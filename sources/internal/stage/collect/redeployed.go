package collect

import (
	"reflect"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/stage/assign"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
)

// withoutRedeployed drops a workload of a command if the cluster has it already, with no more doubts. A pipeline,
// a Makefile and a script often deploy the same chart. Of a chart that was not read, a declared release is the one to keep.
func withoutRedeployed(workloads []*policy.Workload, byCommand map[*policy.Workload]bool) []*policy.Workload {
	if len(byCommand) == 0 {
		return workloads
	}
	// doubts counts those that lower a finding.
	doubts := func(w *policy.Workload) int { return len(w.Doubts.Without(policy.GuessedNamespace)) }
	ordered := slices.Clone(workloads)
	slices.SortStableFunc(ordered, func(a, b *policy.Workload) int { return doubts(a) - doubts(b) })
	kept := map[policy.Owner][]*policy.Workload{}
	for _, w := range workloads {
		if !byCommand[w] && !w.FromCluster {
			kept[ownName(w)] = append(kept[ownName(w)], w)
		}
	}
	dropped := map[*policy.Workload]bool{}
	for _, w := range ordered {
		if !byCommand[w] {
			continue
		}
		dropped[w] = slices.ContainsFunc(kept[ownName(w)], func(other *policy.Workload) bool {
			isUnread := w.Unread() != nil || w.Assumed != nil
			givesWay := isUnread && doubts(other) < doubts(w) || w.Unread() != nil && other.Unread() != nil
			return givesWay || doubts(other) <= doubts(w) && isAlike(reflect.ValueOf(w.Pod), reflect.ValueOf(other.Pod))
		})
		if !dropped[w] {
			kept[ownName(w)] = append(kept[ownName(w)], w)
		}
	}
	return slices.DeleteFunc(workloads, func(w *policy.Workload) bool { return dropped[w] })
}

// leavesFargate reports whether a profile may take a part in the assumed namespace, and none in those that commands give it instead.
func leavesFargate(d *assign.Deployment) bool {
	mayTake := func(namespaces ...policy.Value) bool {
		return slices.ContainsFunc(d.Clusters, func(owner *group.Cluster) bool { return owner.MayTake(namespaces) })
	}
	return mayTake(policy.Known(d.Scope.Namespace)) && !mayTake(d.DisplacedBy...)
}

// isAlike is [reflect.DeepEqual] for the parts of a pod, but for where each was written and why it is unknown.
func isAlike(a, b reflect.Value) bool {
	switch a.Kind() {
	case reflect.Interface:
		return a.Type() == reflect.TypeFor[policy.Locator]() || reflect.DeepEqual(a.Interface(), b.Interface())
	case reflect.Pointer:
		if a.IsNil() || b.IsNil() || a.Type() == reflect.TypeFor[*policy.Doubt]() {
			return a.IsNil() == b.IsNil()
		}
		return isAlike(a.Elem(), b.Elem())
	case reflect.Slice:
		isSame := a.Len() == b.Len()
		for i := 0; isSame && i < a.Len(); i++ {
			isSame = isAlike(a.Index(i), b.Index(i))
		}
		return isSame
	case reflect.Struct:
		isSame := true
		for i := 0; isSame && i < a.NumField(); i++ {
			isSame = isAlike(a.Field(i), b.Field(i))
		}
		return isSame
	case reflect.Map:
		return reflect.DeepEqual(a.Interface(), b.Interface())
	}
	return a.Equal(b)
}
