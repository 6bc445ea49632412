package sources

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// valueFiles returns the files that the options name besides the inputs.
func (o *Options) valueFiles() []string {
	files := slices.Clone(o.Helm.Files)
	for _, variable := range o.Terraform.Variables {
		if variable.File != "" {
			files = append(files, variable.File)
		}
	}
	return files
}

// openWorkingTree returns a side that has yet to be read.
func openWorkingTree(ctx context.Context, opts Options, isCompared bool) (*side, error) {
	if len(opts.Paths) == 0 {
		opts.Paths = []string{"."}
	}
	for _, pattern := range opts.Exclude {
		if !doublestar.ValidatePattern(filepath.ToSlash(pattern)) {
			return nil, failure.Failf(ErrUsage, "the exclude pattern %q is malformed", pattern)
		}
	}
	dir, err := filepath.Abs(opts.Dir)
	if err == nil {
		opts.Dir, err = filepath.EvalSymlinks(dir)
	}
	if err == nil {
		opts.Root, err = filepath.EvalSymlinks(absolute(opts.Dir, cmp.Or(opts.Root, FindRoot(opts.Dir, opts.Paths))))
	}
	if err != nil {
		return nil, failure.Failf(ErrMissing, "%v", err)
	}

	// Only what the user names opens a way out of the root. The configuration is
	// part of the pull request, so Clusters and Charts do not.
	disk := workspace.NewDisk(opts.Root)
	disk.IsCompared = isCompared
	for _, path := range slices.Concat(opts.Paths, opts.valueFiles()) {
		if path == stdinPath {
			continue
		}
		named := absolute(opts.Dir, path)
		if _, err := os.Lstat(named); errors.Is(err, fs.ErrNotExist) {
			return nil, failure.Failf(ErrMissing, "%s does not exist", path)
		}
		disk.Allow(named)
		if readers.KindOf(filepath.ToSlash(named)) != input.FileUnit && workspace.IsOutside(disk.Name(named)) {
			disk.Allow(filepath.Dir(named)) // it stands for its whole directory
		}
	}
	fetcher, err := newFetcher(ctx, &opts)
	if err != nil {
		return nil, err
	}
	return newSide(opts, disk, fetcher, workspace.ReadStatus(ctx, opts.Root), nil, nil), nil
}
