package sources

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"

	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
)

// A Base says what to compare the inputs with.
type Base struct {
	// Ref is a git revision, whose merge base with HEAD is read. If it is empty,
	// the base is the prior state of the plans and previews among the paths.
	Ref string
	// PriorState takes what the plans start from even where git holds an earlier copy of them.
	PriorState bool
	// Configure may replace the options for a revision, whose files it is given.
	// Paths, Dir, Root and Fetch stay as they are. It may be nil.
	Configure func(revision fs.FS, opts *Options)
}

// readBase returns nil if there is no base.
func readBase(ctx context.Context, head *side, base *Base) (*side, error) {
	if base == nil {
		return nil, nil
	}
	usesPlans := base.Ref == "" || base.PriorState
	if usesPlans && len(head.plans()) == 0 {
		return nil, failure.Failf(ErrUsage, "--prior-state needs a plan (terraform show -json) or a Pulumi preview among the paths")
	}
	if base.Ref == "" {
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
	if usesPlans {
		earlier.files.Plans = head.plans()
	}
	for _, file := range opts.valueFiles() {
		revision.UseWorkingTree(earlier.name(file))
	}
	err = earlier.read(ctx)
	return earlier, cmp.Or(revision.Err(), err)
}

// undated returns a test for the files of which a plan cannot tell what they held before: all that are read besides the plans.
func undated(scopes []*group.Scope) func(file string) bool {
	names, rootDirs := map[string]bool{}, map[string]bool{}
	for _, scope := range scopes {
		for _, u := range scope.Units {
			switch {
			case u.IsSnapshot:
			case u.Kind == input.RootUnit:
				maps.Copy(rootDirs, workspace.SetOf(append([]string{u.Name}, u.Modules...)))
			default:
				names[u.Name] = u.Name != "."
			}
			maps.Copy(names, workspace.SetOf(u.Claims))
		}
	}
	return func(file string) bool {
		if readers.KindOf(file) == input.RootUnit {
			return rootDirs[path.Dir(file)]
		}
		return workspace.HasAncestor(names, file)
	}
}
