package fetch

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// A site is a server on loopback that records its requests.
type site struct {
	*httptest.Server
	host string

	mu       sync.Mutex
	requests []*http.Request
}

func serve(t *testing.T, handler http.Handler) *site {
	s := newSite(t, handler)
	s.Start()
	return s
}

func newSite(t *testing.T, handler http.Handler) *site {
	s := &site{}
	s.Server = httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.requests = append(s.requests, r.Clone(t.Context()))
		s.mu.Unlock()
		handler.ServeHTTP(w, r)
	}))
	s.host = s.Listener.Addr().String()
	t.Cleanup(s.Close)
	return s
}

// taken returns the requests since the last call.
func (s *site) taken() (requests []*http.Request) {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests, s.requests = s.requests, nil
	return requests
}

// pages are bodies by their path. One that starts with "-> " is a redirect.
type pages map[string]string

func (p pages) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, found := p[r.URL.Path]
	if target, isRedirect := strings.CutPrefix(body, "-> "); isRedirect {
		http.Redirect(w, r, target, http.StatusFound)
	} else if !found {
		http.NotFound(w, r)
	} else {
		_, _ = w.Write([]byte(body))
	}
}

// tgz packs names and contents. A content that starts with "-> " is a link.
func tgz(t *testing.T, pairs ...string) string {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for i := 0; i < len(pairs); i += 2 {
		header, content := &tar.Header{Name: pairs[i], Size: int64(len(pairs[i+1]))}, pairs[i+1]
		if target, isLink := strings.CutPrefix(content, "-> "); isLink {
			header, content = &tar.Header{Name: pairs[i], Typeflag: tar.TypeSymlink, Linkname: target}, ""
		}
		must(t, archive.WriteHeader(header))
		_, err := archive.Write([]byte(content))
		must(t, err)
	}
	must(t, errors.Join(archive.Close(), zipper.Close()))
	return packed.String()
}

func digestOf(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// A user has an empty home directory, a repository, and some allowed hosts.
type user struct {
	t          *testing.T
	home, repo string
	opts       Options
}

func newUser(t *testing.T, hosts ...string) *user {
	u := &user{t: t, home: t.TempDir(), repo: t.TempDir(), opts: Options{Hosts: hosts, CacheDir: t.TempDir()}}
	t.Setenv("HOME", u.home)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for _, name := range strings.Fields("XDG_CONFIG_HOME HELM_CONFIG_HOME HELM_REPOSITORY_CONFIG HELM_REGISTRY_CONFIG DOCKER_CONFIG NETRC TF_CLI_CONFIG_FILE GIT_CONFIG_GLOBAL") {
		t.Setenv(name, "")
		must(t, os.Unsetenv(name))
	}
	return u
}

func (u *user) write(name, text string) string {
	name = filepath.Join(u.home, name)
	must(u.t, errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o700)))
	return name
}

// fetch is one run.
func (u *user) fetch(source remote.Source) (files fs.FS, name string, err error) {
	f, err := New(u.opts)
	must(u.t, err)
	fetched, err := f.Fetch(u.t.Context(), source)
	return f.Mount(workspace.NewDisk(u.repo)), fetched.Name, err
}

// expect fetches a source, and requires a text in one of its files.
func (u *user) expect(source remote.Source, file, want string) {
	u.t.Helper()
	files, name, err := u.fetch(source)
	if err != nil {
		u.t.Error(err)
	} else if got, err := fs.ReadFile(files, path.Join(name, file)); !strings.Contains(string(got), want) {
		u.t.Errorf("%s: %s holds %q (%v), want %q", source, file, got, err, want)
	}
}

// expectFailure requires a text in the reason or the remedy, and no secret.
func (u *user) expectFailure(source remote.Source, want string) {
	u.t.Helper()
	_, _, err := u.fetch(source)
	failed, ok := errors.AsType[*remote.Error](err)
	if !ok {
		u.t.Errorf("%s: got %v, want %q", source, err, want)
	} else if text := failed.Error() + "; " + failed.Remedy; !strings.Contains(text, want) || strings.Contains(text, secret) {
		u.t.Errorf("got %q, want %q and no secret", text, want)
	}
}

const secret = "hunter2"

func chart(address, name, version string) remote.Source {
	return remote.Source{Kind: remote.Chart, Address: address, Name: name, Version: version}
}

func module(address, version string) remote.Source {
	return remote.Source{Kind: remote.Module, Address: address, Version: version}
}

func resource(address string) remote.Source {
	return remote.Source{Kind: remote.Resource, Address: address}
}

// chartPages are a repository at /charts with versions of the chart api.
func chartPages(t *testing.T, versions ...string) pages {
	p := pages{"/charts/index.yaml": "entries:\n  api:\n"}
	for _, version := range versions {
		packed := tgz(t, "api/Chart.yaml", "version: "+version+"\n")
		p["/charts/api-"+version+".tgz"] = packed
		p["/charts/index.yaml"] += fmt.Sprintf("  - {version: %s, urls: [api-%[1]s.tgz], digest: %q}\n", version, digestOf(packed))
	}
	return p
}

func withLogin(authorization string, handler http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != authorization {
			w.Header().Set("WWW-Authenticate", `Basic realm="test"`)
			http.Error(w, "denied", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}
}

// expectAnonymous requires that a site got requests, and no credentials.
func (s *site) expectAnonymous(t *testing.T) {
	t.Helper()
	requests := s.taken()
	if len(requests) == 0 {
		t.Error("there was no request")
	}
	for _, r := range requests {
		if r.Header.Get("Authorization") != "" || strings.Contains(fmt.Sprint(r.URL, r.Header), secret) {
			t.Errorf("%s was sent %v", r.URL, r.Header)
		}
	}
}
