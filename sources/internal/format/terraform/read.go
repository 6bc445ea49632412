// Package terraform evaluates Terraform, OpenTofu and Terragrunt configuration
// without running any of them. It starts at the arguments that matter and
// evaluates only what they refer to.
package terraform

import (
	"maps"
	"path"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/parallel"
)

// IsConfigFile reports whether a file of this name makes its directory a module, or a unit or a stack of Terragrunt.
func IsConfigFile(name string) bool {
	return config.IsModuleFile(name) || isUnitFile(name) || path.Base(name) == stackFile
}

// A Variable is one --var-file, by its name in the tree, or one --var name=value.
// Root limits it to one root module.
type Variable struct{ File, Assignment, Root string }

// Options is what Terraform would take from its command line and environment.
type Options struct {
	// Variables apply to every root. A later one wins.
	Variables []Variable
	Environ   []string
	// Workspace is empty if the user named none; terraform.workspace is then unknown.
	Workspace string
	// IsThisRepository reports whether a URL is known to be that of the repository being read. It may be nil.
	IsThisRepository func(url string) bool
	// RepositoryOf returns the top of the clone that holds a directory. If it is nil, that is the top of the tree.
	RepositoryOf func(dir string) string
	// IsExcluded reports whether the user leaves a file out. It may be nil.
	IsExcluded func(name string) bool
	// Listed is what the configuration's clusters have taken of the roots.
	Listed Listed
	// Cluster is that of the configuration. A root then gives only the environment of that name, if it has one.
	Cluster string
	// WithoutDefaults makes each variable of a root unknown unless it is given a value.
	WithoutDefaults bool

	// clustersOnly leaves out all but clusters and profiles, to see what they depend on.
	clustersOnly bool
	// isOpen, unless it is nil, chooses the variables of the root whose defaults are taken to be unknown.
	// With flipsBooleans, one that is true or false becomes the opposite instead.
	isOpen        func(variable string) bool
	flipsBooleans bool
	// isolated leaves the outputs of other roots unknown.
	isolated bool
	// ownFile is the last var file of the environment that is being evaluated.
	ownFile string
	// maybeFiles are var files that may or may not apply, for the reason maybe.
	maybeFiles []string
	maybe      *policy.Doubt
}

// Read evaluates the root modules among dirs, and returns them in order of
// directory, once for each environment. A directory that another calls as a module is not a root.
func Read(tree *filetext.Tree, dirs []string, opts Options) []input.Root {
	files := newLoader(tree)
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return isUnder(dir, ".terragrunt-cache") })
	parallel.Each(len(dirs), func(i int) { files.module(dirs[i]) })
	given := dirs
	dirs = uncalled(files, dirs)

	roots := make([]evaluated, len(dirs))
	parallel.Each(len(dirs), func(i int) { roots[i] = evaluate(files, dirs[i], opts) })

	// Only evaluation shows what a computed source calls, and what Terragrunt includes.
	users := map[string][]int{}
	for i, root := range roots {
		for dir := range root.uses {
			users[dir] = append(users[dir], i)
		}
	}
	var kept []evaluated
	for _, root := range roots {
		// Two directories that call each other both stay roots, so that the cycle is reported.
		if slices.ContainsFunc(users[root.Dir], func(i int) bool { return roots[i].Dir != root.Dir && !root.uses[roots[i].Dir] }) {
			continue
		}
		kept = append(kept, root)
	}
	environments := make([][]input.Root, len(kept))
	parallel.Each(len(kept), func(i int) {
		environments[i] = evaluateEnvironments(files, kept[i], opts)
		if opts.Listed[kept[i].Dir] != nil {
			environments[i] = slices.DeleteFunc(environments[i], func(root input.Root) bool { return !opts.Listed.isWorthAdding(root) })
		}
	})
	isAlone := !slices.ContainsFunc(slices.Concat(environments...), hasProfile)
	parallel.Each(len(kept), func(i int) {
		environments[i] = withSwitches(files, kept[i], environments[i], opts, isAlone)
		if isAlone && kept[i].onlyModule != nil && len(environments[i]) > 0 {
			environments[i][0].Unfetched = append(slices.Clip(environments[i][0].Unfetched), kept[i].onlyModule)
		}
	})
	return withStacks(files, given, roots, slices.Concat(environments...))
}

// uncalled returns the directories that no other calls as a module. If some only
// call each other, it returns one of them too, so that they are read at all.
func uncalled(files *loader, dirs []string) []string {
	callees := func(dir string) []string {
		var found []string
		for _, source := range files.module(dir).Sources {
			if isLocalSource(source) {
				found = append(found, localDir(dir, source))
			}
		}
		return found
	}
	// A depth-first search finishes with a caller after all that it leads to.
	var finished []string
	var visit func(dir string, seen map[string]bool)
	visit = func(dir string, seen map[string]bool) {
		if !seen[dir] {
			seen[dir] = true
			for _, callee := range callees(dir) {
				visit(callee, seen)
			}
			finished = append(finished, dir)
		}
	}
	given, searched := map[string]bool{}, map[string]bool{}
	for _, dir := range dirs {
		given[dir] = true
		visit(dir, searched)
	}
	roots, reached := map[string]bool{}, map[string]bool{}
	for _, dir := range slices.Backward(finished) {
		if given[dir] && !reached[dir] {
			roots[dir] = true
			visit(dir, reached)
		}
	}
	return slices.Sorted(maps.Keys(roots))
}
