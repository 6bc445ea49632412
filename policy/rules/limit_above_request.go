package rules

import (
	"fmt"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var limitAboveRequest = Rule{
	ID: "limit-above-request", Severity: Notice,
	Summary:       "A container's limit is above the size that the pod's requests buy",
	Explanation:   `Fargate sizes a pod by its requests alone, with nothing spare to burst into. A container is throttled or OOMKilled at that size, whatever its limit says. Request what it needs at its peak, or lower the limit.`,
	Evidence:      "Inferred from the EKS User Guide (fargate-pod-configuration). In 2022 such CPU limits also kept containers from starting (fluxcd/flux2#3138, aws/containers-roadmap#1864).",
	checkWorkload: checkLimitAboveRequest,
}

func checkLimitAboveRequest(s *scope, p *placed) {
	if !p.isBound() {
		return
	}
	size, known := s.sizer.Pod(p.Workload).Size()
	if !known {
		return
	}
	report := func(resource, symptom, unit string, bought float64, limit func(policy.Resources) float64) {
		i := slices.IndexFunc(p.Pod.Containers, func(c policy.Container) bool { return limit(c.Limits) > bought })
		if i < 0 {
			return
		}
		container := &p.Pod.Containers[i]
		path := append(slices.Clip(container.Path), "resources", "limits", resource)
		f := Finding{
			cause: resource,
			Message: fmt.Sprintf("can be %s below its %s limit of %.4g %s (container %s): its requests buy only %s",
				symptom, resource, limit(container.Limits), unit, container.Name, size),
			Fix:     "request what the container needs at its peak, or lower the limit" + p.inValue(path[:len(path)-2]...),
			At:      Place{p.LocateInPod(path...), "never reached"},
			Related: relateSelector(p.Placement),
		}
		f.doubt(described(p.Workload))
		s.reportWorkload(p, f)
	}
	report("cpu", "throttled", "vCPU", size.VCPU, func(r policy.Resources) float64 { return float64(r.MilliCPU) / 1000 })
	report("memory", "OOMKilled", "GiB", size.MemoryGiB, func(r policy.Resources) float64 { return float64(r.MemoryBytes) / gib })
}
