package sources

import (
	"cmp"
	"path/filepath"

	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
)

const stdinPath = "-"

// FindRoot returns the root of the git repository that the paths are in, or "".
// That of the working directory dir is preferred, if any of the paths is in it.
func FindRoot(dir string, paths []string) string {
	dir, _ = filepath.Abs(dir) // if this fails, no repository is found
	own, other := workspace.RepositoryOf(dir), ""
	for _, path := range paths {
		if path == stdinPath {
			continue
		}
		// By its spelling, since a link in the repository must not choose another.
		root := workspace.RepositoryOf(absolute(dir, path))
		if relative, err := filepath.Rel(own, absolute(dir, path)); own != "" && (root == own || err == nil && filepath.IsLocal(relative)) {
			return own
		}
		other = cmp.Or(other, root)
	}
	return cmp.Or(other, own)
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
