package lang

import (
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// The limits on evaluation. docs/limits.md lists them.
var (
	valueSize       = limits.Limit{Name: "computed value size", Max: 16 << 20, Unit: "bytes"}
	evaluationSteps = limits.Limit{Name: "Terraform evaluation", Max: 5_000_000, Unit: "steps"}
	stepsOfARun     = limits.Limit{Name: "total Terraform evaluation", Max: 15_000_000, Unit: "steps in one run"}
	referenceDepth  = limits.Limit{Name: "Terraform reference depth", Max: 5000, Unit: "levels"}
	hclSize         = limits.Limit{Name: "HCL file size", Max: 4 << 20, Unit: "bytes"}
	hclNesting      = limits.Limit{Name: "HCL nesting", Max: 1000, Unit: "levels"}
	numberLength    = limits.Limit{Name: "number length", Max: 1000, Unit: "digits"}
	templateLength  = limits.Limit{Name: "HCL template parsing", Max: 5_000_000, Unit: "steps"}
)

const (
	// stepsAllowed is a root's allowance toward stepsOfARun. Large public roots take under half of it.
	stepsAllowed = 100_000
	// itemSize is what each value counts for toward valueSize, besides its text.
	itemSize = 32
	// bytesPerStep turns work on a whole value into steps.
	bytesPerStep = 32
	// bytesPerScan does so for work that only reads a text.
	bytesPerScan = 1024
	// maxExponent bounds numbers, in bits, so that their digits are few.
	maxExponent = 1100
)
