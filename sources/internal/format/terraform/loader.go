package terraform

import (
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
)

// A loader parses each module and file once, for all roots. It is safe for concurrent use.
type loader struct {
	tree     *filetext.Tree
	modules  cache[*config.Module]
	files    cache[*config.File]
	settings cache[*config.File]
	listings cache[listing]
}

func newLoader(tree *filetext.Tree) *loader { return &loader{tree: tree} }

// module returns the module in a directory, with the files of any others laid over it.
func (l *loader) module(dirs ...string) *config.Module {
	return l.modules.get(strings.Join(dirs, "\x00"), func() *config.Module {
		return config.Load(l.tree, !isInstalled(dirs[0]), dirs...)
	})
}

func (l *loader) variables(name string) *config.File {
	return l.files.get(name, func() *config.File { return config.ReadVariables(l.tree, name) })
}

func (l *loader) terragrunt(name string) *config.File {
	return l.settings.get(name, func() *config.File { return config.ReadTerragrunt(l.tree, name) })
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
	entries map[string]func() T
}

func (c *cache[T]) get(key string, load func() T) T {
	c.mu.Lock()
	entry := c.entries[key]
	if entry == nil {
		entry = sync.OnceValue(load)
		if c.entries == nil {
			c.entries = map[string]func() T{}
		}
		c.entries[key] = entry
	}
	c.mu.Unlock()
	return entry()
}
