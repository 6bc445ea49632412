package fetch

import (
	"cmp"
	"errors"
	"net/url"
	"os"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

var (
	refName    = lazy.Regexp(`^\w[\w./+@=,#-]*$`)
	commitName = lazy.Regexp(`^[0-9a-f]{7,64}$`)
)

func gitKey(repository *url.URL, ref string) key {
	return keyOf("git", &url.URL{Scheme: repository.Scheme, Host: repository.Host, Path: strings.TrimSuffix(repository.Path, ".git")}, ref)
}

// git returns the files of a commit. The scheme "scp" stands for USER@HOST:PATH, whose path is relative.
func (j job) git(repository *url.URL, ref string) (*bundle, error) {
	if ref != "" && !refName().MatchString(ref) {
		return nil, remedied{errors.New("its ref is not the name of a branch, tag or commit"), "correct it"}
	}
	address := (&url.URL{Scheme: repository.Scheme, User: repository.User, Host: repository.Host, Path: repository.Path}).String()
	switch repository.Scheme {
	case "scp":
		address = repository.User.Username() + "@" + repository.Host + ":" + strings.TrimPrefix(repository.Path, "/")
	case "ssh", "http", "https": // the guard is asked once the user's insteadOf has been applied
	default:
		return nil, j.guard.Admit(repository)
	}
	return j.once(gitKey(repository, ref), func() (*bundle, error) {
		dir, err := os.MkdirTemp("", "fargatelint-git-")
		if err != nil {
			return nil, err
		}
		defer func() { _ = os.RemoveAll(dir) }()
		c := clone{job: j, dir: dir}
		if err := c.init(); err != nil {
			return nil, err
		}
		commit, isPinned, err := c.fetchRef(address, ref)
		if errors.Is(err, errRedirected) {
			if address, err = c.followRedirect(address); err == nil {
				commit, isPinned, err = c.fetchRef(address, ref)
			}
		}
		if err != nil {
			return nil, err
		}
		j.markPrivate(isPinned && !c.isPublic(address))
		return c.files(commit, isPinned)
	})
}

// fetchRef gets one commit if the server lets it, and returns its name in the clone.
func (c clone) fetchRef(address, ref string) (commit string, isPinned bool, err error) {
	err = c.fetch(address, "--depth=1", "origin", cmp.Or(ref, "HEAD"))
	if errors.Is(err, errNoShallow) {
		err = c.fetch(address, "origin", cmp.Or(ref, "HEAD"))
	}
	if errors.Is(err, errNoRef) && commitName().MatchString(ref) {
		// An abbreviated commit can only be looked for in the whole history.
		if err = c.fetch(address, "origin", "refs/heads/*:refs/remotes/origin/*", "refs/tags/*:refs/tags/*"); err == nil {
			if _, err = c.run(nil, "cat-file", "-e", ref+"^{commit}"); err != nil {
				err = errNoRef
			}
		}
		return ref, true, err
	}
	// Its line is the object's name, two tabs, and "tag 'v1' of URL" or the like.
	fetched, _ := os.ReadFile(c.path("FETCH_HEAD"))
	isCommit := commitName().MatchString(ref) && strings.HasPrefix(string(fetched), ref)
	return "FETCH_HEAD", isCommit || strings.Contains(string(fetched), "\t\ttag '"), err
}

const refs = "/info/refs"

// refsURL returns what git first asks a repository for, with no user or password.
func refsURL(repository *url.URL) *url.URL {
	u := repository.JoinPath(refs)
	u.User, u.RawQuery = nil, "service=git-upload-pack"
	return u
}

// followRedirect finds where a repository has moved to. git is not left to follow,
// since it would take the first host's extra headers along.
func (c clone) followRedirect(address string) (string, error) {
	u, err := c.rewritten(address)
	if err != nil {
		return "", err
	}
	got, err := c.get(refsURL(u), login{}, indexSize)
	if got.url == nil {
		return "", err
	}
	moved := url.URL{Scheme: got.url.Scheme, Host: got.url.Host, Path: strings.TrimSuffix(got.url.Path, refs)}
	if moved.Path == got.url.Path {
		return "", remedied{errors.New("it redirects to a page that is no git repository"), logIn}
	}
	if sameOrigin(&moved, u) {
		moved.User = u.User
	}
	return moved.String(), nil
}
