package sources

import (
	"context"
	"maps"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/child"
	"github.com/fargatelint/fargatelint/sources/internal/remote/fetch"
	"github.com/fargatelint/fargatelint/sources/internal/stage/discover"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// A side is the inputs as they are, or as they were before a change.
type side struct {
	opts Options
	disk *workspace.Disk
	// revision is set for a base from git, and is then also fs.
	revision *workspace.Revision
	fs       workspace.FS
	files    *read.Files
	// fetcher is nil without --fetch. Both sides of a change share it.
	fetcher *fetch.Fetcher
	// withoutDefaults leaves the variables of Terraform roots without their defaults.
	withoutDefaults bool
	// usesOtherRoots is set once a root has looked for another among all those of the repository.
	usesOtherRoots *atomic.Bool
	// links is [side.findLinks], for use once the side has been read.
	links func() map[string]string

	scopes                  []*group.Scope
	filesRead, filesSkipped int
	// matched holds the names that the globs of the configuration gave.
	matched map[string]bool
	// others are the files in which to look for a program, if no profile is read.
	others []string
}

// isBase reports whether this is the side before the change, where a path may be missing.
func (s *side) isBase() bool { return s.files.WorkingTree != nil }

// name returns the name in the tree of a path from the options.
func (s *side) name(path string) string {
	if path == stdinPath {
		return read.Stdin
	}
	name := s.disk.Name(absolute(s.opts.Dir, path))
	if s.revision != nil {
		return s.revision.EarlierName(name)
	}
	return name
}

func (s *side) names(paths []string) []string {
	names := make([]string, len(paths))
	for i, path := range paths {
		names[i] = s.name(path)
	}
	return names
}

// matches is names for paths that may be globs. One that exists as it is written, or that matches nothing, stays.
func (s *side) matches(paths []string) (names []string) {
	for _, name := range s.names(paths) {
		found := []string{name}
		if _, err := s.fs.Stat(name); err != nil && strings.ContainsAny(name, "*?[{") {
			if matched, _ := doublestar.Glob(s.fs, name, doublestar.WithNoFollow()); len(matched) > 0 {
				found = discover.Inputs(s.fs, matched)
				maps.Copy(s.matched, workspace.SetOf(found))
			}
		}
		names = append(names, found...)
	}
	return names
}

// newSide returns a side that has yet to be read. workingTree is nil unless it is a base.
func newSide(opts Options, disk *workspace.Disk, fetcher *fetch.Fetcher, status *workspace.Status, revision *workspace.Revision, workingTree *read.Files) *side {
	s := &side{opts: opts, disk: disk, revision: revision, fs: disk, fetcher: fetcher, usesOtherRoots: &atomic.Bool{}}
	s.links = sync.OnceValue(s.findLinks)
	isUntracked := status.IsUntracked
	if revision != nil {
		s.fs, isUntracked = revision, revision.IsUntracked
	}
	s.files = &read.Files{
		Tree: &filetext.Tree{
			FS: s.fs, Root: filepath.ToSlash(disk.Root), Run: &limits.Run{},
			Untracked: func(name string) bool { return name == read.Stdin || isUntracked(name) },
		},
		Status: status, Stdin: opts.Stdin, WorkingTree: workingTree, HasNoRevision: workingTree != nil && revision == nil,
	}
	return s
}

// over returns the same side, which has yet to be read from other files.
func (s *side) over(files *read.Files) *side {
	other := *s
	other.files = files
	return &other
}

func (s *side) read(ctx context.Context) error {
	s.mountFetched(ctx)
	ctx = child.CountTimeouts(ctx)
	for {
		if err := s.readScopes(ctx); err != nil || !s.files.ForgetPastLimit() {
			return err
		}
	}
}

// plans returns the files that hold a plan, a preview or a state.
func (s *side) plans() map[string]bool {
	names := map[string]bool{}
	for _, scope := range s.scopes {
		for _, u := range scope.Units {
			if u.IsSnapshot && u.Kind == input.FileUnit {
				names[u.Name] = true
			}
		}
	}
	return names
}

// group finds the side's clusters. base is nil unless there is a side before this one.
func (s *side) group(liveProfiles []*policy.Profile, base *group.Grouping) *group.Grouping {
	opts := group.Options{
		Profiles: s.opts.Profiles, Cluster: s.opts.Cluster, FargateOnly: s.opts.FargateOnly,
		EKSCluster: s.opts.EKS.Cluster, LiveProfiles: liveProfiles, Paths: workspace.SetOf(s.names(s.opts.Paths)), Title: func(name string) string { return name },
	}
	for _, other := range s.opts.OtherClusters {
		if other.FargateOnly != nil {
			opts.Statements = append(opts.Statements, group.Statement{Name: other.Name, Profiles: workspace.SetOf(s.names(other.Profiles)), FargateOnly: *other.FargateOnly})
		}
	}
	if s.revision != nil {
		opts.Title = s.revision.LaterName
	}
	return group.New(s.scopes, opts, base)
}
