package cli

import (
	"github.com/spf13/cobra"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/engine"
	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/report"
	"github.com/fargatelint/fargatelint/policy/rules"
)

func (a *App) censusCommand() *cobra.Command {
	c := &reporting{view: report.Census}
	cmd := c.command(a, &cobra.Command{
		Use:   "census [PATH...]",
		Short: "List the workloads on, or possibly bound for, Fargate",
		Long: `List the workloads on, or possibly bound for, Fargate, with their profile, size and estimated cost.

The exit status is 3 while a pod that a profile selects is not on Fargate.`,
		Example: `  fargatelint census
  fargatelint census --all --format json
  fargatelint census --group-by label:team --format csv
  kubectl get pods -A -o json | fargatelint census - --eks-cluster prod`,
	}, func(r *report.Report, f *rules.Finding) bool {
		return engine.IsGap(f) && !f.Existing && r.FailOn != rules.Off
	})
	cmd.Flags().BoolVar(&c.showAll, "all", false, "also list the workloads that stay off Fargate")
	cmd.Flags().Var(&c.groupBy, "group-by", "add up pods, size and cost by a `field`: namespace, profile, cluster or label:KEY")
	return cmd
}
