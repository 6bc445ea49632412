package report

import (
	"fmt"
	"math"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
)

// Prices are in dollars an hour.
type Prices policy.Prices

func (p Prices) caveat() string {
	return fmt.Sprintf("Costs are list-price estimates: $%g a vCPU-hour, $%g a GB-hour, %d hours a month.", p.VCPU, p.GB, policy.HoursAMonth)
}

// A cost is for a month, or for a Job, whose running time is not known, an hour.
type cost struct {
	// dollars is for the declared replicas, and atLeast and atMost for the ends of an autoscaler's range.
	dollars, atLeast, atMost float64
	isHourly, known          bool
}

func (p Prices) costOf(d rules.Demand) cost {
	size, known := d.Pod.Size()
	c := cost{isHourly: d.IsHourly, known: known && d.Replicas >= 0}
	of := func(replicas int) float64 {
		dollars := policy.Prices(p).Hourly(size) * float64(replicas)
		if c.isHourly {
			return dollars
		}
		return dollars * policy.HoursAMonth
	}
	if c.known {
		c.dollars, c.atLeast, c.atMost = of(d.Replicas), of(d.Least), of(d.Most)
	}
	return c
}

// add adds other so many times, which is -1 for a difference.
func (c *cost) add(other cost, times float64) {
	c.dollars += times * other.dollars
	c.atLeast += times * other.atLeast
	c.atMost += times * other.atMost
}

func (c cost) String() string { return c.format("") }

// signed writes a difference.
func (c cost) signed() string { return c.format("+") }

func (c cost) format(plus string) string {
	if !c.known {
		return "?"
	}
	digits, period := 2, "/month"
	if c.isHourly {
		digits, period = 4, "/hour"
	}
	amount := func(dollars float64) string {
		text := fmt.Sprintf("$%.*f", digits, math.Abs(dollars))
		switch {
		case dollars < 0:
			return "-" + text
		case dollars > 0:
			return plus + text
		}
		return text
	}
	if c.atLeast == c.atMost {
		return amount(c.atLeast) + period
	}
	return amount(c.atLeast) + " to " + amount(c.atMost) + period
}

// A jsonCostRange is a monthly cost, or a change in one, at the two ends of the autoscalers' ranges.
type jsonCostRange struct {
	AtMinReplicas float64 `json:"at_min_replicas"`
	AtMaxReplicas float64 `json:"at_max_replicas"`
}

// monthlyRange returns nil if there is no range.
func (c cost) monthlyRange() *jsonCostRange {
	if !c.known || c.isHourly || c.atLeast == c.atMost {
		return nil
	}
	return &jsonCostRange{toCents(c.atLeast), toCents(c.atMost)}
}

func toCents(dollars float64) float64 { return math.Round(dollars*100) / 100 }

// amounts returns the monthly and the hourly amount for JSON; one at most is set.
func (c cost) amounts() (monthly, hourly *float64) {
	switch {
	case !c.known:
		return nil, nil
	case c.isHourly:
		return nil, new(math.Round(c.dollars*1e6) / 1e6)
	}
	return new(toCents(c.dollars)), nil
}
