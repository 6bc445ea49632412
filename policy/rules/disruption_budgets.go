package rules

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fargatelint/fargatelint/policy"
)

// checkDisruptionBudgets is the part of ignored-setting about budgets that patching overrides.
func checkDisruptionBudgets(s *scope) {
	earlier, reported := map[*placed]*policy.Object{}, map[*placed]bool{}
	for _, budget := range s.objects.byKind["PodDisruptionBudget"] {
		selected := s.selectedByBudget(budget)
		blocking := s.blockingField(budget, selected)
		for _, p := range selected {
			other, field := earlier[p], blocking
			earlier[p] = budget
			fault := "allows no eviction"
			if field == "" && other != nil && policy.Equal(other.Name, budget.Name) == policy.No {
				field, fault = "selector", fmt.Sprintf("allows no eviction, as %q selects the pods too", other.Name)
			}
			if field == "" || !p.isBound() || reported[p] {
				continue
			}
			reported[p] = true
			s.reportWorkload(p, Finding{
				cause:   "PodDisruptionBudget",
				Message: fmt.Sprintf(`has the PodDisruptionBudget %q, which %s, so patching deletes its pods by force ("EKS Fargate Pod Scheduled Termination")`, budget.Name, fault),
				Fix:     "give the pods one budget that lets one of them go, such as maxUnavailable: 1",
				At:      Place{policy.Locate(budget.Source, "spec", field), "patching overrides this"},
				Related: append([]Place{{p.Locate(), "this runs on Fargate"}}, relateSelector(p.Placement)...),
			})
		}
	}
}

// selectedByBudget leaves out the workloads of other overlays and releases, which have budgets of their own.
func (s *scope) selectedByBudget(budget *policy.Object) []*placed {
	selector := budget.Data.Get("spec", "selector")
	if selector == nil {
		return nil
	}
	selected := s.selectedBy(budget.Namespace, selector)
	isOwn := func(p *placed) bool { return p.Origin == budget.Origin }
	if slices.ContainsFunc(selected, isOwn) {
		return slices.DeleteFunc(selected, func(p *placed) bool { return !isOwn(p) })
	}
	return selected
}

// blockingField returns the field of a budget that is certain to allow no eviction, or "".
func (s *scope) blockingField(budget *policy.Object, selected []*placed) string {
	if most := budget.Data.Scalar("spec", "maxUnavailable"); most.Is("0") || most.Is("0%") {
		return "maxUnavailable"
	}
	least := budget.Data.Scalar("spec", "minAvailable")
	if least.Is("100%") {
		return "minAvailable"
	}
	pods := 0
	for _, p := range selected {
		demand := s.sizer.Demand(p.Workload)
		if demand.Most < 0 || demand.IsHourly || p.Observed() {
			return ""
		}
		pods += demand.Most
	}
	needed, err := intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(least.Text)), pods, true)
	if err != nil || !least.IsKnown() || pods == 0 || needed < pods {
		return ""
	}
	return "minAvailable"
}
