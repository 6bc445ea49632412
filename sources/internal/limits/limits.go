// Package limits bounds the work that an untrusted input can cause.
package limits

import (
	"fmt"

	"github.com/fargatelint/fargatelint/policy"
)

// A Limit is a bound, and the error for an input past it. docs/limits.md lists them all.
type Limit struct {
	Name string
	Max  int
	Unit string
}

// The limits that several readers share.
var (
	FileSize       = Limit{"file size", 128 << 20, "bytes"}
	Nesting        = Limit{"nesting", 200, "levels"}
	AliasExpansion = Limit{"YAML alias expansion", 1_000_000, "values"}
	AliasesOfARun  = Limit{"total YAML alias expansion", 2_000_000, "values in one run"}
	DocumentValues = Limit{"document size", 5_000_000, "values"}
	PatternLength  = Limit{"pattern length", 1024, "characters"}
)

func (l Limit) Error() string {
	return fmt.Sprintf("the input is past the %s limit of %d %s", l.Name, l.Max, l.Unit)
}

// Problem reports that the input at origin is past the limit.
func (l Limit) Problem(origin policy.Locator) policy.Problem {
	return policy.Problem{Kind: policy.PastLimit, Message: l.Error(), Fix: "make it smaller, or leave it out with --exclude", Origin: origin}
}
