package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/engine"
	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/report"
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/policy/rules"
	"github.com/fargatelint/fargatelint/sources"
)

type watching struct {
	inputs  inputFlags
	options sources.WatchOptions
	format  string
}

func (a *App) watchCommand() *cobra.Command {
	var w watching
	cmd := &cobra.Command{
		Use:   "watch [PATH...]",
		Short: "Follow the gaps of a live cluster as they open and close",
		Long: `Follow a live cluster, and print a line whenever a gap opens or closes. A gap is a pod
that a profile selects, and that is not on Fargate. The profiles are read once, at the start.

With --until-clean it is a gate for after a deploy: the exit status is 0 once no gap remains, or
3 at the timeout, with the commands that would close the rest.`,
		Example: `  fargatelint watch infra
  fargatelint watch --eks-cluster prod --until-clean --timeout 10m
  fargatelint watch -p web:shop --live-namespace shop --format json`,
		RunE: func(cmd *cobra.Command, paths []string) error { return w.run(cmd.Context(), a, paths) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&w.options.UntilClean, "until-clean", false, "end as soon as no gap remains")
	flags.StringVar(&w.format, "format", "text", "the `format` of the lines: text, or json for JSON Lines")
	registerScope(flags, &w.options.LiveScope)
	flags.BoolVar(&w.options.Cached, "cached", false, "take the first list from the API server's cache, which may be stale")
	w.inputs.register(cmd)
	timeout := flags.Lookup("timeout")
	w.inputs.Timeout, timeout.DefValue, timeout.Usage = 0, "0s", "end after this `time`, with status 3 if a gap remains (default: never)"
	return cmd
}

func (w *watching) run(ctx context.Context, a *App, paths []string) error {
	if w.format != "text" && w.format != "json" {
		return fmt.Errorf("--format %q: use text or json", w.format)
	}
	if w.inputs.Timeout < 0 {
		return errors.New("--timeout cannot be negative")
	}
	started := time.Now()
	cluster, err := w.load(ctx, a, paths)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	if w.inputs.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, started.Add(w.inputs.Timeout))
		defer cancel()
	}

	log := report.NewGapLog(a.Stdout, cluster, w.format == "json", wantsColour(a.Stdout))
	var writeErr error
	w.options.Notice = func(line string) { a.say("%s", line) }
	w.options.Changed = func(pod *policy.Workload, open bool) {
		writeErr = cmp.Or(writeErr, log.Change(time.Now(), pod, open))
		if writeErr != nil {
			stop()
		}
	}
	remaining, err := sources.Watch(ctx, cluster, w.options)
	if err != nil {
		return cmp.Or(outputError(writeErr), err)
	}
	if err := log.End(time.Now(), remaining); err != nil {
		return outputError(err)
	}
	// Ctrl-C is the usual end of a plain watch, but must not open a gate.
	if len(remaining) > 0 && (w.options.UntilClean || errors.Is(ctx.Err(), context.DeadlineExceeded)) {
		return exitError{status: exitFindings}
	}
	return nil
}

// load reads the profiles and the ignores. It refuses profiles that were not all read.
func (w *watching) load(ctx context.Context, a *App, paths []string) (*policy.Cluster, error) {
	flagged, file, err := w.inputs.resolve(a, paths)
	if err != nil {
		return nil, err
	}
	result, err := engine.Run(ctx, engine.Request{Sources: file.Sources(flagged), Rules: file.RuleOptions(rules.Options{})})
	if err != nil {
		return nil, err
	}
	r := &report.Report{Result: result}
	a.reportInputs(r, true)
	if err := outcome(r, func(*rules.Finding) bool { return false }); err != nil {
		return nil, err
	}
	cluster, err := watchedCluster(r.Inventory.Clusters, flagged.EKS.Cluster)
	if err != nil {
		return nil, err
	}
	w.options.Ignored = func(pod *policy.Workload, annotated []policy.Ignore) bool {
		return !result.CountsAsGap(cluster.Profiles, pod, annotated)
	}
	return cluster, nil
}

// watchedCluster returns the one cluster to which the live pods belong.
func watchedCluster(clusters []*policy.Cluster, eksName string) (*policy.Cluster, error) {
	asked := func(c *policy.Cluster) bool { return eksName != "" && c.Name.Is(eksName) }
	isAsked := slices.ContainsFunc(clusters, asked)
	var candidates []*policy.Cluster
	var ids []string
	for _, c := range clusters {
		if asked(c) || !isAsked && (len(c.Profiles) > 0 || c.Created || c.IsNamed()) {
			candidates, ids = append(candidates, c), append(ids, c.ID)
		}
	}
	switch {
	case len(candidates) != 1:
		return nil, fmt.Errorf("the inputs have several clusters; say which to watch with --cluster: %s", strings.Join(ids, ", "))
	case len(candidates[0].Profiles) == 0:
		return nil, exitError{exitMissing, "no Fargate profile was read for cluster " + ids[0]}
	}
	return candidates[0], nil
}
