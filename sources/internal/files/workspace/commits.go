package workspace

import (
	"bytes"
	"context"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// commitPrefix and its id name a commit's top directory. The user cannot open its files, so they count as fetched.
const commitPrefix = remote.Root + "/commit-"

var commitID = lazy.Regexp(`^[0-9a-f]{7,64}$`)

// Commits gives the files of the clone's other commits, for an input that names its own repository at a ref.
// It asks git nothing until one does. It is safe for concurrent use.
type Commits struct {
	git func(args ...string) (string, error)
	// remotes holds the name of each remote by its owner and repository, and refs the commit of each tag and remote branch.
	remotes, refs func() map[string]string
	// answers holds what git said to each other question, and found the ids that [Commits.Find] has given.
	answers, found sync.Map
}

func newCommits(ctx context.Context, root string) *Commits {
	c := &Commits{git: func(args ...string) (string, error) { return git(ctx, root, args...) }}
	c.remotes, c.refs = sync.OnceValue(c.listRemotes), sync.OnceValue(c.listRefs)
	return c
}

func (c *Commits) listRemotes() map[string]string {
	remotes := map[string]string{}
	output, _ := c.git("config", "--local", "--get-regexp", `^remote\..*\.url$`) // with no git or no remote there are none
	for line := range strings.Lines(output) {
		key, url, _ := strings.Cut(line, " ")
		remotes[ownerAndName(url)] = strings.TrimSuffix(strings.TrimPrefix(key, "remote."), ".url")
	}
	return remotes
}

func (c *Commits) listRefs() map[string]string {
	refs := map[string]string{}
	output, _ := c.git("for-each-ref", "--format=%(refname) %(objectname)", "refs/tags", "refs/remotes") // a failure leaves the module unread, which is reported
	for line := range strings.Lines(output) {
		name, id, _ := strings.Cut(strings.TrimSpace(line), " ")
		refs[name] = id
	}
	return refs
}

// ownerAndName returns "acme/infra" for any URL of that repository. The host is left out, since SSH may know it by an alias.
func ownerAndName(url string) string {
	url = strings.TrimSuffix(strings.TrimRight(strings.ToLower(url), "/\n"), ".git")
	steps := strings.FieldsFunc(url, func(r rune) bool { return r == '/' || r == ':' })
	return strings.Join(steps[max(len(steps)-2, 0):], "/")
}

// ask runs git once for each question.
func (c *Commits) ask(args ...string) (string, error) {
	answer, _ := c.answers.LoadOrStore(strings.Join(args, "\x00"), sync.OnceValues(func() (string, error) { return c.git(args...) }))
	return answer.(func() (string, error))()
}

// Find returns the directory that holds a repository at a tag, branch or commit id.
// It returns "" unless the URL is that of a remote of this clone, and the clone has that ref.
func (c *Commits) Find(url, ref string) (dir string, isBranch bool) {
	name, isOurs := c.remotes()[ownerAndName(url)]
	if !isOurs {
		return "", false
	}
	id := c.refs()["refs/tags/"+strings.TrimPrefix(ref, "tags/")]
	if branch := c.refs()["refs/remotes/"+name+"/"+ref]; id == "" && branch != "" {
		id, isBranch = branch, true
	}
	if id == "" && commitID().MatchString(ref) {
		id = ref
	}
	if id == "" {
		return "", false
	}
	commit, err := c.ask("rev-parse", "--verify", "--quiet", id+"^{commit}")
	if err != nil {
		return "", false
	}
	id = strings.TrimSpace(commit)
	c.found.Store(id, true)
	return commitPrefix + id, isBranch
}

// A commitEntry is a file, link or directory of such a commit.
type commitEntry struct {
	*entry
	size int
}

// list returns what is in a directory, by the id of its tree or commit.
func (c *Commits) list(id string) ([]commitEntry, error) {
	output, err := c.ask("ls-tree", "--full-tree", "-l", "-z", id)
	var entries []commitEntry
	for line := range strings.SplitSeq(output, "\x00") {
		header, name, _ := strings.Cut(line, "\t")
		if fields := strings.Fields(header); len(fields) == 4 && fields[1] != "commit" {
			size, _ := strconv.Atoi(fields[3]) // a directory has none
			mode := map[string]fs.FileMode{"040000": fs.ModeDir, "120000": fs.ModeSymlink}[fields[0]]
			entries = append(entries, commitEntry{&entry{name: name, blob: fields[2], mode: mode}, size})
		}
	}
	return entries, err
}

func (c *Commits) read(e commitEntry) (string, error) {
	if e.size > limits.FileSize.Max {
		return "", limits.FileSize
	}
	return c.ask("cat-file", "blob", e.blob)
}

// find returns the entry of a name below [commitPrefix]. It follows the links that stay within the commit.
func (c *Commits) find(name string) (commitEntry, error) {
	const mostLinks = 40
	missing := &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	id, within, _ := strings.Cut(strings.TrimPrefix(name, commitPrefix), "/")
	if _, isFound := c.found.Load(id); !isFound {
		return commitEntry{}, missing
	}
	top := commitEntry{entry: &entry{name: path.Base(name), blob: id, mode: fs.ModeDir}}
	at, dir, rest := top, ".", path.Clean(within)
	for links := 0; rest != "."; {
		step, below, _ := strings.Cut(rest, "/")
		if !at.IsDir() || links > mostLinks {
			return commitEntry{}, missing
		}
		entries, err := c.list(at.blob)
		if err != nil {
			return commitEntry{}, err
		}
		i := slices.IndexFunc(entries, func(e commitEntry) bool { return e.name == step })
		if i < 0 {
			return commitEntry{}, missing
		}
		if entries[i].mode != fs.ModeSymlink {
			at, dir, rest = entries[i], path.Join(dir, step), path.Clean(below)
			continue
		}
		target, err := c.read(entries[i])
		if err != nil || path.IsAbs(target) {
			return commitEntry{}, missing
		}
		at, dir, rest = top, ".", path.Join(dir, target, below)
		links++
	}
	return at, nil
}

// Mount returns some files together with those of the commits that have been found, or will be.
func (c *Commits) Mount(files fs.FS) fs.FS { return withCommits{files, c} }

type withCommits struct {
	files   fs.FS
	commits *Commits
}

func (w withCommits) Open(name string) (fs.File, error) {
	if !strings.HasPrefix(name, commitPrefix) {
		return w.files.Open(name)
	}
	e, err := w.commits.find(name)
	if err != nil {
		return nil, err
	}
	if e.IsDir() {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errNotRegular}
	}
	content, err := w.commits.read(e)
	if err != nil {
		return nil, err
	}
	return openFile{bytes.NewReader([]byte(content)), e.entry}, nil
}

func (w withCommits) Stat(name string) (fs.FileInfo, error) {
	if !strings.HasPrefix(name, commitPrefix) {
		return fs.Stat(w.files, name)
	}
	e, err := w.commits.find(name)
	if err != nil {
		return nil, err
	}
	return e.entry, nil
}

func (w withCommits) ReadDir(name string) ([]fs.DirEntry, error) {
	if !strings.HasPrefix(name, commitPrefix) {
		return fs.ReadDir(w.files, name)
	}
	dir, err := w.commits.find(name)
	if err != nil {
		return nil, err
	}
	entries, err := w.commits.list(dir.blob)
	var children []fs.DirEntry
	for _, e := range entries {
		children = append(children, fs.FileInfoToDirEntry(e.entry))
	}
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return children, err
}
