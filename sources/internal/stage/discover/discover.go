// Package discover is the first stage of a load: it finds the files and directories that may be inputs.
package discover

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

var (
	documentExtensions = []string{".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".template"}
	skippedDirs        = []string{".git", ".terraform", ".terragrunt-cache", "node_modules"}
)

// Found is what a walk found, by names in the tree.
type Found struct {
	// Dirs holds the modules, charts and kustomizations.
	Dirs map[input.UnitKind][]string
	// Documents holds each file to read, and whether the user named it.
	Documents      map[string]bool
	TerraformFiles int
	Unreadable     []*policy.Doubt
	// Named holds the directories for which the user named a file that stands for them.
	Named map[string]bool
	// Others are the remaining files, which may be programs that make profiles.
	Others []string
}

// A Search says where to look.
type Search struct {
	Files  workspace.FS
	Status *workspace.Status
	// Paths are the files and directories that the user named.
	Paths []string
	// Matched holds the paths that a glob gave. Such a file counts as found rather than named.
	Matched map[string]bool
	// Also are files that count as found if they lie under Paths, although Files lacks them.
	Also []string
	// Skip holds the names that another search covers.
	Skip map[string]bool
	// Excludes are globs for whole names.
	Excludes []string
}

type walker struct {
	Search
	found          Found
	roots, visited map[string]bool
	// added counts the inputs, and ignored holds what git ignores under the path in hand.
	added           int
	ignored         []string
	emptySubmodules []string
}

// Find walks the paths.
func Find(search Search) Found {
	w := walker{
		Search: search, roots: workspace.SetOf(search.Paths), visited: map[string]bool{},
		found: Found{Dirs: map[input.UnitKind][]string{}, Documents: map[string]bool{}, Named: map[string]bool{}},
	}
	for _, name := range slices.Sorted(maps.Keys(w.roots)) {
		if info, err := w.Files.Stat(name); err == nil && info.IsDir() {
			w.walkNamed(name)
		} else {
			w.add(name, !w.Matched[name])
		}
	}
	for _, name := range w.Also {
		if workspace.HasAncestor(w.roots, name) && !workspace.HasAncestor(w.Skip, name) {
			w.add(name, false)
		}
	}
	if len(w.emptySubmodules) > 0 {
		w.found.Unreadable = append(w.found.Unreadable, &policy.Doubt{
			Kind: policy.Unreadable, Ref: strings.Join(w.emptySubmodules, ", "),
			Cause:  "a submodule is not checked out (" + strings.Join(w.emptySubmodules, ", ") + ")",
			Remedy: "run git submodule update --init, or leave it out with --exclude",
			Origin: policy.Location{File: ".gitmodules", Line: 1, Column: 1},
		})
	}
	for kind, dirs := range w.found.Dirs {
		w.found.Dirs[kind] = slices.Compact(slices.Sorted(slices.Values(dirs)))
	}
	return w.found
}

func (w *walker) add(name string, named bool) {
	kind := readers.KindOf(name)
	if named || IsData(name) {
		w.added++
	}
	if named && kind != input.FileUnit {
		w.found.Named[path.Dir(name)] = true
	}
	switch {
	case kind == input.RootUnit:
		w.found.TerraformFiles++
	case named && strings.HasSuffix(name, ".tgz"):
		w.found.Dirs[input.ChartUnit] = append(w.found.Dirs[input.ChartUnit], name)
		return
	case kind != input.ChartUnit:
		// A file with a kustomization's name may hold an object of Flux instead.
		w.found.Documents[name] = w.found.Documents[name] || named
	}
	if kind != input.FileUnit {
		w.found.Dirs[kind] = append(w.found.Dirs[kind], path.Dir(name))
	}
}

// walkNamed takes in what git ignores, as it does rendered output: the documents in a directory
// below the working one, and all of it if the directory holds no other input.
func (w *walker) walkNamed(dir string) {
	before := w.added
	w.ignored = nil
	w.walk(dir)
	if w.added > before {
		w.ignored = slices.DeleteFunc(w.ignored, func(name string) bool { return !isBelowWorkingDir(dir) || !IsDocument(name) })
	}
	status := w.Status
	w.Status = &workspace.Status{}
	for _, name := range w.ignored {
		if info, err := w.Files.Stat(name); err == nil {
			w.visit(name, info.Mode())
		}
	}
	w.Status = status
}

// IsDocument reports whether a file is named like YAML or JSON.
func IsDocument(name string) bool {
	return slices.Contains(documentExtensions, strings.ToLower(path.Ext(name)))
}

func isBelowWorkingDir(dir string) bool { return dir != "." && fs.ValidPath(dir) }

func (w *walker) walk(dir string) {
	if w.visited[dir] {
		return
	}
	w.visited[dir] = true
	entries, err := w.Files.ReadDir(dir)
	if err != nil {
		w.found.Unreadable = append(w.found.Unreadable, failure.Unreadable(dir, err))
	} else if len(entries) == 0 && w.Status.IsSubmodule(dir) {
		w.emptySubmodules = append(w.emptySubmodules, dir)
	}
	for _, entry := range entries {
		switch name := path.Join(dir, entry.Name()); {
		case w.Skip[name] || slices.Contains(skippedDirs, entry.Name()) || w.IsExcluded(name):
		case w.Status.IsIgnored(name):
			w.ignored = append(w.ignored, name)
		default:
			w.visit(name, entry.Type())
		}
	}
}

func mayBeInput(name string) bool {
	return IsData(name) || readers.TakesFile(name)
}

// IsData tells the inputs that declare things from the scripts, most of which have nothing to do with us.
func IsData(name string) bool { return readers.KindOf(name) != input.FileUnit || IsDocument(name) }

// Inputs returns the directories among the matches of a glob, and the files that a walk would look at.
func Inputs(files workspace.FS, matches []string) []string {
	return slices.DeleteFunc(matches, func(name string) bool {
		info, err := files.Stat(name)
		isSkipped := slices.ContainsFunc(strings.Split(name, "/"), func(step string) bool { return slices.Contains(skippedDirs, step) })
		return err != nil || isSkipped || !info.IsDir() && !mayBeInput(name)
	})
}

func (w *walker) visit(name string, mode fs.FileMode) {
	isCandidate := mayBeInput(name)
	switch {
	case mode.IsDir():
		w.walk(name)
	case mode&fs.ModeSymlink != 0:
		w.follow(name, isCandidate)
	case mode.IsRegular() && isCandidate:
		w.add(name, false)
	case mode.IsRegular():
		w.found.Others = append(w.found.Others, name)
	}
}

// follow goes through a link to a directory only if the walk does not get there
// anyway, so that loops end and nothing is read twice.
func (w *walker) follow(link string, isCandidate bool) {
	info, err := w.Files.Stat(link)
	switch {
	// What lies outside is never looked at, so a link with no extension is taken to be a directory.
	case err != nil && (IsData(link) || errors.Is(err, failure.ErrOutside) && path.Ext(link) == ""):
		w.found.Unreadable = append(w.found.Unreadable, failure.Unreadable(link, err))
	case err != nil:
	case info.IsDir():
		target, err := w.Files.Resolve(link)
		isAbove := workspace.HasAncestor(map[string]bool{target: true}, link)
		if err == nil && !isAbove && !workspace.HasAncestor(w.roots, target) {
			w.walk(target)
		}
	case isCandidate && info.Mode().IsRegular():
		w.add(link, false)
	}
}

// IsExcluded reports whether the user leaves a file or directory out by its own name.
func (s Search) IsExcluded(name string) bool {
	return slices.ContainsFunc(s.Excludes, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}
