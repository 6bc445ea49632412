package workspace

import (
	"bytes"
	"context"
	"errors"
	neturl "net/url"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// RepositoryOf returns the root of the repository that holds an absolute path, or "".
func RepositoryOf(absolute string) string {
	dir, err := filepath.EvalSymlinks(absolute)
	if err != nil {
		return ""
	}
	for ; ; dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
}

// gitCommand never writes the index, starts a hook or reaches the network.
func gitCommand(ctx context.Context, root string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, "git", append([]string{"-c", "core.fsmonitor=false", "-c", "protocol.allow=never"}, args...)...)
	command.Dir = root
	command.Env = append(os.Environ(), "GIT_OPTIONAL_LOCKS=0", "GIT_NO_LAZY_FETCH=1", "GIT_TERMINAL_PROMPT=0")
	return command
}

func git(ctx context.Context, root string, args ...string) (string, error) {
	output, err := gitCommand(ctx, root, args...).Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		reason, _, _ := bytes.Cut(bytes.TrimSpace(exit.Stderr), []byte("\n"))
		err = errors.New(strings.TrimPrefix(string(reason), "fatal: "))
	}
	return string(output), err
}

// A Status says what git holds and ignores. Without git it holds everything and ignores nothing.
type Status struct {
	Commits *Commits

	tracked, ignored map[string]bool
	// skipped holds the files that git does not check out, as those outside a sparse checkout.
	skipped []string
	// remotes returns the names of the hosted repositories that this one is a clone of.
	remotes func() []string
}

// ReadStatus asks git about the repository at root, if it is one.
func ReadStatus(ctx context.Context, root string) *Status {
	status := &Status{Commits: newCommits(ctx, root), remotes: sync.OnceValue(func() []string { return remoteNames(ctx, root) })}
	if _, err := os.Stat(filepath.Join(root, ".git")); err != nil {
		return status
	}
	var both sync.WaitGroup
	both.Go(func() { status.readIndex(ctx, root) })
	if output, err := git(ctx, root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"); err == nil {
		status.ignored = map[string]bool{}
		for name := range strings.SplitSeq(output, "\x00") {
			status.ignored[strings.TrimSuffix(name, "/")] = true
		}
	}
	both.Wait()
	return status
}

func (s *Status) readIndex(ctx context.Context, root string) {
	output, err := git(ctx, root, "ls-files", "-z", "-t", "--cached")
	if err != nil {
		return
	}
	s.tracked = make(map[string]bool, strings.Count(output, "\x00"))
	for line := range strings.SplitSeq(output, "\x00") {
		tag, name, _ := strings.Cut(line, " ")
		s.tracked[name] = true
		if tag == "S" {
			s.skipped = append(s.skipped, name)
		}
	}
}

// remoteURLs returns the addresses of the repository's remotes, less those on this machine.
func remoteURLs(ctx context.Context, root string) (urls []string) {
	output, _ := git(ctx, root, "config", "--local", "--get-regexp", `^remote\..*\.url$`) // with no git or no remote there are none
	for line := range strings.Lines(output) {
		if _, url, _ := strings.Cut(line, " "); strings.ContainsAny(url, ":@") && !strings.HasPrefix(url, "file:") && !filepath.IsAbs(url) {
			urls = append(urls, strings.TrimSpace(url))
		}
	}
	return urls
}

func remoteNames(ctx context.Context, root string) (names []string) {
	for _, url := range remoteURLs(ctx, root) {
		names = append(names, repositoryName(url))
	}
	return names
}

// RemoteHosts returns the hosts of the remotes of the repository at root, without their ports.
func RemoteHosts(ctx context.Context, root string) (hosts []string) {
	for _, address := range remoteURLs(ctx, root) {
		if !strings.Contains(address, "://") {
			address = "ssh://" + strings.Replace(address, ":", "/", 1) // git@HOST:PATH
		}
		if parsed, err := neturl.Parse(address); err == nil {
			hosts = append(hosts, parsed.Hostname())
		}
	}
	return hosts
}

// repositoryName leaves out the host and the owner, which differ in a mirror or a fork.
func repositoryName(url string) string {
	url = strings.TrimSuffix(strings.TrimRight(strings.ToLower(url), "/\n"), ".git")
	return url[strings.LastIndexAny(url, "/:")+1:]
}

// IsOtherRepository reports whether a URL is known not to be this repository's.
func (s *Status) IsOtherRepository(url string) bool {
	return len(s.remotes()) > 0 && !slices.Contains(s.remotes(), repositoryName(url))
}

// IsThisRepository reports whether a URL is known to be this repository's.
func (s *Status) IsThisRepository(url string) bool {
	return slices.Contains(s.remotes(), repositoryName(url))
}

// IsSubmodule reports whether a directory is one: git holds no other directory as such.
func (s *Status) IsSubmodule(dir string) bool { return s.tracked[dir] }

// IsIgnored reports whether a walk should stop at name.
func (s *Status) IsIgnored(name string) bool { return s.ignored[name] }

// IsUntracked reports whether git does not hold the file. It holds those of a submodule.
func (s *Status) IsUntracked(name string) bool {
	return IsOutside(name) || s.tracked != nil && !HasAncestor(s.tracked, name)
}

// IsOutside reports whether a name in the tree lies outside the root.
func IsOutside(name string) bool {
	return name == ".." || strings.HasPrefix(name, "../") || path.IsAbs(name) || filepath.IsAbs(name)
}

// HasAncestor reports whether name, or a directory above it, is in the set.
func HasAncestor(set map[string]bool, name string) bool {
	for ; !set[name]; name = path.Dir(name) {
		if name == path.Dir(name) || path.Base(name) == ".." {
			return false
		}
	}
	return true
}

// SetOf returns names as a set for [HasAncestor].
func SetOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
