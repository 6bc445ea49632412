package rules

import (
	"fmt"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var noRequests = Rule{
	ID: "no-requests", Severity: Notice,
	Summary:       "A pod gets the smallest size because it asks for nothing",
	Explanation:   `A pod with no request, limit or LimitRange default gets 0.25 vCPU and 0.5 GB, and is throttled or OOMKilled at that size. Request what it needs at its peak.`,
	Evidence:      "EKS User Guide (fargate-pod-configuration), aws-otel/aws-otel.github.io#416.",
	checkWorkload: checkNoRequests,
}

func checkNoRequests(s *scope, p *placed) {
	asks := func(c policy.Container) bool { return !c.OmitsCPU || !c.OmitsMemory }
	first := slices.IndexFunc(p.Pod.Containers, func(c policy.Container) bool { return !c.Init })
	if !p.isBound() || first < 0 || slices.ContainsFunc(p.Pod.Containers, asks) {
		return
	}
	pod := s.sizer.Pod(p.Workload)
	size, known := pod.Size()
	smallest, _ := policy.Resources{}.Size()
	if requests := pod.Requests(); !known || size != smallest || requests.MilliCPU+requests.MemoryBytes > 0 {
		return
	}
	container := p.Pod.Containers[first].Path
	f := Finding{
		Message: fmt.Sprintf("requests no CPU or memory, so it gets only %s, and is throttled or OOMKilled above that", size),
		Fix:     "request what it needs at its peak" + p.inValue(append(slices.Clip(container), "resources")...),
		At:      Place{p.LocateInPod(container...), "no resources here"},
		Related: relateSelector(p.Placement),
	}
	f.doubt(described(p.Workload))
	s.reportWorkload(p, f)
}
