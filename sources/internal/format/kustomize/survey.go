package kustomize

import (
	"cmp"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

var fileNames = []string{"kustomization.yaml", "kustomization.yml", "Kustomization"}

// IsKustomization reports whether a file has the name of a kustomization.
func IsKustomization(name string) bool { return slices.Contains(fileNames, path.Base(name)) }

// FileIn returns the kustomization file of a directory, or "". A file of that
// name which holds an object of Flux is not one.
func FileIn(tree *filetext.Tree, dir string) string {
	for _, name := range fileNames {
		name = path.Join(dir, name)
		if info, err := fs.Stat(tree.FS, name); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if !strings.Contains(yamljson.FirstDocument(tree, name).Scalar("apiVersion"), "fluxcd.io/") {
			return name
		}
	}
	return ""
}

// Survey takes directories that hold a kustomization file. It returns those that
// no other includes, and every file and directory that any of them refers to.
func Survey(tree *filetext.Tree, dirs []string) (roots []string, claims []string) {
	s := survey{tree: tree, refers: map[string][]string{}, components: map[string]bool{}, reached: map[string]bool{}}
	dirs = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(dirs))), func(dir string) bool { return FileIn(tree, dir) == "" })
	for _, dir := range dirs {
		s.visit(dir)
	}
	claimed := map[string]bool{}
	for _, names := range s.refers {
		for _, name := range names {
			claimed[name] = true
		}
	}
	// Nothing leads to a cycle from outside, so in the second pass one of its
	// members becomes a root, and its build reports it.
	for _, inCycle := range []bool{false, true} {
		for _, dir := range dirs {
			if s.reached[dir] || claimed[dir] && !inCycle {
				continue
			}
			s.reach(dir)
			if !s.components[dir] {
				roots = append(roots, dir)
				delete(claimed, dir)
			}
		}
	}
	slices.Sort(roots)
	return roots, slices.Sorted(maps.Keys(claimed))
}

type survey struct {
	tree *filetext.Tree
	// refers holds what each kustomization refers to, its own file first.
	refers              map[string][]string
	components, reached map[string]bool
}

func (s *survey) visit(dir string) {
	if _, seen := s.refers[dir]; seen || len(s.refers) > includes.Max {
		return
	}
	name := FileIn(s.tree, dir)
	if name == "" {
		return
	}
	kustomization := yamljson.FirstDocument(s.tree, name)
	s.components[dir] = field(kustomization, "kind").Scalar() == "Component"
	s.refers[dir] = []string{name}
	for _, written := range references(kustomization) {
		name := path.Join(dir, written)
		if info, err := fs.Stat(s.tree.FS, name); err == nil && written != "" && !path.IsAbs(written) {
			s.refers[dir] = append(s.refers[dir], name)
			if info.IsDir() {
				s.visit(name)
			}
		}
	}
}

func (s *survey) reach(dir string) {
	if !s.reached[dir] {
		s.reached[dir] = true
		for _, name := range s.refers[dir] {
			s.reach(name)
		}
	}
}

// references returns the paths that a kustomization holds, as they are written.
func references(k *doctree.Node) []string {
	var written []string
	for _, entry := range entries(k, "resources", "bases", "components", "crds", "configurations",
		"patchesStrategicMerge", "generators", "transformers", "validators") {
		written = append(written, entry.Text)
	}
	for _, entry := range entries(k, "patches", "patchesJson6902", "replacements", "openapi") {
		written = append(written, cmp.Or(field(entry, "path").Scalar(), entry.Text))
	}
	for _, generator := range entries(k, "configMapGenerator", "secretGenerator") {
		for _, entry := range entries(generator, "files", "envs", "env") {
			written = append(written, entry.Text[strings.Index(entry.Text, "=")+1:])
		}
	}
	for _, chart := range entries(k, "helmCharts") {
		written = append(written, chartPath(k, chart))
		for _, entry := range entries(chart, "valuesFile", "additionalValuesFiles") {
			written = append(written, entry.Text)
		}
	}
	return written
}

// IsComponent reports whether a directory holds a component, which is built only as part of an overlay.
func IsComponent(tree *filetext.Tree, dir string) bool {
	name := FileIn(tree, dir)
	return name != "" && field(yamljson.FirstDocument(tree, name), "kind").Scalar() == "Component"
}
