package sources

import (
	"context"

	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/remote/fetch"
)

// FetchOptions say how remote charts, modules and Kustomize resources are fetched. The inputs
// choose the addresses, so only public ones are reached, and only by HTTPS.
type FetchOptions struct {
	// Hosts, each HOST or HOST:PORT, may be private or loopback, and may be reached by HTTP and SSH.
	Hosts []string
	// CacheDir keeps pinned versions between runs. The default is in [os.UserCacheDir].
	CacheDir string
	// Progress is told of each source that is not in the cache, one call at a time. It may be nil.
	Progress func(source string)
}

// newFetcher returns nil unless the options ask for fetching.
func newFetcher(ctx context.Context, opts *Options) (*fetch.Fetcher, error) {
	if opts.Fetch == nil {
		return nil, nil
	}
	dir := opts.Fetch.CacheDir
	if dir != "" {
		dir = absolute(opts.Dir, dir)
	}
	return fetch.New(fetch.Options{
		Hosts: opts.Fetch.Hosts, RemoteHosts: workspace.RemoteHosts(ctx, opts.Root),
		CacheDir: dir, Timeout: opts.Timeout, Progress: opts.Fetch.Progress,
	})
}

// mountFetched lets the side's readers ask for the clone's other commits, and for remote sources if the options do.
func (s *side) mountFetched(ctx context.Context) {
	if s.fetcher == nil {
		s.files.Tree.FS = s.files.Status.Commits.Mount(s.fs)
		return
	}
	s.files.Tree.FS = s.files.Status.Commits.Mount(s.fetcher.Mount(s.fs))
	if s.isBase() {
		s.files.Tree.Fetcher = s.fetcher.ForBase(ctx)
	} else {
		s.files.Tree.Fetcher = s.fetcher.ForWorkingTree(ctx)
	}
}
