package terraform

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
)

// A loader opens the files of one root, through a view that records them. It is safe for concurrent use.
type loader struct {
	tree *filetext.Tree
	// decoded holds each data file once, for all the roots that are read together.
	decoded *lang.DecodedFiles
	// counted holds the views of the parsed things that the tree already depends on.
	counted sync.Map
}

// module returns the module in a directory, with the files of any others laid over it.
func (l *loader) module(dirs ...string) *config.Module {
	return loadOnce(l, "module", strings.Join(dirs, "\x00"), func(tree *filetext.Tree) *config.Module {
		return config.Load(tree, !isInstalled(dirs[0]), dirs...)
	})
}

func (l *loader) variables(name string) *config.File {
	return loadOnce(l, "variables", name, func(tree *filetext.Tree) *config.File { return config.ReadVariables(tree, name) })
}

func (l *loader) terragrunt(name string) *config.File {
	return loadOnce(l, "terragrunt", name, func(tree *filetext.Tree) *config.File { return config.ReadTerragrunt(tree, name) })
}

// evaluator returns a new one for the root module in a directory.
func (l *loader) evaluator(dir string) *lang.Evaluator {
	e := lang.NewEvaluator(l.tree, dir)
	e.Decoded = l.decoded
	return e
}

// unitFile returns the file that makes a directory a Terragrunt unit, or "".
func (l *loader) unitFile(dir string) string {
	for _, base := range []string{terragruntFile + ".json", terragruntFile} {
		if name := path.Join(dir, base); l.isFile(name) {
			return name
		}
	}
	return ""
}

func (l *loader) isFile(name string) bool {
	info, err := fs.Stat(l.tree.FS, name)
	return err == nil && !info.IsDir()
}

// isInstalled reports whether a directory is terraform init's copy of someone else's code.
func isInstalled(dir string) bool { return isUnder(dir, ".terraform") }

func isUnder(dir, name string) bool { return slices.Contains(strings.Split(dir, "/"), name) }

// loadOnce parses a module or a file once for all the roots that are read together. Each loader that asks depends on its files.
func loadOnce[T any](asker *loader, as, name string, load func(*filetext.Tree) T) T {
	type key struct {
		together *lang.DecodedFiles
		as, name string
	}
	thing, view := filetext.Once(asker.tree, key{asker.decoded, as, name}, load)
	if _, isCounted := asker.counted.LoadOrStore(view, true); !isCounted {
		asker.tree.DependOnView(view)
	}
	return thing
}
