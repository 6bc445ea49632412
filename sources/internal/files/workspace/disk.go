// Package workspace gives the working tree and git revisions as file systems
// that an untrusted input cannot lead out of the repository.
package workspace

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// An FS is a file system whose names are as in [filetext.Tree].
type FS interface {
	fs.ReadDirFS
	fs.StatFS
	// Resolve returns the name with every link followed.
	Resolve(name string) (string, error)
}

var errNotRegular = errors.New("it is not a regular file")

// A Disk is the working tree, and the paths outside it that the user named.
type Disk struct {
	Root string // absolute, with no links
	// IsCompared makes it note what it reads, for a [Revision] to be compared with.
	IsCompared bool

	allowed []string
	// streams are the named pipes and devices, which are opened as they were named.
	streams  map[string]string
	dirs     sync.Map // a directory's name to its real path
	listings sync.Map // a directory's name to its entries
	blobs    sync.Map // a file's name to the id of its content, if IsCompared is set
}

// NewDisk returns the file system at root, which has no links in it.
func NewDisk(root string) *Disk {
	return &Disk{Root: root, allowed: []string{root}, streams: map[string]string{}}
}

// Name returns the name in the tree of an absolute path.
func (d *Disk) Name(absolute string) string {
	// The repository itself may have been reached through a link.
	if dir, err := filepath.EvalSymlinks(filepath.Dir(absolute)); err == nil && within(dir, d.Root) {
		absolute = filepath.Join(dir, filepath.Base(absolute))
	} else if actual, err := filepath.EvalSymlinks(absolute); err == nil && actual == d.Root {
		absolute = actual
	}
	return d.nameOfReal(absolute)
}

// nameOfReal is [Disk.Name] for a path whose links have been followed.
func (d *Disk) nameOfReal(absolute string) string {
	if relative, err := filepath.Rel(d.Root, absolute); err == nil && (within(absolute, d.Root) || !within(absolute, "/dev")) {
		return filepath.ToSlash(relative)
	}
	return filepath.ToSlash(absolute) // a pipe, or on another drive
}

// Allow admits a path that the user named. It must not be called during reading.
func (d *Disk) Allow(absolute string) {
	// A workflow names paths in the repository, and a pull request can make links of them.
	if name := d.Name(absolute); !IsOutside(name) && RepositoryOf(d.Root) != "" {
		if actual, _ := filepath.EvalSymlinks(absolute); actual != filepath.Join(d.Root, name) {
			return
		}
	}
	if info, err := os.Stat(absolute); err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		d.streams[d.Name(absolute)] = absolute
	} else if actual, err := filepath.EvalSymlinks(absolute); err == nil {
		d.allowed = append(d.allowed, actual)
	}
}

func within(path, dir string) bool {
	rest, found := strings.CutPrefix(path, dir)
	return found && (rest == "" || os.IsPathSeparator(rest[0]) || os.IsPathSeparator(dir[len(dir)-1]))
}

// locate returns the real path of name and what is there.
func (d *Disk) locate(name string) (string, fs.FileInfo, error) {
	if stream, named := d.streams[name]; named {
		info, err := os.Stat(stream)
		return stream, info, err
	}
	path := filepath.FromSlash(name)
	if !filepath.IsAbs(path) {
		path = filepath.Join(d.Root, path)
	}
	actual, info, err := d.follow(path)
	// What is missing outside is outside too, so that an input cannot probe for files.
	if !d.isAllowed(cmp.Or(actual, path)) {
		err = failure.ErrOutside
	}
	if err != nil {
		if inner, ok := errors.AsType[*fs.PathError](err); ok {
			err = inner.Err
		}
		return "", nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return actual, info, nil
}

// follow resolves each directory once, since that takes a call for every element of its path.
func (d *Disk) follow(path string) (string, fs.FileInfo, error) {
	dir, known := d.dirs.Load(filepath.Dir(path))
	if !known {
		actual, err := filepath.EvalSymlinks(filepath.Dir(path))
		if err != nil {
			return "", nil, err
		}
		dir, _ = d.dirs.LoadOrStore(filepath.Dir(path), actual)
	}
	actual := filepath.Join(dir.(string), filepath.Base(path))
	info, err := os.Lstat(actual)
	if err == nil && info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0 {
		link := actual
		if actual, err = filepath.EvalSymlinks(link); err == nil {
			info, err = os.Stat(actual)
		} else {
			actual, _ = os.Readlink(link) // it leads nowhere, but perhaps nowhere outside
			if !filepath.IsAbs(actual) {
				actual = filepath.Join(dir.(string), actual)
			}
		}
	}
	return actual, info, err
}

// isAllowed also keeps out .git, where a CI job's token may be.
func (d *Disk) isAllowed(actual string) bool {
	return slices.ContainsFunc(d.allowed, func(dir string) bool {
		return within(actual, dir) && !strings.Contains(strings.ToLower(filepath.ToSlash(actual[len(dir):]))+"/", "/.git/")
	})
}

// Open opens a file or directory. A pipe would block, so it has to have been named.
func (d *Disk) Open(name string) (fs.File, error) {
	actual, info, err := d.locate(name)
	if err != nil {
		return nil, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() && d.streams[name] == "" {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errNotRegular}
	}
	flags := os.O_RDONLY
	if info.Mode().IsRegular() {
		flags |= syscall.O_NONBLOCK // it changes nothing, but spares Go four system calls
	}
	file, err := os.OpenFile(actual, flags, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: errors.Unwrap(err)}
	}
	return d.hashing(file, name, info), nil
}

// Stat follows links.
func (d *Disk) Stat(name string) (fs.FileInfo, error) {
	_, info, err := d.locate(name)
	return info, err
}

// ReadDir lists a directory, sorted by name.
func (d *Disk) ReadDir(name string) ([]fs.DirEntry, error) {
	if entries, found := d.listings.Load(name); found {
		return slices.Clone(entries.([]fs.DirEntry)), nil
	}
	actual, _, err := d.locate(name)
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(actual)
	if err == nil {
		d.listings.Store(name, slices.Clone(entries))
	}
	return entries, err
}

// Resolve implements [FS].
func (d *Disk) Resolve(name string) (string, error) {
	actual, _, err := d.locate(name)
	if err != nil {
		return "", err
	}
	return d.nameOfReal(actual), nil
}
