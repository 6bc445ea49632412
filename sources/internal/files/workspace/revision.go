package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// A Revision is the tree of a commit, read without touching the working tree or
// the index. What git does not hold comes from the working tree: ignored files,
// installed modules, chart archives and paths outside. So does a submodule that the change leaves alone.
type Revision struct {
	ref             string
	disk            *Disk
	status          *Status
	entries         map[string]*entry
	fromWorkingTree map[string]bool
	// submodules holds those that the change leaves alone, whose files are as good as tracked.
	submodules map[string]bool
	// bumped holds those that are read at their earlier commit.
	bumped map[string]bool
	// lost holds those that the change bumps, and that cannot be read on both sides. Each is set once it has been asked for.
	lost map[string]*atomic.Bool
	// staged holds the names that differ between the revision and the index.
	staged map[string]bool
	// absent holds the files that are not checked out, which are left out of this side too.
	absent      map[string]bool
	clones      sync.Map // whether a directory is the top of another repository
	sameEntries sync.Map // the answers of [Revision.HasSameEntries]
	// earlier and later map the names that the change renames, directories too.
	earlier, later map[string]string
	// stores has one for the repository, and one for each bumped submodule.
	stores []*blobs
}

// An entry is a file, link or directory of a commit. It is its own [fs.FileInfo] and [fs.DirEntry].
type entry struct {
	name, blob string
	mode       fs.FileMode
	children   []fs.DirEntry
	store      *blobs
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return 0 } // not known until it is read
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }

func (e *entry) Type() fs.FileMode          { return e.mode }
func (e *entry) Info() (fs.FileInfo, error) { return e, nil }

// OpenRevision returns the merge base of ref and HEAD. The caller closes it.
func OpenRevision(ctx context.Context, disk *Disk, status *Status, ref string) (*Revision, error) {
	commit, err := mergeBase(ctx, disk.Root, ref)
	if err != nil {
		return nil, err
	}
	r := &Revision{
		ref: ref, disk: disk, status: status, entries: make(map[string]*entry, len(status.tracked)), fromWorkingTree: map[string]bool{},
		submodules: map[string]bool{}, bumped: map[string]bool{}, lost: map[string]*atomic.Bool{},
	}
	r.entries["."] = &entry{name: ".", mode: fs.ModeDir}
	listing, err := git(ctx, disk.Root, "ls-tree", "-r", "-z", commit)
	if err != nil {
		return nil, incomplete(ref, "git cannot list its files ("+err.Error()+")")
	}
	renames, err := r.readStaged(ctx, commit)
	if err != nil {
		return nil, incomplete(ref, "git cannot tell what was renamed ("+err.Error()+")")
	}
	r.findAbsent()
	if err := r.addTree(ctx, ".", listing); err != nil {
		_ = r.Close() // the first error is the one to tell
		return nil, failure.Failf(failure.ErrUsage, "--base %s cannot be read: %v", ref, err)
	}
	for _, e := range r.entries {
		slices.SortFunc(e.children, byName)
	}
	r.followRenames(renames)
	return r, nil
}

// addTree adds what git ls-tree lists of the repository, or of the submodule in a directory.
func (r *Revision) addTree(ctx context.Context, dir, listing string) error {
	store, err := startBlobs(ctx, r.disk.Root, gitDirOf(dir)...)
	if err != nil {
		return err
	}
	r.stores = append(r.stores, store)
	for line := range strings.SplitSeq(listing, "\x00") {
		header, name, _ := strings.Cut(line, "\t")
		mode, _, _ := strings.Cut(header, " ")
		id := header[strings.LastIndexByte(header, ' ')+1:]
		if !fs.ValidPath(name) {
			continue
		}
		if dir != "." {
			name = dir + "/" + name
		}
		switch {
		case r.absent[name]:
		case mode == "160000":
			if err := r.addSubmodule(ctx, name, id); err != nil {
				return err
			}
		case mode == "120000":
			r.add(name, &entry{blob: id, mode: fs.ModeSymlink, store: store})
		default:
			r.add(name, &entry{blob: id, store: store})
		}
	}
	return nil
}

func (r *Revision) add(name string, e *entry) {
	dir, base := path.Split(name)
	parent := r.directory(cmp.Or(strings.TrimSuffix(dir, "/"), "."))
	e.name = base
	r.entries[name], parent.children = e, append(parent.children, e)
}

// directory returns the entry of one, which is added if it is not there yet.
func (r *Revision) directory(name string) *entry {
	if r.entries[name] == nil {
		r.add(name, &entry{mode: fs.ModeDir})
	}
	return r.entries[name]
}

// incomplete is the error for a revision of which git lacks an object, or has a damaged one.
func incomplete(ref, cause string) error {
	return failure.Failf(failure.ErrUsage, "--base %s: %s; in a partial clone run git fetch --refetch --no-filter, or clone without a filter; in any other, git fsck finds the damage",
		ref, failure.OneLine(cause))
}

// Err reports a file that was asked for, and that git could not give. A reader takes
// such a file for malformed or absent, and a comparison with that would hide findings.
func (r *Revision) Err() error {
	for _, store := range r.stores {
		if name := store.firstMissing(); name != "" {
			return incomplete(r.ref, "git does not have "+name+" as it was then")
		}
	}
	return nil
}

// Close ends the git processes.
func (r *Revision) Close() (err error) {
	for _, store := range r.stores {
		err = errors.Join(err, store.close())
	}
	return err
}

// UseWorkingTree takes a file from the working tree if git does not hold it. It must not be called during reading.
func (r *Revision) UseWorkingTree(name string) {
	r.fromWorkingTree[name] = r.fromWorkingTree[name] || r.status.IsUntracked(name)
}

// isInWorkingTree reports whether a name stands for what is in the working tree.
func (r *Revision) isInWorkingTree(name string) bool {
	if r.entries[name] != nil {
		return false
	}
	isDownload := strings.Contains("/"+name+"/", "/.terraform/") || strings.HasSuffix(name, ".tgz") || path.Base(name) == "charts" && r.entries[path.Dir(name)+"/Chart.yaml"] != nil
	isDownload = isDownload && (r.status.IsUntracked(name) || HasAncestor(r.bumped, name))
	return IsOutside(name) || r.isInClone(name) || HasAncestor(r.fromWorkingTree, name) || HasAncestor(r.status.ignored, name) || isDownload
}

// IsUntracked reports whether a file may have been different at this revision.
func (r *Revision) IsUntracked(name string) bool {
	return r.isInWorkingTree(name) && !HasAncestor(r.submodules, name) && !r.isInClone(name)
}

// isInClone reports whether a name is in another repository, inside this one or beside it.
// The change cannot have touched that, so it is the same on both sides.
func (r *Revision) isInClone(name string) bool {
	for dir := name; r.entries[dir] == nil && !r.status.IsSubmodule(dir) && !r.fromWorkingTree[dir] && path.Base(dir) != ".." && !path.IsAbs(dir); dir = path.Dir(dir) {
		isClone, known := r.clones.Load(dir)
		if !known {
			_, err := os.Lstat(filepath.Join(r.disk.Root, filepath.FromSlash(dir), ".git"))
			isClone = err == nil
			r.clones.Store(dir, isClone)
		}
		if isClone.(bool) {
			return true
		}
	}
	return false
}

// Resolve implements [FS].
func (r *Revision) Resolve(name string) (string, error) {
	const mostLinks = 40
	name = path.Clean(name)
	for range mostLinks {
		link := name
		for r.entries[link] == nil && !IsOutside(link) {
			link = path.Dir(link)
		}
		if IsOutside(link) || r.entries[link].mode != fs.ModeSymlink {
			return name, nil
		}
		target, err := r.entries[link].store.read(link, r.entries[link].blob)
		if err != nil {
			return "", err
		}
		if path.IsAbs(string(target)) {
			name = path.Join(r.disk.Name(string(target)), name[len(link):])
		} else {
			name = path.Join(path.Dir(link), string(target), name[len(link):])
		}
	}
	return "", &fs.PathError{Op: "open", Path: name, Err: errors.New("too many links")}
}

// find returns the entry for name, or none if the working tree stands in.
func (r *Revision) find(name string) (string, *entry, error) {
	resolved, err := r.Resolve(name)
	r.noteIfLost(resolved)
	if err == nil && r.entries[resolved] == nil && !r.isInWorkingTree(resolved) {
		err = &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	return resolved, r.entries[resolved], err
}

type openFile struct {
	*bytes.Reader
	entry *entry
}

func (f openFile) Stat() (fs.FileInfo, error) { return f.entry, nil }
func (f openFile) Close() error               { return nil }

// Open opens a file. Directories are listed by ReadDir.
func (r *Revision) Open(name string) (fs.File, error) {
	name, e, err := r.find(name)
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return r.disk.Open(name)
	case e.IsDir():
		return nil, &fs.PathError{Op: "open", Path: name, Err: errNotRegular}
	}
	if r.disk.knownBlob(name) == e.blob {
		return r.disk.Open(name) // which is quicker than asking git
	}
	content, err := e.store.read(name, e.blob)
	if err != nil {
		return nil, err
	}
	return openFile{bytes.NewReader(content), e}, nil
}

// Stat follows links.
func (r *Revision) Stat(name string) (fs.FileInfo, error) {
	name, e, err := r.find(name)
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return r.disk.Stat(name)
	}
	return e, nil
}

// ReadDir lists a directory, sorted by name.
func (r *Revision) ReadDir(name string) ([]fs.DirEntry, error) {
	name, e, err := r.find(name)
	if err != nil {
		return nil, err
	}
	onDisk, err := r.disk.ReadDir(name)
	if e == nil {
		return onDisk, err
	}
	// The directory need not exist any more.
	children := slices.DeleteFunc(onDisk, func(child fs.DirEntry) bool {
		_, isInCommit := slices.BinarySearchFunc(e.children, child, byName)
		return isInCommit || !r.isInWorkingTree(path.Join(name, child.Name()))
	})
	children = append(children, e.children...)
	slices.SortFunc(children, byName)
	return children, nil
}

func byName(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) }
