package sources

import (
	"cmp"
	"context"
	"io/fs"
	"maps"
	"path"
	"reflect"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/limits/parallel"
	"github.com/fargatelint/fargatelint/sources/internal/stage/discover"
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

// readSides reads the working tree, and returns the base, which is nil if there is none.
func readSides(ctx context.Context, head *side, base *Base) (*side, error) {
	if base == nil {
		return nil, head.read(ctx)
	}
	// Git lists the revision while the working tree is read.
	opened := parallel.Start(func() (*workspace.Revision, error) {
		if base.Ref == "" {
			return nil, nil
		}
		return workspace.OpenRevision(ctx, head.disk, head.files.Status, base.Ref)
	})
	err := head.read(ctx)
	revision, revisionErr := opened()
	if revision != nil {
		defer func() { _ = revision.Close() }() // all that it gave has been read by then
	}
	if err := cmp.Or(err, revisionErr); err != nil {
		return nil, err
	}
	return readBase(ctx, head, base, revision)
}

// readBase reads the side before the change. revision is nil if that is only the prior state of some plans.
func readBase(ctx context.Context, head *side, base *Base, revision *workspace.Revision) (*side, error) {
	usesPlans := base.Ref == "" || base.PriorState
	if usesPlans && len(head.plans()) == 0 {
		return nil, failure.Failf(ErrUsage, "--prior-state needs a plan (terraform show -json) or a Pulumi preview among the paths")
	}
	if revision == nil {
		earlier := newSide(head.opts, head.disk, head.fetcher, head.files.Status, nil, head.files)
		return earlier, earlier.read(ctx)
	}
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
	hasSameRoots := !head.usesOtherRoots.Load() || slices.Equal(head.allRootDirs(), earlier.allRootDirs())
	if hasSameRoots && reflect.DeepEqual(opts, head.opts) {
		earlier.files.Reuse(revision)
	}
	err := earlier.read(ctx)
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

// uncompared returns a doubt for each part of the change that the two sides do not show.
func (s *side) uncompared() (doubts []*policy.Doubt) {
	if s.revision == nil {
		return nil
	}
	isExcluded := s.search(nil, nil).IsExcluded
	for _, dir := range slices.DeleteFunc(s.revision.LostSubmodules(), isExcluded) {
		doubts = append(doubts, &policy.Doubt{
			Kind: policy.Unreadable, Ref: "the change to " + dir,
			Cause:  "the change to the submodule " + dir + " cannot be compared, since this clone does not have it at both commits",
			Remedy: "check it out with its history (git submodule update --init --no-recommend-shallow, or fetch-depth: 0), or leave it out with --exclude",
			Origin: policy.Location{File: ".gitmodules", Line: 1, Column: 1},
		})
	}
	names := slices.DeleteFunc(s.revision.ChangedButAbsent(), func(name string) bool { return !discover.IsData(name) || isExcluded(name) })
	if len(names) > 0 {
		doubts = append(doubts, &policy.Doubt{
			Kind: policy.Unreadable, Ref: "the change outside the sparse checkout",
			Cause:  "the change touches files outside the sparse checkout, such as " + names[0],
			Remedy: "add their folders with git sparse-checkout add, if they hold profiles or workloads",
			Origin: policy.Location{File: names[0], Line: 1, Column: 1},
		})
	}
	return doubts
}
