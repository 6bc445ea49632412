package cli

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// writeWhole never leaves a part of a file, and keeps its mode and owner. Within the repository at root it
// follows no link that leads out, since a pull request could have put one there.
// lastCheck, unless it is nil, can stop the write just before the file is replaced.
func writeWhole(root, name string, text []byte, lastCheck func() error) error {
	if info, err := os.Lstat(name); err == nil && info.Mode()&(fs.ModeNamedPipe|fs.ModeDevice) != 0 || strings.HasPrefix(name, "/dev/") {
		return os.WriteFile(name, text, 0o666) // a pipe or a device cannot be replaced
	}
	dir, err := openDirOf(root, name)
	if err != nil {
		return fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	defer func() { _ = dir.Close() }()
	draft := ".fargatelint-" + rand.Text()
	if old, statErr := dir.Lstat(filepath.Base(name)); statErr != nil || !old.Mode().IsRegular() {
		err = dir.WriteFile(draft, text, 0o666)
	} else if err = dir.WriteFile(draft, text, 0o600); err == nil {
		keepOwner(dir, draft, old)
		err = dir.Chmod(draft, old.Mode())
	}
	if err == nil && lastCheck != nil {
		err = lastCheck()
	}
	if err == nil {
		err = dir.Rename(draft, filepath.Base(name))
	}
	if err != nil {
		_ = dir.Remove(draft) // it may never have been made
		return fmt.Errorf("%s: %w", name, cmp.Or(errors.Unwrap(err), err))
	}
	return nil
}

func openDirOf(root, name string) (*os.Root, error) {
	relative, inside := relativeTo(root, filepath.Dir(name))
	if !inside {
		return os.OpenRoot(filepath.Dir(name))
	}
	repository, err := os.OpenRoot(root)
	if err != nil {
		return nil, err
	}
	defer func() { _ = repository.Close() }()
	return repository.OpenRoot(relative)
}
