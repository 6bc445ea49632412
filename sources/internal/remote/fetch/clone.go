package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// A clone is a temporary bare repository. Nothing is checked out, so no hook, filter or submodule
// of the source is ever looked at. The user's own configuration applies, for the credentials.
type clone struct {
	job
	dir string
}

func (c clone) path(name string) string { return filepath.Join(c.dir, name) }

func (c clone) init() error {
	if _, err := c.run(nil, "init", "--quiet", "--bare", "--template="); err != nil {
		return err
	}
	// This outranks the source's .gitattributes, which could leave files out or start one of the user's filters.
	const attributes = "* -export-ignore -export-subst -filter -ident -text -working-tree-encoding\n"
	return errors.Join(os.MkdirAll(c.path("info"), 0o700), os.WriteFile(c.path("info/attributes"), []byte(attributes), 0o600))
}

// inherited reports whether git is given a variable of ours. The others would lead it to the
// repository of a hook that runs us, past the relay, to a prompt, or to print credentials.
func inherited(variable string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
	for _, prefix := range []string{"GIT_CONFIG_", "GIT_SSL_", "GIT_SSH", "GIT_EXEC_PATH"} {
		if strings.HasPrefix(name, prefix) {
			return true
		}
	}
	return !strings.HasPrefix(name, "GIT_") && name != "NO_PROXY" && name != "SSH_ASKPASS"
}

// command allows no protocol unless env does.
func (c clone) command(env []string, args ...string) *exec.Cmd {
	var settings []string
	for _, setting := range []string{
		"core.hooksPath=" + os.DevNull, "core.askPass=", "credential.interactive=false", "gc.auto=0", "maintenance.auto=false",
		"http.followRedirects=false", "fetch.uriProtocols=", "transfer.bundleURI=false",
		"http.extraHeader=", // drops the headers that are set for no host in particular
	} {
		settings = append(settings, "-c", setting)
	}
	command := exec.CommandContext(c.ctx, "git", append(settings, args...)...)
	command.Dir, command.WaitDelay = c.dir, time.Second
	command.Env = slices.Concat(slices.DeleteFunc(os.Environ(), func(variable string) bool { return !inherited(variable) }), []string{
		"GIT_DIR=" + c.dir, "GIT_ALLOW_PROTOCOL=none", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C",
		"SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS=false", // so ssh fails rather than asks, whatever command the user runs it by
	}, env)
	return command
}

// origin returns the variables that define the remote. A URL may hold a password, so it is kept off the command line.
func origin(address, proxy string) []string {
	n, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // ours follow the user's, if there are any
	return []string{
		fmt.Sprintf("GIT_CONFIG_KEY_%d=remote.origin.url", n), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, address),
		// This outranks every http.proxy.
		fmt.Sprintf("GIT_CONFIG_KEY_%d=remote.origin.proxy", n+1), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n+1, proxy),
		fmt.Sprintf("GIT_CONFIG_COUNT=%d", n+2),
	}
}

var (
	errRedirected = errors.New("it redirects")
	errNoShallow  = errors.New("the server cannot send a single commit")
	errNoRef      = remedied{errors.New("the repository has no such branch, tag or commit"), "correct its ref"}
)

// httpStatus is how git passes on the status of a request that failed.
var httpStatus = lazy.Regexp(`returned error: (\d{3})`)

// run runs git. It has one exit status for every failure, so only its English messages tell them apart.
func (c clone) run(env []string, args ...string) (string, error) {
	output, err := c.command(env, args...).Output()
	exit, failed := errors.AsType[*exec.ExitError](err)
	says := func(phrases ...string) bool {
		return slices.ContainsFunc(phrases, func(phrase string) bool { return bytes.Contains(exit.Stderr, []byte(phrase)) })
	}
	switch {
	case errors.Is(err, exec.ErrNotFound):
		return "", remedied{errors.New("git is not installed"), "install git"}
	case !failed:
		return strings.TrimSpace(string(output)), err
	case says("returned error: 30"):
		return "", errRedirected
	case says("does not support shallow"):
		return "", errNoShallow
	case says("couldn't find remote ref", "not our ref", "unadvertised object"):
		return "", errNoRef
	case says("could not read Username", "could not read Password", "Authentication failed", "Permission denied", "returned error: 403"):
		return "", remedied{errors.New("the repository does not exist, or git has no credentials for it"), "give git credentials for it"}
	case says("' not found"):
		return "", remedied{errors.New("the repository does not exist"), correct}
	}
	if found := httpStatus().FindSubmatch(exit.Stderr); found != nil {
		code, _ := strconv.Atoi(string(found[1])) // it is three digits
		return "", failedStatus(code)
	}
	if says("early EOF", "unexpected disconnect", "Empty reply from server", "Connection reset", "Connection refused", "timed out",
		"Network is unreachable", "No route to host", "Temporary failure in name resolution") {
		return "", outage{errors.New("git cannot reach it, or lost the connection")}
	}
	// The server's own lines could echo a credential.
	for line := range strings.Lines(string(exit.Stderr)) {
		if !strings.HasPrefix(line, "remote:") && !strings.HasPrefix(strings.ToLower(line), "warning:") && !strings.Contains(line, "remote error") {
			return "", errors.New("git failed: " + strings.TrimPrefix(line, "fatal: "))
		}
	}
	return "", errors.New("git failed")
}

var plainSSH = lazy.Regexp(`^ssh://(\w[\w.-]*@)?(\w[\w.-]*|\[[0-9a-fA-F:]+\])(:\d+)?/([\w./~+-]|%20)*$`)

// rewritten returns the URL that git will use for an address, if the guard admits it.
func (c clone) rewritten(address string) (*url.URL, error) {
	address, err := c.run(origin(address, ""), "ls-remote", "--get-url", "origin")
	if err != nil {
		return nil, err
	}
	if !strings.Contains(address, "://") && strings.Contains(address, ":") {
		address = "ssh://" + strings.Replace(address, ":", "/", 1)
	}
	u, err := c.parse(address)
	// git decodes an SSH URL before it looks for the host, which it also finds between brackets.
	if err == nil && u.Scheme == "ssh" && !plainSSH().MatchString(address) {
		return nil, errMalformed
	}
	return u, err
}

// fetch runs "git fetch" through a relay of the guard, and stops it if the clone grows past the limit.
func (c clone) fetch(address string, args ...string) error {
	u, err := c.rewritten(address)
	if err != nil {
		return err
	}
	c.announce()
	ctx, stop := context.WithCancelCause(c.ctx)
	defer stop(nil)
	c.ctx = ctx
	proxy, err := c.guard.Relay(ctx, u, stop)
	if err != nil {
		return err
	}
	limit := downloadSize
	checkSize := func() {
		if c.sizeOnDisk() > int64(limit.Max) {
			stop(limit)
		}
	}
	go func() {
		for tick := time.Tick(100 * time.Millisecond); ctx.Err() == nil; <-tick {
			checkSize()
		}
	}()
	env := append(origin(address, proxy), "GIT_ALLOW_PROTOCOL="+u.Scheme)
	args = slices.Concat(c.helperSettings(u), []string{"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--keep"}, args)
	err = c.retried(func() error {
		_, err := c.run(env, args...)
		return err
	})
	checkSize()
	return cutOff(cmp.Or(context.Cause(ctx), err))
}

func (c clone) sizeOnDisk() (size int64) {
	// Files come and go while git works.
	_ = filepath.WalkDir(c.dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

func (c clone) files(commit string, isPinned bool) (*bundle, error) {
	command := c.command(nil, "archive", "--format=tar", commit)
	stream, err := command.StdoutPipe()
	if err == nil {
		err = command.Start()
	}
	if err != nil {
		return nil, err
	}
	p := newPacker()
	if err = p.addTar(c.ctx, stream); err != nil {
		_ = command.Process.Kill() // it may have ended by itself
	}
	_, _ = io.Copy(io.Discard, stream) // the padding
	if waitErr := command.Wait(); err == nil && waitErr != nil {
		err = errors.New("git cannot list the files of the commit")
	}
	if err != nil {
		return nil, err
	}
	return p.finish("", isPinned)
}
