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
	*parsed
	// counted holds the views of the parsed things that the tree already depends on.
	counted sync.Map
}

// parsed holds each module and file once, for all roots.
type parsed struct {
	modules  cache[*config.Module]
	files    cache[*config.File]
	settings cache[*config.File]
	listings cache[listing]
	decoded  lang.DecodedFiles
}

// module returns the module in a directory, with the files of any others laid over it.
func (l *loader) module(dirs ...string) *config.Module {
	return l.modules.get(l, strings.Join(dirs, "\x00"), func(tree *filetext.Tree) *config.Module {
		return config.Load(tree, !isInstalled(dirs[0]), dirs...)
	})
}

func (l *loader) variables(name string) *config.File {
	return l.files.get(l, name, func(tree *filetext.Tree) *config.File { return config.ReadVariables(tree, name) })
}

func (l *loader) terragrunt(name string) *config.File {
	return l.settings.get(l, name, func(tree *filetext.Tree) *config.File { return config.ReadTerragrunt(tree, name) })
}

// evaluator returns a new one for the root module in a directory.
func (l *loader) evaluator(dir string) *lang.Evaluator {
	e := lang.NewEvaluator(l.tree, dir)
	e.Decoded = &l.decoded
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

type cache[T any] struct {
	mu      sync.Mutex
	entries map[string]func() (T, *filetext.Tree)
}

// get loads a thing once, through a view of its own. Each loader that asks then depends on the files that went into it.
func (c *cache[T]) get(asker *loader, key string, load func(*filetext.Tree) T) T {
	c.mu.Lock()
	entry := c.entries[key]
	if entry == nil {
		entry = sync.OnceValues(func() (T, *filetext.Tree) {
			view := asker.tree.View()
			return load(view), view
		})
		if c.entries == nil {
			c.entries = map[string]func() (T, *filetext.Tree){}
		}
		c.entries[key] = entry
	}
	c.mu.Unlock()
	thing, view := entry()
	if _, isCounted := asker.counted.LoadOrStore(view, true); !isCounted {
		asker.tree.DependOnView(view)
	}
	return thing
}
