package fetch

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

func TestOnlyWhatIsPinnedIsKept(t *testing.T) {
	p, packed := chartPages(t, "1.0.0"), tgz(t, "main.tf", "x")
	p["/m.tgz"], p["/m-1.2.3.tgz"], p["/main/a.yaml"], p["/v1.2.3/a.yaml"] = packed, packed, "kind: Pod", "kind: Pod"
	s := serve(t, p)
	for source, want := range map[remote.Source]int{
		chart(s.URL+"/charts", "api", "1.0.0"):                       0,
		chart(s.URL+"/charts", "api", "^1"):                          1, // the index
		module(s.URL+"/m.tgz", ""):                                   1,
		module(s.URL+"/m-1.2.3.tgz", ""):                             0,
		module(s.URL+"/m.tgz?checksum=sha256:"+digestOf(packed), ""): 0,
		resource(s.URL + "/main/a.yaml"):                             1,
		resource(s.URL + "/v1.2.3/a.yaml"):                           0,
	} {
		u, announced := newUser(t, s.host), 0
		_, first, err := u.fetch(source)
		must(t, err)
		s.taken()
		u.opts.Progress = func(string) { announced++ }
		_, second, err := u.fetch(source)
		if got := len(s.taken()); got != want || announced != want || first != second || err != nil {
			t.Errorf("%s: the second run made %d requests, announced %d and gave %q (%v); want %d and %q", source, got, announced, second, err, want, first)
		}
	}
}

func TestDamagedEntryIsFetchedAgain(t *testing.T) {
	s := serve(t, chartPages(t, "1.0.0", "2.0.0"))
	u, source := newUser(t, s.host), chart("http://me:"+secret+"@"+s.host+"/charts?token="+secret, "api", "1.0.0")
	only := func() (string, []byte) {
		names, _ := filepath.Glob(filepath.Join(u.opts.CacheDir, "*", "*"))
		if len(names) != 1 {
			t.Fatalf("the cache holds %q", names)
		}
		entry, err := os.ReadFile(names[0])
		must(t, err)
		return names[0], entry
	}
	u.expect(chart(s.URL+"/charts", "api", "2.0.0"), "Chart.yaml", "2.0.0")
	name, another := only()
	must(t, os.Remove(name))
	u.expect(source, "Chart.yaml", "1.0.0")
	name, sound := only()
	if strings.Contains(name+string(sound), secret) {
		t.Error("the cache holds the password")
	}
	flipped := []byte(string(sound))
	flipped[len(flipped)/2] ^= 1
	for _, damaged := range [][]byte{nil, sound[:len(sound)-1], flipped, another} {
		must(t, os.WriteFile(name, damaged, 0o600))
		s.taken()
		u.expect(source, "Chart.yaml", "1.0.0")
		if _, entry := only(); len(s.taken()) == 0 || string(entry) != string(sound) {
			t.Errorf("an entry of %d bytes was not replaced", len(damaged))
		}
	}
}

func TestRunsShareACache(t *testing.T) {
	s := serve(t, chartPages(t, "1.0.0"))
	u, source := newUser(t, s.host), chart(s.URL+"/charts", "api", "1.0.0")
	var runs sync.WaitGroup
	for range 8 {
		runs.Go(func() { u.expect(source, "Chart.yaml", "1.0.0") })
	}
	runs.Wait()
	s.Close()
	u.expect(source, "Chart.yaml", "1.0.0")
	if entries, _ := os.ReadDir(filepath.Join(u.opts.CacheDir, "public")); len(entries) != 1 {
		t.Errorf("the cache holds %v", entries)
	}
}

func TestOneRunAsksOnce(t *testing.T) {
	s := serve(t, chartPages(t, "1.0.0"))
	f, err := New(newUser(t, s.host).opts)
	must(t, err)
	var readers sync.WaitGroup
	for _, version := range []string{"", "", "1.0.0", "^1", "~1.0"} {
		readers.Go(func() {
			if _, err := f.Fetch(t.Context(), chart(s.URL+"/charts", "api", version)); err != nil {
				t.Error(err)
			}
		})
	}
	readers.Wait()
	if len(s.taken()) != 2 {
		t.Error("want one request for the index, and one for the chart")
	}
}

// expectCached requires the number of entries in each part of the cache.
func (u *user) expectCached(what any, public, private int) {
	u.t.Helper()
	for dir, want := range map[string]int{"public": public, "private": private} {
		if entries, _ := os.ReadDir(filepath.Join(u.opts.CacheDir, dir)); len(entries) != want {
			u.t.Errorf("%s: %s/ holds %d entries, want %d", what, dir, len(entries), want)
		}
	}
}

func TestUnusableReplyIsNotKept(t *testing.T) {
	p := pages{
		"/v1.0.0/empty.yaml": "", "/v1.0.0/blank.yaml": "\n", "/v1.0.0/apology.yaml": "Try again later", "/v1.0.0/error.json": `{"error": "busy"}`,
		"/v1.0.0/cut.yaml": "kind: Pod\n---\nkind: [", "/empty-1.0.0.tgz": "", "/bare-1.0.0.tgz": tgz(t), "/other-1.0.0.tgz": tgz(t, "README", "x"),
	}
	s := serve(t, p)
	for name := range p {
		u, source := newUser(t, s.host), resource(s.URL+name)
		if strings.HasSuffix(name, ".tgz") {
			source = module(s.URL+name, "")
		}
		_, _, _ = u.fetch(source) // for some, it is the reader that says what is wrong
		if len(s.taken()) == 0 {
			t.Errorf("%s was not asked for", name)
		}
		u.expectCached(name, 0, 0)
	}
	newUser(t, s.host).expectFailure(resource(s.URL+"/v1.0.0/empty.yaml"), "reply is empty")
}

func TestWhatNeedsCredentialsIsKeptApart(t *testing.T) {
	p := chartPages(t, "1.0.0")
	p["/m-1.0.0.tgz"] = tgz(t, "main.tf", "x")
	open := serve(t, p)
	// The last two lead to the open server, as a signed URL does.
	closed := serve(t, withLogin(basic("me", secret), pages{
		"/m-1.0.0.tgz":       p["/m-1.0.0.tgz"],
		"/charts/index.yaml": "entries: {api: [{version: 1.0.0, urls: ['" + open.URL + "/charts/api-1.0.0.tgz']}]}",
		"/indirect":          `<meta name="terraform-get" content="` + open.URL + `/m-1.0.0.tgz">`,
	}))
	for source, isPrivate := range map[remote.Source]bool{
		chart(open.URL+"/charts", "api", "1.0.0"):                          false,
		module(open.URL+"/m-1.0.0.tgz", ""):                                false,
		module(open.URL+"/m-1.0.0.tgz?token="+secret, ""):                  true,
		chart("http://me:"+secret+"@"+open.host+"/charts", "api", "1.0.0"): true,
		module(closed.URL+"/m-1.0.0.tgz", ""):                              true,
		chart(closed.URL+"/charts", "api", "1.0.0"):                        true,
		module(closed.URL+"/indirect", ""):                                 true,
	} {
		u := newUser(t, open.host, closed.host)
		u.write(".netrc", "machine "+closed.host+" login me password "+secret)
		t.Setenv("HELM_REPOSITORY_CONFIG", u.write("repositories.yaml", "repositories: [{url: '"+closed.URL+"/charts', username: me, password: "+secret+"}]"))
		_, _, err := u.fetch(source)
		must(t, err)
		if isPrivate {
			u.expectCached(source, 0, 1)
		} else {
			u.expectCached(source, 1, 0)
		}
	}
}
