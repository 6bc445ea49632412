package rules

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

var oversizedPod = Rule{
	ID: "oversized-pod", Severity: Error, traits: keepsPending,
	Summary:       "A pod bound for Fargate needs more than Fargate's largest size",
	Explanation:   `The largest size is 16 vCPU and 120 GiB, of which Fargate keeps 256 MiB, with 175 GiB of ephemeral storage. A pod that needs more stays Pending. Request less, or keep it off Fargate.`,
	Evidence:      "EKS User Guide (fargate-pod-configuration), and public reports.",
	checkWorkload: checkOversizedPod,
}

const (
	mib = 1 << 20
	gib = 1 << 30
)

func checkOversizedPod(s *scope, p *placed) {
	if !s.hasYetToStart(p) {
		return
	}
	needs := s.sizer.Pod(p.Workload).Requests()
	report := func(resource, says string) {
		at, inValue := s.largestRequest(p, resource)
		f := Finding{cause: resource, Message: "will stay Pending: it needs " + says, Fix: "request less" + inValue, At: at}
		// Another overlay's LimitRange may never meet this workload.
		if d := s.sizer.defaultFor(p.Workload, resource); d != nil && fitsFargate(p.Pod.Requests()) && !d.isCertainFor(p.Workload) {
			f.doubt(onCondition(d.limitRange.Origin, "if the LimitRange of "+d.limitRange.Origin+" applies to it"))
		}
		s.reportOnFargate(p, f)
	}
	if !fitsFargate(policy.Resources{MilliCPU: needs.MilliCPU}) {
		report("cpu", fmt.Sprintf("%g vCPU, and Fargate has at most 16", float64(needs.MilliCPU)/1000))
	}
	if !fitsFargate(policy.Resources{MemoryBytes: needs.MemoryBytes}) {
		report("memory", fmt.Sprintf("%.5g GiB of memory with Fargate's own 256 MiB, and Fargate has at most 120", float64(needs.MemoryBytes+policy.Overhead)/gib))
	}
	if !fitsFargate(policy.Resources{StorageBytes: needs.StorageBytes}) {
		report("ephemeral-storage", fmt.Sprintf("%.5g GiB of ephemeral storage, and Fargate has at most 175", float64(needs.StorageBytes)/gib))
	}
}

func fitsFargate(needs policy.Resources) bool {
	_, hasSize := needs.Size()
	return hasSize && needs.StorageBytes <= policy.MaxStorageBytes
}

// largestRequest finds what counts most for a resource: a request, the limit that stands in for it, or a LimitRange's default.
// inValue is the end of a fix that names a chart's value for it.
func (s *scope) largestRequest(p *placed, name string) (at Place, inValue string) {
	r := sizedResources[slices.IndexFunc(sizedResources, func(r sizedResource) bool { return r.name == name })]
	largest := slices.MaxFunc(s.sizer.Pod(p.Workload).Containers, func(a, b policy.Container) int { return cmp.Compare(*r.request(&a), *r.request(&b)) })
	resources := append(slices.Clip(largest.Path), "resources")
	inValue = p.inValue(resources...)
	if r.omits(&largest) && *r.request(&largest) > 0 {
		return Place{policy.Locate(s.sizer.defaultFor(p.Workload, name).written.Origin), "the largest request is this default"}, inValue
	}
	locate := func(steps ...string) policy.Location { return p.LocateInPod(slices.Concat(resources, steps)...) }
	// A field that is missing is located at its parent.
	if request := locate("requests", name); request != locate("requests") {
		return Place{request, "the largest request"}, inValue
	}
	return Place{locate("limits", name), "the largest request"}, inValue
}
