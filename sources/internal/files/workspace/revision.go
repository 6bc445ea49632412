package workspace

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// A Revision is the tree of a commit, read without touching the working tree or
// the index. What git does not hold comes from the working tree: ignored files,
// installed modules, chart archives, submodules and paths outside.
type Revision struct {
	ref             string
	disk            *Disk
	status          *Status
	entries         map[string]*entry
	fromWorkingTree map[string]bool
	// submodules holds those that the change leaves alone, whose files are as good as tracked.
	submodules map[string]bool
	clones     sync.Map // whether a directory is the top of another repository
	// earlier and later map the names that the change renames, directories too.
	earlier, later map[string]string
	blobs          *blobs
}

// An entry is a file, link or directory of a commit. It is its own [fs.FileInfo].
type entry struct {
	name, blob string
	mode       fs.FileMode
	children   []fs.DirEntry
}

func (e *entry) Name() string       { return e.name }
func (e *entry) Size() int64        { return 0 } // not known until it is read
func (e *entry) Mode() fs.FileMode  { return e.mode }
func (e *entry) ModTime() time.Time { return time.Time{} }
func (e *entry) IsDir() bool        { return e.mode.IsDir() }
func (e *entry) Sys() any           { return nil }

// OpenRevision returns the merge base of ref and HEAD. The caller closes it.
func OpenRevision(ctx context.Context, disk *Disk, status *Status, ref string) (*Revision, error) {
	commit, err := mergeBase(ctx, disk.Root, ref)
	if err != nil {
		return nil, err
	}
	r := &Revision{ref: ref, disk: disk, status: status, entries: map[string]*entry{".": {name: ".", mode: fs.ModeDir}}, fromWorkingTree: map[string]bool{}, submodules: map[string]bool{}}
	listing, err := git(ctx, disk.Root, "ls-tree", "-r", "-t", "-z", commit)
	if err != nil {
		return nil, incomplete(ref, "git cannot list its files ("+err.Error()+")")
	}
	for line := range strings.SplitSeq(listing, "\x00") {
		header, name, _ := strings.Cut(line, "\t")
		fields, parent := strings.Fields(header), r.entries[path.Dir(name)]
		if len(fields) != 3 || parent == nil {
			continue
		}
		if fields[1] == "commit" {
			r.fromWorkingTree[name], r.submodules[name] = true, true
			continue
		}
		e := &entry{name: path.Base(name), blob: fields[2], mode: map[string]fs.FileMode{"040000": fs.ModeDir, "120000": fs.ModeSymlink}[fields[0]]}
		r.entries[name], parent.children = e, append(parent.children, fs.FileInfoToDirEntry(e))
	}
	if err := r.readRenames(ctx, commit); err != nil {
		return nil, incomplete(ref, "git cannot tell what was renamed ("+err.Error()+")")
	}
	if r.blobs, err = startBlobs(ctx, disk.Root); err != nil {
		return nil, failure.Failf(failure.ErrUsage, "--base %s cannot be read: %v", ref, err)
	}
	return r, nil
}

// incomplete is the error for a revision of which git lacks an object, or has a damaged one.
func incomplete(ref, cause string) error {
	return failure.Failf(failure.ErrUsage, "--base %s: %s; in a partial clone run git fetch --refetch --no-filter, or clone without a filter; in any other, git fsck finds the damage",
		ref, failure.OneLine(cause))
}

// Err reports a file that was asked for, and that git could not give. A reader takes
// such a file for malformed or absent, and a comparison with that would hide findings.
func (r *Revision) Err() error {
	if name := r.blobs.firstMissing(); name != "" {
		return incomplete(r.ref, "git does not have "+name+" as it was then")
	}
	return nil
}

// Close ends the git process.
func (r *Revision) Close() error { return r.blobs.close() }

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
	return IsOutside(name) || r.isInClone(name) || HasAncestor(r.fromWorkingTree, name) || HasAncestor(r.status.ignored, name) || isDownload && r.status.IsUntracked(name)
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
		target, err := r.blobs.read(link, r.entries[link].blob)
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
	content, err := r.blobs.read(name, e.blob)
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
	children := slices.DeleteFunc(onDisk, func(child fs.DirEntry) bool { return !r.isInWorkingTree(path.Join(name, child.Name())) })
	children = append(children, e.children...)
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return children, nil
}
