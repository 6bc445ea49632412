package sources

import (
	"context"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/remote/live"
)

// WatchOptions say which gaps to follow. They hold no resource version, so that
// a list after a lost connection can never go back to an earlier state.
type WatchOptions struct {
	LiveScope
	// Cached lets the first list take any state that the server has at hand.
	Cached bool
	// UntilClean ends the watch once a fresh list confirms that no gap remains.
	UntilClean bool

	// Ignored reports whether a gap does not count, given the ignores among the
	// pod's annotations. It runs on other goroutines, one call at a time. It may be nil.
	Ignored func(pod *policy.Workload, annotated []policy.Ignore) bool
	// Changed is called when a gap opens or closes, and at first for each that
	// is open. It runs on the goroutine that called [Watch]. It may be nil.
	Changed func(pod *policy.Workload, open bool)
}

// Watch follows the gaps between a cluster's profiles and its live pods until
// ctx ends, and returns those that remain. It rides out a lost connection, but
// if it ends without one, the error is [ErrUnavailable].
func Watch(ctx context.Context, cluster *policy.Cluster, opts WatchOptions) ([]*policy.Workload, error) {
	if err := opts.scope().Validate(); err != nil {
		return nil, err
	}
	client, err := opts.connect()
	if err != nil {
		return nil, err
	}
	queries := opts.scope().GapQueries([]*policy.Cluster{cluster})
	if len(queries) == 0 {
		// A gate that looks at nothing must not pass.
		return nil, failure.Failf(ErrUsage, "there is nothing to watch: no profile selects any of the namespaces asked for")
	}

	// A pod that cannot be read may be a gap, so it ends the watch.
	ctx, abort := context.WithCancel(ctx)
	defer abort()
	var unreadable error
	read := func(raw []byte) (*policy.Workload, bool) {
		result := manifest.ReadPod(raw, nil)
		if len(result.Problems) > 0 {
			unreadable = failure.Failf(ErrUnavailable, "the Kubernetes API server sent a pod that cannot be read: %s", result.Problems[0].Message)
			abort()
			return nil, false
		}
		pod := result.Workloads[0]
		return pod, cluster.Place(pod).IsGap(pod) && (opts.Ignored == nil || !opts.Ignored(pod, result.Ignores))
	}
	changed := opts.Changed
	if changed == nil {
		changed = func(*policy.Workload, bool) {}
	}
	remaining, err := live.Watch(ctx, client, queries, live.WatchParams{Cached: opts.Cached, UntilEmpty: opts.UntilClean}, read, changed)
	if unreadable != nil {
		return nil, unreadable
	}
	return remaining, err
}
