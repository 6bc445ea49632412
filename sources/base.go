package sources

import (
	"cmp"
	"context"
	"io/fs"

	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// A Base says what to compare the inputs with.
type Base struct {
	// Ref is a git revision, whose merge base with HEAD is read. If it is empty,
	// the base is the prior state of the plans and previews among the paths.
	Ref string
	// Configure may replace the options for a revision, whose files it is given.
	// Paths, Dir, Root and Fetch stay as they are. It may be nil.
	Configure func(revision fs.FS, opts *Options)
}

// readBase returns nil if there is no base.
func readBase(ctx context.Context, head *side, base *Base) (*side, error) {
	if base == nil {
		return nil, nil
	}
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
