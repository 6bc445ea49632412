// Package fetch gets remote charts, Terraform modules and Kustomize resources for --fetch.
//
// The addresses come from an untrusted input, so every connection goes through package guard.
// What is fetched is never unpacked on disk: it is kept as one zip file, and read from memory.
package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	goversion "github.com/hashicorp/go-version"

	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
	"github.com/fargatelint/fargatelint/sources/internal/remote/fetch/guard"
)

var (
	downloadSize = limits.Limit{Name: "download size", Max: 256 << 20, Unit: "bytes"}
	indexSize    = limits.Limit{Name: "index size", Max: 64 << 20, Unit: "bytes"}
	unpackedSize = limits.Limit{Name: "unpacked size", Max: 512 << 20, Unit: "bytes"}
	fileCount    = limits.Limit{Name: "fetched files", Max: 100_000, Unit: "files and directories"}
	pathDepth    = limits.Limit{Name: "fetched path depth", Max: 64, Unit: "levels"}
	sourceCount  = limits.Limit{Name: "remote sources", Max: 1000, Unit: "sources"}
	totalSize    = limits.Limit{Name: "total fetched size", Max: 1 << 30, Unit: "bytes"}
)

const (
	defaultTimeout = 2 * time.Minute
	sideBySide     = 8
	mostRedirects  = 10
)

// Options are those of [New].
type Options struct {
	// Hosts may be private, and may be reached by HTTP and SSH.
	Hosts []string
	// RemoteHosts are those of the repository's git remotes. git's credential helpers may be asked about them.
	RemoteHosts []string
	// CacheDir is in the user's cache directory by default.
	CacheDir string
	// Timeout bounds each source.
	Timeout time.Duration
	// Progress is told of each source that is not in the cache, one call at a time. It may be nil.
	Progress func(source string)
}

// A Fetcher fetches each source once. It is safe for concurrent use.
type Fetcher struct {
	guard       *guard.Guard
	remoteHosts []string
	transport   http.RoundTripper
	cache       cache
	timeout     time.Duration
	progress    func(source string)

	slots          chan struct{}
	count, size    atomic.Int64
	names          memo[remote.Source, remote.Fetched]
	callers        callers
	bundles        memo[string, *bundle]
	chartIndexes   memo[string, *chartIndex]
	registries     memo[string, moduleRegistry]
	moduleVersions memo[string, []*goversion.Version]
	// mounted holds each bundle by the name of its directory under [remote.Root].
	mounted sync.Map
}

// New returns a fetcher. It makes no request.
func New(opts Options) (*Fetcher, error) {
	g, err := guard.New(opts.Hosts)
	if err != nil {
		return nil, failure.Failf(failure.ErrUsage, "--fetch-host: %v", err)
	}
	if opts.CacheDir == "" {
		opts.CacheDir, err = os.UserCacheDir()
		opts.CacheDir = filepath.Join(opts.CacheDir, "fargatelint")
	}
	if err == nil {
		err = os.MkdirAll(opts.CacheDir, 0o700)
	}
	if err != nil {
		return nil, failure.Failf(failure.ErrUsage, "there is no cache directory: %v; name one with --cache-dir", err)
	}
	var oneAtATime sync.Mutex
	return &Fetcher{
		guard: g, remoteHosts: opts.RemoteHosts, transport: g.Transport(nil), cache: cache{opts.CacheDir},
		timeout: cmp.Or(max(opts.Timeout, 0), defaultTimeout), slots: make(chan struct{}, sideBySide),
		progress: func(source string) {
			oneAtATime.Lock()
			defer oneAtATime.Unlock()
			if opts.Progress != nil {
				opts.Progress(source)
			}
		},
	}, nil
}

// A job is the fetching of one source.
type job struct {
	*Fetcher
	ctx context.Context
	// announce is called before each use of the network.
	announce func()
	// isPrivate is set once the job has used credentials, or anything that was fetched with some.
	isPrivate *atomic.Bool
}

// Fetch gets a source. The name that it returns is in the file system of [Fetcher.Mount], and its error is a [*remote.Error].
func (f *Fetcher) Fetch(ctx context.Context, source remote.Source) (remote.Fetched, error) {
	source.Caller = "" // one download serves them all
	return f.names.get(source, func() (remote.Fetched, error) {
		if f.count.Add(1) > int64(sourceCount.Max) {
			return remote.Fetched{}, explain(source, sourceCount)
		}
		f.slots <- struct{}{}
		defer func() { <-f.slots }()
		tooSlow := outage{fmt.Errorf("it took more than %v", f.timeout)}
		ctx, cancel := context.WithTimeoutCause(ctx, f.timeout, remedied{tooSlow, "raise --timeout"})
		defer cancel()
		j := job{Fetcher: f, ctx: ctx, announce: sync.OnceFunc(func() { f.progress(source.String()) }), isPrivate: new(atomic.Bool)}
		j.markPrivate(remote.HasSecret(source.Address))
		fetched, err := j.fetch(source)
		if err != nil {
			return remote.Fetched{}, explain(source, cmp.Or(context.Cause(ctx), err))
		}
		return fetched, nil
	})
}

func (j job) markPrivate(hasCredentials bool) {
	if hasCredentials {
		j.isPrivate.Store(true)
	}
}

func (j job) fetch(source remote.Source) (remote.Fetched, error) {
	var b *bundle
	var within string
	var err error
	switch source.Kind {
	case remote.Chart:
		b, err = j.chart(source)
	case remote.Module:
		b, within, err = j.module(source.Address, source.Version, 0)
	case remote.Resource:
		b, within, err = j.resource(source.Address)
	case remote.File:
		b, err = j.file(source.Address)
	}
	if err != nil {
		return remote.Fetched{}, err
	}
	name, err := j.mount(b, within)
	return remote.Fetched{Name: name, HasStaleDigest: b.hasStaleDigest}, err
}

// once returns the bundle for a key from this run, from the cache, or else from download.
func (j job) once(k key, download func() (*bundle, error)) (*bundle, error) {
	b, err := j.bundles.get(k.digest, func() (*bundle, error) { return j.load(k, download) })
	if err != nil {
		return nil, err
	}
	j.markPrivate(b.isPrivate)
	return b, nil
}

func (j job) load(k key, download func() (*bundle, error)) (*bundle, error) {
	b := j.cache.read(k)
	if b == nil {
		if j.size.Load() > int64(totalSize.Max) {
			return nil, totalSize
		}
		var err error
		if b, err = download(); err != nil {
			return nil, cmp.Or(context.Cause(j.ctx), err)
		}
		b.isPrivate = j.isPrivate.Load()
		if b.isPinned {
			j.cache.write(k, b)
		}
	}
	if j.size.Add(int64(len(b.zipped))) > int64(totalSize.Max) {
		return nil, totalSize
	}
	b.name = k.name
	return b, nil
}

// A remedied is an error that the user can do something about.
type remedied struct {
	error
	remedy string
}

func (r remedied) Unwrap() error { return r.error }

// explain words an error of a library, without the URLs and addresses that it quotes.
func explain(source remote.Source, err error) error {
	failed := &remote.Error{Source: source, Reason: err, IsOutage: isOutage(err)}
	if failed.IsOutage {
		failed.Remedy = "run the check again later"
	}
	if r, ok := errors.AsType[remedied](err); ok {
		failed.Reason, failed.Remedy = r.error, r.remedy
	} else if refusal, ok := errors.AsType[*guard.Refusal](err); ok {
		failed.Reason = refusal
		if refusal.Host != "" {
			failed.Remedy = "if you trust that host, pass --fetch-host " + failure.OneLine(refusal.Host)
		}
	} else if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		failed.Reason = errors.New(lookup.Name + " does not resolve")
	} else if network, ok := errors.AsType[*net.OpError](err); ok {
		failed.Reason = errors.New("it cannot be reached: " + strings.TrimPrefix(network.Err.Error(), "connect: "))
	} else if request, ok := errors.AsType[*url.Error](err); ok {
		failed.Reason = request.Err
	}
	return failed
}

// A memo calls a function once for each key.
type memo[K comparable, V any] struct{ calls sync.Map }

func (m *memo[K, V]) get(key K, call func() (V, error)) (V, error) {
	first, _ := m.calls.LoadOrStore(key, sync.OnceValues(call))
	return first.(func() (V, error))()
}
