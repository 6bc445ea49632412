package rules

import (
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// RestartCommand returns the shell command that recycles an observed pod. For a
// pod with no controller, which nothing would bring back, a comment says so.
func RestartCommand(w *policy.Workload) string {
	kubectl := "kubectl -n " + policy.ShellWord(w.Namespace.String())
	switch owner := w.Controller; owner.Kind {
	case "Deployment", "StatefulSet":
		return kubectl + " rollout restart " + policy.ShellWord(strings.ToLower(owner.Kind)+"/"+owner.Name)
	case "":
		return kubectl + " delete " + policy.ShellWord("pod/"+w.Name.String()) + " # no controller: create it again yourself"
	}
	return kubectl + " delete " + policy.ShellWord("pod/"+w.Name.String())
}
