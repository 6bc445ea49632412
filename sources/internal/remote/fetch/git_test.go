//go:build integration

package fetch

import (
	"crypto/rand"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/cgi"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func (u *user) run(dir, program string, args ...string) string {
	u.t.Helper()
	command := exec.Command(program, args...)
	command.Dir = filepath.Join(u.home, dir)
	command.Env = append(os.Environ(), "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	output, err := command.CombinedOutput()
	if err != nil {
		u.t.Fatalf("%s: %v\n%s", command, err, output)
	}
	return strings.TrimSpace(string(output))
}

// commit writes names and contents to the repository acme/m.git, which gitServer serves.
func (u *user) commit(pairs ...string) string {
	for i := 0; i < len(pairs); i += 2 {
		u.write("work/"+pairs[i], pairs[i+1])
	}
	u.run(".", "git", "init", "-q", "-b", "main", "--separate-git-dir", filepath.Join(filepath.Dir(u.write("srv/acme/keep", "")), "m.git"), "work")
	u.run("work", "git", "add", "-A")
	u.run("work", "git", "-c", "maintenance.auto=false", "commit", "-q", "-m", "change")
	return u.run("work", "git", "rev-parse", "HEAD")
}

func (u *user) gitServer() http.Handler {
	program, err := exec.LookPath("git")
	must(u.t, err)
	return &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_HTTP_EXPORT_ALL=1", "GIT_PROJECT_ROOT=" + filepath.Join(u.home, "srv")}}
}

func (u *user) allow(s *site) *site {
	u.opts.Hosts = append(u.opts.Hosts, s.host)
	return s
}

func TestGitRefs(t *testing.T) {
	u := newUser(t)
	first := u.commit("a/main.tf", "first")
	u.commit("a/main.tf", "second")
	u.run("work", "git", "tag", "-a", "-m", "release", "v1")
	u.run("work", "git", "branch", "feature/x")
	u.commit("a/main.tf", "third")
	u.run("work", "git", "update-server-info")
	for name, handler := range map[string]http.Handler{"smart": u.gitServer(), "plain files": http.FileServer(http.Dir(filepath.Join(u.home, "srv")))} {
		s := u.allow(serve(t, handler))
		for _, c := range []struct {
			ref, want string
			isPinned  bool
		}{{"", "third", false}, {"feature/x", "second", false}, {"v1", "second", true}, {first, "first", true}, {first[:8], "first", true}} {
			source := module("git::"+s.URL+"/acme/m.git//a?ref="+c.ref, "")
			u.expect(source, "main.tf", c.want)
			s.taken()
			u.expect(source, "main.tf", c.want)
			if requests := len(s.taken()); (requests == 0) != c.isPinned {
				t.Errorf("%s, ref %q: the second run made %d requests", name, c.ref, requests)
			}
		}
		u.expectFailure(module("git::"+s.URL+"/acme/m.git?ref=v2", ""), "no such branch")
		u.expectFailure(module("git::"+s.URL+"/acme/m.git?ref=1234567", ""), "no such branch")
		u.expectFailure(module("git::"+s.URL+"/acme/other.git", ""), "does not exist")
	}
}

func TestKustomizeBaseIsTriedAsAFileFirst(t *testing.T) {
	u := newUser(t)
	u.commit("a/kustomization.yaml", "base")
	u.run("work", "git", "tag", "v1")
	s := u.allow(serve(t, u.gitServer()))
	u.expect(resource(s.URL+"/acme/m/a?ref=v1"), "kustomization.yaml", "base")
	s.taken()
	u.expect(resource(s.URL+"/acme/m/a?ref=v1"), "kustomization.yaml", "base")
	u.expect(resource(s.URL+"/acme/m.git//a?ref=v1"), "kustomization.yaml", "base")
	if requests := s.taken(); len(requests) > 0 {
		t.Errorf("later runs made %d requests", len(requests))
	}
}

func TestGitGoesThroughTheGuard(t *testing.T) {
	u := newUser(t)
	u.commit("main.tf", "x")
	other := serve(t, u.gitServer())
	byName := strings.Replace(other.host, "127.0.0.1", "localhost", 1)
	s := u.allow(serve(t, pages{"/m.git/info/refs": "-> " + other.URL + "/acme/m.git/info/refs"}))
	// None of the user's settings leads past the relay.
	t.Setenv("NO_PROXY", "*")
	t.Setenv("no_proxy", "*")
	u.write(".gitconfig", fmt.Sprintf("[http \"https://%s\"]\nproxy =\n[url %q]\ninsteadOf = %s/alias/\n[url %q]\ninsteadOf = %[3]s/local/\n[protocol]\nallow = always\n",
		byName, other.URL+"/acme/", s.URL, u.home+"/srv/acme/"))
	for address, want := range map[string]string{
		other.URL + "/acme/m.git":            "--fetch-host " + other.host,
		"https://" + byName + "/acme/m.git":  "--fetch-host " + byName,
		"ssh://git@" + byName + "/m.git":     "--fetch-host " + byName,
		s.URL + "/m.git":                     "--fetch-host " + other.host,
		s.URL + "/alias/m.git":               "--fetch-host " + other.host,
		s.URL + "/local/m.git":               "only HTTPS is fetched",
		"git://" + other.host + "/m.git":     "only HTTPS is fetched",
		"ssh://localhost%2F@" + s.host + "/": "malformed",
	} {
		u.expectFailure(module("git::"+address, ""), want)
	}
	if requests := other.taken(); len(requests) > 0 {
		t.Errorf("the host that is not allowed got %d requests", len(requests))
	}
}

func TestGitCredentialsStayWithTheirHost(t *testing.T) {
	u := newUser(t)
	u.commit("main.tf", "x")
	public, mux := newSite(t, u.gitServer()), http.NewServeMux()
	public.StartTLS()
	mux.Handle("/acme/", withLogin(basic("me", secret), u.gitServer()))
	mux.Handle("/", pages{"/moved.git/info/refs": "-> " + public.URL + "/acme/m.git/info/refs?service=git-upload-pack"})
	private := u.allow(serve(t, mux))
	u.allow(public)
	u.expectFailure(module("git::"+private.URL+"/acme/m.git", ""), "git has no credentials")
	u.expectFailure(module("git::http://you:"+secret+"@"+private.host+"/acme/m.git", ""), "git has no credentials")
	u.expect(module("git::http://me:"+secret+"@"+private.host+"/acme/m.git", ""), "main.tf", "x")

	u.write(".git-credentials", "http://me:"+secret+"@"+private.host+"\n")
	u.write(".gitconfig", "[credential]\nhelper = store\n")
	u.expect(module("git::"+private.URL+"/acme/m.git", ""), "main.tf", "x")

	t.Setenv("GIT_SSL_CAINFO", u.write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public.Certificate().Raw}))))
	u.write(".gitconfig", fmt.Sprintf("[http %q]\nextraHeader = X-Token: %s\n[http]\nextraHeader = X-Any: %[2]s\n", private.URL, secret))
	f, err := New(u.opts)
	must(t, err)
	f.transport = f.guard.Transport(public.Client().Transport.(*http.Transport).TLSClientConfig)
	_, err = f.Fetch(t.Context(), module("git::http://me:"+secret+"@"+private.host+"/moved.git", ""))
	must(t, err)
	public.expectAnonymous(t)
}

func TestGitRunsNothingOfTheSource(t *testing.T) {
	u := newUser(t)
	s, ran := u.allow(serve(t, u.gitServer())), filepath.Join(u.home, "ran")
	first := u.commit("main.tf", "x")
	must(t, os.Mkdir(filepath.Join(u.home, "work/sub"), 0o700))
	u.run("work", "git", "update-index", "--add", "--cacheinfo", "160000,"+first+",sub")
	u.commit("main.tf", "$Format:%H$", ".gitattributes", "*.tf filter=theirs export-ignore export-subst\n",
		".gitmodules", "[submodule \"sub\"]\npath = sub\nurl = "+s.URL+"/submodule.git\n")
	hook := u.write("hooks/reference-transaction", "#!/bin/sh\ntouch "+ran+"\n")
	u.write(".gitconfig", fmt.Sprintf("[filter \"theirs\"]\nsmudge = %s\n[core]\nhooksPath = %s\n[submodule]\nrecurse = true\n", hook, filepath.Dir(hook)))
	// As when a hook of the user's repository runs the check.
	t.Setenv("GIT_DIR", filepath.Join(u.repo, "git"))
	t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(u.repo, "objects"))
	u.expect(module("git::"+s.URL+"/acme/m.git", ""), "main.tf", "$Format:%H$")
	u.expect(module("git::"+s.URL+"/acme/m.git?ref="+first[:8], ""), "main.tf", "x")
	if _, err := os.Stat(ran); !errors.Is(err, fs.ErrNotExist) {
		t.Error("a hook or filter ran")
	}
	if entries, _ := os.ReadDir(u.repo); len(entries) > 0 {
		t.Errorf("git wrote %v", entries)
	}
	for _, r := range s.taken() {
		if strings.Contains(r.URL.Path, "submodule") {
			t.Error("a submodule was asked for")
		}
	}
}

func TestGitBySSH(t *testing.T) {
	u := newUser(t, "localhost")
	u.commit("main.tf", "x")
	// It stands in for ssh, and runs the remote command here.
	t.Setenv("GIT_SSH_COMMAND", u.write("ssh", "#!/bin/sh\nfor last; do :; done\ncd "+u.home+"/srv && exec env -u GIT_DIR sh -c \"$last\"\n"))
	u.expect(module("git@localhost:acme/m.git", ""), "main.tf", "x")
	u.expect(resource("ssh://git@localhost:2222"+u.home+"/srv/acme/m.git"), "main.tf", "x")
}

func TestGitCloneSize(t *testing.T) {
	u := newUser(t)
	noise := make([]byte, 1<<20)
	_, _ = rand.Read(noise)
	u.commit("main.tf", string(noise))
	defer func(most int) { downloadSize.Max = most }(downloadSize.Max)
	downloadSize.Max = len(noise) / 2
	u.expectFailure(module("git::"+u.allow(serve(t, u.gitServer())).URL+"/acme/m.git", ""), "past the download size limit")
}

func TestGitRetriesABusyServer(t *testing.T) {
	retryAtOnce(t)
	u := newUser(t)
	u.commit("main.tf", "x")
	busy := u.allow(serve(t, failing(2, http.StatusTooManyRequests, u.gitServer())))
	u.expect(module("git::"+busy.URL+"/acme/m.git", ""), "main.tf", "x")
	u.expectOutage(module("git::"+busy.URL+"/acme/other.git", ""), false)
	down := u.allow(serve(t, failing(1000, http.StatusServiceUnavailable, nil)))
	u.expectOutage(module("git::"+down.URL+"/acme/m.git", ""), true)
	u.expectOutage(resource(down.URL+"/acme/m/a"), true)
}

func TestPrivateRepositoryIsKeptApart(t *testing.T) {
	u := newUser(t)
	commit := u.commit("main.tf", "x")
	open, closed := u.allow(serve(t, u.gitServer())), u.allow(serve(t, withLogin(basic("me", secret), u.gitServer())))
	u.write(".gitconfig", fmt.Sprintf("[http %q]\nextraHeader = Authorization: %s\n", closed.URL, basic("me", secret)))
	u.expect(module("git::"+closed.URL+"/acme/m.git?ref="+commit, ""), "main.tf", "x")
	u.expectCached(closed.URL, 0, 1)
	u.expect(module("git::"+open.URL+"/acme/m.git?ref="+commit, ""), "main.tf", "x")
	u.expectCached(open.URL, 1, 1)
}

// "git credential fill" asks the helpers as a fetch does after a 401, and makes no request.
func TestCredentialHelpersAreAskedOnlyAboutKnownHosts(t *testing.T) {
	u := newUser(t, "allowed.example")
	u.opts.RemoteHosts = []string{"remote.example"}
	helper := func(password string) string {
		return u.write(password, "#!/bin/sh\necho username=me\necho password="+password+"\n")
	}
	u.write(".gitconfig", fmt.Sprintf("[credential]\nhelper = %s\n[credential \"https://own.example\"]\nhelper = %s\n", helper("general"), helper("own")))
	f, err := New(u.opts)
	must(t, err)
	c := clone{job: job{Fetcher: f, ctx: t.Context()}, dir: t.TempDir()}
	must(t, c.init())
	for host, want := range map[string]string{"remote.example": "general", "allowed.example": "general", "own.example": "own", "other.example": ""} {
		command := c.command(nil, append(c.helperSettings(&url.URL{Scheme: "https", Host: host}), "credential", "fill")...)
		command.Stdin = strings.NewReader("url=https://" + host + "/m.git\n\n")
		output, _ := command.Output() // it fails if no helper answers
		if _, got, _ := strings.Cut(strings.TrimSpace(string(output)), "password="); got != want {
			t.Errorf("%s gets the password %q, want %q", host, got, want)
		}
	}
}
