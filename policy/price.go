package policy

import "cmp"

// HoursAMonth is the length of a month in a bill.
const HoursAMonth = 730

// Prices are in dollars an hour.
type Prices struct {
	VCPU, GB float64
}

// OrList replaces each zero by the list price of Fargate on Linux and x86 in us-east-1.
func (p Prices) OrList() Prices {
	return Prices{VCPU: cmp.Or(p.VCPU, 0.04048), GB: cmp.Or(p.GB, 0.004445)}
}

// Hourly returns what a pod of some size costs in an hour.
func (p Prices) Hourly(size Size) float64 { return size.VCPU*p.VCPU + size.MemoryGiB*p.GB }
