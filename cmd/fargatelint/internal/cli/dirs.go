package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/fargatelint/fargatelint/sources"
)

func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(dir)
}

// workingDirs returns the working directory, and the root that reports are relative to.
func workingDirs(paths []string) (dir, root string, err error) {
	dir, err = workingDir()
	root = sources.FindRoot(dir, paths)
	if root != "" {
		return dir, root, err
	}
	// A runner without git checks out an archive, and annotations are still relative to its top.
	if workspace, linkErr := filepath.EvalSymlinks(os.Getenv("GITHUB_WORKSPACE")); linkErr == nil && filepath.IsAbs(workspace) {
		if _, inside := relativeTo(workspace, dir); inside {
			root = workspace
		}
	}
	return dir, cmp.Or(root, dir), err
}

// relativeTo returns a path that the user gave as it is within root, going by its spelling.
func relativeTo(root, given string) (relative string, inside bool) {
	if dir, err := workingDir(); err == nil && !filepath.IsAbs(given) {
		given = filepath.Join(dir, given)
	}
	relative, err := filepath.Rel(root, given)
	return relative, err == nil && filepath.IsLocal(relative)
}
