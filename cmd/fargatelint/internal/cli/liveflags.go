package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/fargatelint/fargatelint/sources"
)

// registerScope adds the flags that --live and watch share.
func registerScope(flags *pflag.FlagSet, scope *sources.LiveScope) {
	flags.StringVar(&scope.Kubeconfig, "kubeconfig", "", "the kubeconfig `file` (default: as kubectl finds it)")
	flags.StringVar(&scope.Context, "context", "", "the `name` of the kubeconfig's context")
	flags.StringArrayVar(&scope.Namespaces, "live-namespace", nil, "read only this `namespace` of the cluster; repeat it for more")
	flags.StringVarP(&scope.Selector, "selector", "l", "", "read only what a label `selector` matches")
	flags.StringVar(&scope.FieldSelector, "field-selector", "", "read only what a field `selector` matches")
}

// liveFlags say what to list from a cluster.
type liveFlags struct {
	sources.LiveOptions
	enabled bool
	// details are the flags that mean nothing without --live.
	details *pflag.FlagSet
}

func (f *liveFlags) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.enabled, "live", false, "also list the pods of the Kubernetes cluster")
	f.details = pflag.NewFlagSet("live", pflag.ContinueOnError)
	f.details.SortFlags = false
	registerScope(f.details, &f.LiveScope)
	f.details.BoolVar(&f.GapsOnly, "gaps-only", false, "list only the pods that a profile may match and that are not on Fargate")
	f.details.StringSliceVar(&f.Resources, "resource", nil, "list these instead of pods, as `PLURAL.GROUP`; add \"pods\" for both")
	f.details.IntVar(&f.PageSize, "page-size", 0, "list this `number` of objects at a time (default 500)")
	f.details.BoolVar(&f.Cached, "cached", false, "list from the API server's cache, which may be stale")
	f.details.StringVar(&f.ResourceVersion, "resource-version", "", "list a state that is not older than this `version`")
	f.details.StringVar(&f.ResourceVersionMatch, "resource-version-match", "", "`how` to take --resource-version: NotOlderThan (the default) or Exact")
	cmd.Flags().AddFlagSet(f.details)
}

// options returns nil without --live.
func (f *liveFlags) options(a *App) (*sources.LiveOptions, error) {
	if !f.enabled {
		var err error
		f.details.VisitAll(func(flag *pflag.Flag) {
			if flag.Changed && err == nil {
				err = errors.New("--" + flag.Name + " needs --live")
			}
		})
		return nil, err
	}
	opts := f.LiveOptions
	opts.Notice = func(line string) { a.say("%s", line) }
	if isTerminal(a.Stderr) {
		opts.Progress = a.progressLine()
	}
	return &opts, nil
}

// progressLine keeps a count on one line of a terminal, and wipes it at 0.
func (a *App) progressLine() func(count int) {
	width := 0
	return func(count int) {
		line := ""
		if count > 0 {
			line = fmt.Sprintf("fargatelint: %d objects listed so far", count)
		}
		width = max(width, len(line))
		if width > 0 {
			fmt.Fprintf(a.Stderr, "%-*s\r", width, line)
		}
	}
}
