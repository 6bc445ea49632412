package rules

import (
	"fmt"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/internal/patterns"
)

var invalidInput = Rule{
	ID: "invalid-input", Severity: Error, traits: MalformedInput,
	Summary: "An input is malformed, past a limit, or nothing that fargatelint knows",
	Explanation: `A workload or profile that cannot be read cannot be checked. Correct the file, or exclude it. The other inputs are still checked.

It is an error, with exit status 65, if the input bears on Fargate or is past a limit. Otherwise it is a warning in a Terraform root with Kubernetes or Helm resources, and a notice elsewhere. To fail on all of them, set the rule to error in .fargatelint.yaml.`,
	Evidence:    "The inputs.",
	checkInputs: checkInvalidInputs,
}

func checkInvalidInputs(s *scope) {
	// A file that the base had under another name has the same digest.
	wasMalformed := map[string]bool{}
	for i := 0; s.base != nil && i < len(s.base.Problems); i++ {
		problem := &s.base.Problems[i]
		wasMalformed[policy.Locate(problem.Origin).File], wasMalformed[problem.Digest] = true, problem.Digest != ""
	}
	for _, problem := range s.inventory.Problems {
		at := policy.Locate(problem.Origin)
		f := Finding{
			Subject: problem.Subject, Message: problem.Message, Fix: problem.Fix, Repair: problem.Repair,
			cause: problem.Message + "\x00" + at.File, merging: merging{sameAs: problem.Message + "\x00" + problem.Digest}, At: Place{Location: at},
		}
		if s.base == nil || wasMalformed[at.File] || wasMalformed[problem.Digest] {
			f.Severity = [...]Severity{policy.No: Error, policy.Maybe: Warning, policy.Yes: Notice}[problem.Unrelated]
		}
		if problem.Kind == policy.PastLimit || problem.Kind == policy.FetchFailed {
			f.traits = alwaysNew
		}
		s.report(f)
	}
}

// reportExhaustedSearch says that overlap and shadowing were not decided in full.
func reportExhaustedSearch(s *scope) {
	if s.search.Exhausted() {
		s.rule = &invalidInput
		s.report(Finding{
			Message: fmt.Sprintf("the selectors are past the overlap search limit of %d steps", patterns.SearchSteps),
			Fix:     "use fewer wildcards", At: Place{Location: policy.Locate(s.cluster.Profiles[0].Origin)},
		})
	}
}
