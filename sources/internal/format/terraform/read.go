// Package terraform evaluates Terraform, OpenTofu and Terragrunt configuration
// without running any of them. It starts at the arguments that matter and
// evaluates only what they refer to.
package terraform

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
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
	// AllDirs returns the directories of the whole repository that may be roots. If it is nil, those are the ones that are read.
	AllDirs func() []string
	// OwnCommit returns the directory in the tree that holds a repository at a ref, if it is this one and the clone has the ref. It may be nil.
	OwnCommit func(url, ref string) (dir string, isBranch bool)
	// IsExcluded reports whether the user leaves a file out. It may be nil.
	IsExcluded func(name string) bool
	// Listed is what the configuration's clusters have taken of the roots.
	Listed Listed
	// HasOtherProfiles is set if a root that was read before these has a profile.
	HasOtherProfiles bool
	// Cluster is that of the configuration. A root then gives only the environment of that name, if it has one.
	Cluster string
	// WithoutDefaults makes each variable of a root unknown unless it is given a value.
	WithoutDefaults bool
	// Remember returns what read gave for a step and a directory, or else calls it with a new view of the tree. It may be nil.
	Remember func(step, dir string, read func(view *filetext.Tree) *Reading) *Reading

	// clustersOnly leaves out all but clusters and profiles, to see what they depend on.
	clustersOnly bool
	// isOpen, unless it is nil, chooses the variables of the root whose defaults are taken to be unknown.
	// With flipsBooleans, one that is true or false becomes the opposite instead.
	isOpen        func(variable string) bool
	flipsBooleans bool
	// isolated leaves the outputs of other roots unknown.
	isolated bool
	// given are the Variables that the user gave, and environment names the one that is being evaluated.
	given       []Variable
	environment string
	// states are those of all roots of the repository.
	states []state
	// prefix starts the addresses in an upstream.
	prefix string
	// ownFile is the last var file of the environment that is being evaluated.
	ownFile string
	// maybeFiles are var files that may or may not apply, for the reason maybe.
	maybeFiles []string
	maybe      *policy.Doubt
}

// A Reading is what one step of [Read] learned of one directory. It is not changed afterwards.
type Reading struct {
	Dir string
	// Step names the step, and all but files and options that went into it. View has recorded those files.
	Step string
	View *filetext.Tree
	// Roots holds the root once for each of its environments.
	Roots []input.Root

	// callees are the directories that it calls by a path.
	callees []string
	// readsState is set if it has a terraform_remote_state, and states are its own.
	readsState bool
	states     []state
	// alone is the root with no environment's var files.
	alone evaluated
}

// A reader takes directories through the steps of [Read].
type reader struct {
	tree    *filetext.Tree
	decoded *lang.DecodedFiles
	opts    Options
	dirs    []string
}

// Read evaluates the root modules among dirs, and returns them in order of
// directory. A directory that another calls as a module is not a root.
func Read(tree *filetext.Tree, dirs []string, opts Options) []*Reading {
	dirs = slices.Compact(slices.Sorted(slices.Values(dirs)))
	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return isUnder(dir, ".terragrunt-cache") })
	opts.given = opts.Variables
	r := reader{tree: tree, decoded: &lang.DecodedFiles{}, opts: opts, dirs: dirs}
	candidates, isStateRead := r.uncalled()
	// What a root makes may depend on which others there are, and on where they keep their states.
	var states string
	if isStateRead {
		opts.states, states = r.allStates()
	}
	among := fmt.Sprintf(" among %x", sha256.Sum256([]byte(strings.Join(dirs, "\x00")+states)))
	evaluations := r.each("evaluate"+among, candidates, func(files *loader, reading *Reading) {
		reading.alone = evaluate(files, reading.Dir, opts)
		roots, unread := evaluateEnvironments(files, reading.alone, opts)
		if opts.Listed[reading.Dir] != nil {
			roots = slices.DeleteFunc(roots, func(root input.Root) bool { return !opts.Listed.isWorthAdding(root) })
		}
		reading.Roots = withUnread(reading.Dir, roots, unread)
	})
	byDir := map[string]*Reading{}
	for _, reading := range evaluations {
		byDir[reading.Dir] = reading
	}
	roots := unused(evaluations)
	isAlone := !opts.HasOtherProfiles && !slices.ContainsFunc(roots, func(dir string) bool { return slices.ContainsFunc(byDir[dir].Roots, hasProfile) })
	return r.each("finish "+strconv.FormatBool(isAlone)+among, roots, func(files *loader, reading *Reading) {
		earlier := byDir[reading.Dir]
		files.tree.DependOnView(earlier.View)
		environments := withSwitches(files, earlier.alone, slices.Clone(earlier.Roots), opts, isAlone)
		if isAlone && earlier.alone.onlyModule != nil && len(environments) > 0 {
			environments[0].Unfetched = append(slices.Clip(environments[0].Unfetched), earlier.alone.onlyModule)
		}
		reading.Roots = withStacks(files, dirs, byDir, environments)
	})
}

// each takes one step for some directories, side by side.
func (r reader) each(step string, dirs []string, take func(*loader, *Reading)) []*Reading {
	readings := make([]*Reading, len(dirs))
	parallel.Each(len(dirs), func(i int) {
		read := func(view *filetext.Tree) *Reading {
			reading := &Reading{Dir: dirs[i], Step: step, View: view}
			take(&loader{tree: view, decoded: r.decoded}, reading)
			return reading
		}
		if r.opts.Remember == nil {
			readings[i] = read(r.tree.View())
		} else {
			readings[i] = r.opts.Remember(step, dirs[i], read)
		}
	})
	return readings
}

// unused returns the directories that are no part of another. Only evaluation shows what a computed source calls, and what Terragrunt includes.
func unused(readings []*Reading) (dirs []string) {
	users := map[string][]string{}
	for _, reading := range readings {
		for dir := range reading.alone.uses {
			users[dir] = append(users[dir], reading.Dir)
		}
	}
	for _, reading := range readings {
		// Two directories that call each other both stay roots, so that the cycle is reported.
		isCaller := func(user string) bool { return user != reading.Dir && !reading.alone.uses[user] }
		if !slices.ContainsFunc(users[reading.Dir], isCaller) {
			dirs = append(dirs, reading.Dir)
		}
	}
	return dirs
}

func findCallees(files *loader, reading *Reading) {
	module := files.module(reading.Dir)
	reading.readsState = readsState(module)
	for _, source := range module.Sources {
		if isLocalSource(source) {
			reading.callees = append(reading.callees, localDir(reading.Dir, source))
		}
	}
}

// uncalled returns the directories that no other calls as a module. If some only
// call each other, it returns one of them too, so that they are read at all.
// It also reports whether any of them, or any module that they call, reads a remote state.
func (r reader) uncalled() (_ []string, isStateRead bool) {
	dirs, calls := r.dirs, map[string]*Reading{}
	for _, reading := range r.each("calls", dirs, findCallees) {
		calls[reading.Dir] = reading
	}
	callees := func(dir string) []string {
		if calls[dir] == nil {
			calls[dir] = r.each("calls", []string{dir}, findCallees)[0]
		}
		isStateRead = isStateRead || calls[dir].readsState
		return calls[dir].callees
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
	return slices.Sorted(maps.Keys(roots)), isStateRead
}
