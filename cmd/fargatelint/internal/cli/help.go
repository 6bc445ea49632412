package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// A flagGroup is a heading of the help, and the flags under it.
type flagGroup struct {
	title string
	names []string
}

// flagGroups are listed after the flags that are in none of them, which most runs need.
var flagGroups = []flagGroup{
	{"Checking a change", []string{"base", "prior-state", "try", "allow-moves", "show-existing"}},
	{"Terraform and Helm", []string{"var", "var-file", "workspace", "values", "set", "set-string"}},
	{"Remote sources and AWS", []string{"fetch", "fetch-host", "cache-dir", "eks-cluster", "region", "aws-profile", "timeout"}},
	{"The live cluster", []string{
		"live", "kubeconfig", "context", "live-namespace", "selector", "field-selector", "gaps-only", "resource",
		"page-size", "cached", "resource-version", "resource-version-match",
	}},
}

// groupFlagsInHelp changes the help of a command and of those below it.
func groupFlagsInHelp(root *cobra.Command) {
	cobra.AddTemplateFunc("groupedUsages", groupedUsages)
	root.SetUsageTemplate(strings.Replace(root.UsageTemplate(), ".LocalFlags.FlagUsages", "groupedUsages .LocalFlags", 1))
}

func groupedUsages(flags *pflag.FlagSet) string {
	usagesOf := func(group int) string {
		some := &pflag.FlagSet{}
		flags.VisitAll(func(flag *pflag.Flag) {
			if slices.IndexFunc(flagGroups, func(g flagGroup) bool { return slices.Contains(g.names, flag.Name) }) == group {
				some.AddFlag(flag)
			}
		})
		return some.FlagUsages()
	}
	sections := []string{usagesOf(-1)}
	for i, group := range flagGroups {
		if usages := usagesOf(i); usages != "" {
			sections = append(sections, group.title+":\n"+usages)
		}
	}
	return strings.Join(sections, "\n")
}
