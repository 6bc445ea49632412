package fetch

import (
	"io/fs"
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// mount makes a bundle readable, and returns the name in the tree of a path within it.
func (f *Fetcher) mount(b *bundle, within string) (string, error) {
	name, err := b.find(within)
	if err != nil {
		return "", err
	}
	f.mounted.Store(b.name, b)
	return path.Join(remote.Root, b.name, name), nil
}

// Mount returns the files of a repository together with what has been fetched, or will be.
func (f *Fetcher) Mount(repository workspace.FS) fs.FS { return mounted{f, repository} }

type mounted struct {
	fetcher    *Fetcher
	repository workspace.FS
}

// route returns the file system that holds a name, and the name there.
func (m mounted) route(name string) (fs.FS, string, error) {
	err := failure.ErrOutside
	if rest, isFetched := strings.CutPrefix(name, remote.Root+"/"); isFetched {
		dir, rest, _ := strings.Cut(rest, "/")
		if b, found := m.fetcher.mounted.Load(dir); found {
			if rest, err = b.(*bundle).resolve(rest); err == nil {
				return b.(*bundle).files, rest, nil
			}
		}
	} else if !path.IsAbs(name) || m.isStream(name) {
		return m.repository, name, nil
	}
	return nil, "", &fs.PathError{Op: "open", Path: name, Err: err}
}

// isStream tells a pipe that the user named from the other absolute names, which come of a ".." in a fetched source.
func (m mounted) isStream(name string) bool {
	info, err := m.repository.Stat(name)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

func routed[T any](m mounted, name string, do func(fs.FS, string) (T, error)) (result T, err error) {
	files, name, err := m.route(name)
	if err != nil {
		return result, err
	}
	return do(files, name)
}

func (m mounted) Open(name string) (fs.File, error)          { return routed(m, name, fs.FS.Open) }
func (m mounted) Stat(name string) (fs.FileInfo, error)      { return routed(m, name, fs.Stat) }
func (m mounted) ReadDir(name string) ([]fs.DirEntry, error) { return routed(m, name, fs.ReadDir) }
