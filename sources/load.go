// Package sources finds and reads the profiles and workloads under some paths,
// and sorts them into clusters.
//
// The inputs may be untrusted. The network is used only if [Options.EKS], [Options.Live]
// or [Options.Fetch] is set, and no program is run but git and the calling one:
// charts and overlays are rendered by a child process of the current
// executable, which this package takes over before its main function starts.
package sources

import (
	"cmp"
	"context"
	"io/fs"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/format/eksapi"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
)

// Load reads the inputs.
func Load(ctx context.Context, opts Options) (*policy.Inventory, error) {
	inputs, err := Read(ctx, opts, nil)
	return inputs.After, err
}

// A Base says what to compare the inputs with.
type Base struct {
	// Ref is a git revision, whose merge base with HEAD is read. If it is empty,
	// the base is the prior state of the plans and previews among the paths.
	Ref string
	// Configure may replace the options for a revision, whose files it is given.
	// Paths, Dir, Root and Fetch stay as they are. It may be nil.
	Configure func(revision fs.FS, opts *Options)
}

// Inputs are the result of a load, and what it takes to repeat one over edited files.
type Inputs struct {
	// After is the inputs as they are. Before is nil unless there is a base.
	Before, After *policy.Inventory

	// What comes from the base, AWS and the cluster is read once.
	head         *side
	base         *group.Grouping
	liveProfiles []*policy.Profile
	live         input.Result
	// profilesOf is nil unless After has other profiles than were read.
	profilesOf func(*policy.Cluster) []*policy.Profile
}

// Read is [Load] for a caller that compares the inputs with a base, or that may want [Inputs.Edited].
// What git does not hold, such as a dump or standard input, is on both sides of a comparison.
func Read(ctx context.Context, opts Options, base *Base) (in Inputs, err error) {
	if in.head, err = readWorkingTree(ctx, opts); err != nil {
		return Inputs{}, err
	}
	var earlier *side
	if base != nil {
		if earlier, err = readBase(ctx, in.head, *base); err != nil {
			return Inputs{}, err
		}
	}
	if err := opts.Live.validate(); err != nil {
		return Inputs{}, err
	}
	if in.liveProfiles, err = fetchProfiles(ctx, &opts); err != nil {
		return Inputs{}, err
	}
	var candidates []*policy.Cluster
	if earlier != nil {
		in.base = earlier.group(in.liveProfiles, nil)
		candidates = in.base.LiveCandidates()
	}
	clusters := in.head.group(in.liveProfiles, in.base)
	if err := clusters.Validate(); err != nil {
		return Inputs{}, err
	}
	if opts.Live != nil {
		ctx, cancel := opts.withTimeout(ctx)
		defer cancel()
		if in.live, err = readLive(ctx, opts.Live, append(clusters.LiveCandidates(), candidates...)); err != nil {
			return Inputs{}, err
		}
	}
	if in.After = in.after(clusters); earlier != nil {
		in.Before = earlier.inventory(in.base, in.live)
		in.noteBaseFailures()
	}
	return in, nil
}

func readBase(ctx context.Context, head *side, base Base) (*side, error) {
	if base.Ref == "" {
		if !head.hasSnapshot() {
			return nil, failure.Failf(ErrUsage, "--prior-state needs a plan (terraform show -json) or a Pulumi preview among the paths")
		}
		earlier := newSide(head.opts, head.disk, head.fetcher, head.files.Status, nil, head.files)
		return earlier, earlier.read(ctx)
	}
	revision, err := workspace.OpenRevision(ctx, head.disk, head.files.Status, base.Ref)
	if err != nil {
		return nil, err
	}
	defer func() { _ = revision.Close() }() // all that it gave has been read by then
	opts := head.opts
	if base.Configure != nil {
		base.Configure(revision, &opts)
		opts.Paths, opts.Dir = head.opts.Paths, head.opts.Dir
	}
	earlier := newSide(opts, head.disk, head.fetcher, head.files.Status, revision, head.files)
	for _, file := range opts.valueFiles() {
		revision.UseWorkingTree(earlier.name(file))
	}
	err = earlier.read(ctx)
	return earlier, cmp.Or(revision.Err(), err)
}

func (o *Options) withTimeout(ctx context.Context) (context.Context, context.CancelFunc) {
	if o.Timeout <= 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeout(ctx, o.Timeout)
}

func fetchProfiles(ctx context.Context, opts *Options) ([]*policy.Profile, error) {
	if opts.EKS.Cluster == "" {
		return nil, nil
	}
	ctx, cancel := opts.withTimeout(ctx)
	defer cancel()
	return eksapi.Fetch(ctx, eksapi.Options(opts.EKS))
}
