package rules

import (
	"fmt"

	"github.com/fargatelint/fargatelint/policy"
)

var sizeStep = Rule{
	ID: "size-step", Severity: Notice,
	Summary:      "A pod pays for the next size only because of Fargate's overhead",
	Explanation:  `Fargate adds 256 MiB to a pod's memory request and rounds up, so a round request such as 8Gi costs the next size. The finding says what to request, and what that saves in a month.`,
	Evidence:     "EKS User Guide (fargate-pod-configuration).",
	checkCluster: checkSizeSteps,
}

// A step is the size that a workload's pods are billed for, and the one that would do but for the overhead.
type step struct {
	*placed
	billed, smaller policy.Size
	requestedBytes  int64
	// hourly is the difference in price for one pod.
	hourly float64
}

// stepOf returns the step of p, if it has one.
func (s *scope) stepOf(p *placed) (step, bool) {
	if !p.isBound() {
		return step{}, false
	}
	pod := s.sizer.Pod(p.Workload)
	size, known := pod.Size()
	bare := pod.Requests()
	bought, _ := bare.Size() // an observed pod may have been given another
	requested := bare.MemoryBytes
	bare.MemoryBytes -= policy.Overhead
	smaller, _ := bare.Size()
	prices := s.Prices.OrList()
	return step{p, size, smaller, requested, prices.Hourly(size) - prices.Hourly(smaller)}, known && smaller != size && bought == size
}

// A saving is what the smaller size would save over some pods.
type saving struct {
	// hourly is for one of them, on average.
	hourly      float64
	least, most int
	isHourly    bool
}

func (v saving) String() string {
	monthly := v.hourly * policy.HoursAMonth
	switch {
	case v.isHourly:
		return fmt.Sprintf("$%.4f an hour for each pod", v.hourly)
	case v.most <= 0:
		return fmt.Sprintf("$%.2f a month for each pod", monthly)
	case v.least != v.most:
		return fmt.Sprintf("$%.2f to $%.2f a month over %d to %d pods", monthly*float64(v.least), monthly*float64(v.most), v.least, v.most)
	case v.most == 1:
		return fmt.Sprintf("$%.2f a month", monthly)
	}
	return fmt.Sprintf("$%.2f a month over %d pods", monthly*float64(v.most), v.most)
}

func checkSizeSteps(s *scope) {
	// The running pods of one controller become one finding, so they are added up first.
	type sum struct {
		pods   int
		hourly float64
	}
	running := map[policy.Owner]sum{}
	var steps []step
	for i := range s.workloads {
		found, isStep := s.stepOf(&s.workloads[i])
		if !isStep {
			continue
		}
		steps = append(steps, found)
		if found.Observed() {
			owner := policy.OwnerOf(found.Workload)
			running[owner] = sum{running[owner].pods + found.count, running[owner].hourly + found.hourly*float64(found.count)}
		}
	}
	for _, found := range steps {
		demand := s.sizer.Demand(found.Workload)
		saved := saving{found.hourly, demand.Least, demand.Most, demand.IsHourly}
		if found.Observed() {
			all := running[policy.OwnerOf(found.Workload)]
			saved = saving{all.hourly / float64(all.pods), all.pods, all.pods, demand.IsHourly}
		}
		s.reportSizeStep(found, saved)
	}
}

func (s *scope) reportSizeStep(found step, saved saving) {
	most := int64(found.smaller.MemoryGiB*gib) - policy.Overhead
	at, inValue := s.largestRequest(found.placed, "memory")
	s.reportWorkload(found.placed, Finding{
		Message: fmt.Sprintf("is billed for %s rather than %s, only because Fargate adds 256 MiB to its %d MiB; the smaller size would save %s",
			found.billed, found.smaller, found.requestedBytes/mib, saved),
		Fix:     fmt.Sprintf("request at most %dMi of memory in all", most/mib) + inValue,
		At:      at,
		Related: relateSelector(found.Placement),
	})
}
