package terraform

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/limits/parallel"
)

var environmentCount = limits.Limit{Name: "environments", Max: 500, Unit: "var files or workspaces of one root"}

// evaluateEnvironments returns a root once for each of its environments, or as it is if it has none.
// It also returns a doubt for each var file that may be one more, and that was taken for an example.
func evaluateEnvironments(files *loader, alone evaluated, opts Options) ([]input.Root, []*policy.Doubt) {
	if !alone.isEvaluated {
		return []input.Root{alone.Root}, nil
	}
	var nearby []string
	if !namesVarFile(files, alone.Dir, opts) {
		nearby = files.nearbyVarFiles(alone.Dir, opts.IsExcluded)
	}
	if len(nearby)+len(alone.workspaces) == 0 {
		return []input.Root{alone.Root}, nil
	}
	probe := opts
	probe.clustersOnly = true
	needs := evaluate(files, alone.Dir, probe)
	nearby, unread := files.setAsideExamples(alone.Dir, nearby, needs.variables, opts.Listed)
	environments, maybeFiles := sortVarFiles(files, alone.Dir, nearby, needs.variables)
	environments = withWorkspaces(environments, needs.workspaces)
	environments = slices.DeleteFunc(environments, func(e policy.Environment) bool { return opts.Listed.isListed(alone.Dir, e) })
	if len(environments) > environmentCount.Max {
		problem := environmentCount.Problem(policy.Location{File: alone.Dir})
		problem.Fix = "choose one with --var-file or --workspace"
		alone.Found.Problems = append(alone.Found.Problems, problem)
		return []input.Root{alone.Root}, nil
	}
	if len(maybeFiles) > 0 {
		opts.maybeFiles, opts.maybe = maybeFiles, &policy.Doubt{
			Kind: policy.Unset, Ref: strings.Join(maybeFiles, ", "),
			Cause:  "which of the var files " + strings.Join(maybeFiles, ", ") + " go together cannot be told",
			Remedy: "list each cluster's var-files in .fargatelint.yaml, or pass --var-file",
			Origin: policy.Location{File: maybeFiles[0], Line: 1, Column: 1},
		}
		alone = evaluate(files, alone.Dir, opts)
	}

	roots := make([]input.Root, len(environments))
	parallel.Each(len(roots), func(i int) {
		own := opts
		own.environment = environments[i].Name
		own.Workspace, own.Variables = cmp.Or(opts.Workspace, environments[i].Workspace), nil
		for _, file := range environments[i].VarFiles {
			own.Variables, own.ownFile = append(own.Variables, Variable{File: file}), file
		}
		own.Variables = append(own.Variables, opts.Variables...)
		roots[i] = evaluate(files, alone.Dir, own).Root
		roots[i].Environment = &environments[i]
	})
	if opts.Cluster != "" {
		roots = slices.DeleteFunc(roots, func(root input.Root) bool {
			return !envname.Same(root.Environment.Name, opts.Cluster) && !slices.Contains(tfresource.ClusterNames(root), opts.Cluster)
		})
	} else if len(roots) > 0 && opts.Listed[alone.Dir] == nil && hasOwnCluster(files, alone.Root, roots, needs.variables) {
		alone.Environment = &policy.Environment{Name: tfresource.ClusterTitle(alone.Root)}
		roots = append(roots, alone.Root)
	}
	if len(roots) == 0 {
		roots = []input.Root{alone.Root}
	}
	for i := 0; opts.maybe != nil && i < len(roots); i++ {
		roots[i].Found.Unresolved = append(roots[i].Found.Unresolved, opts.maybe)
	}
	if opts.Cluster != "" {
		return roots, nil // the root is read again for what no configured cluster takes
	}
	return roots, unread
}

// withUnread gives some doubts to each environment of a root. If the configuration has taken them all, an empty one holds the doubts.
func withUnread(dir string, roots []input.Root, unread []*policy.Doubt) []input.Root {
	if len(roots) == 0 && len(unread) > 0 {
		roots = []input.Root{{Dir: dir}}
	}
	for i := range roots {
		roots[i].Found.Unchecked = slices.Concat(roots[i].Found.Unchecked, unread)
	}
	return roots
}

// namesVarFile reports whether the user gave a var file for a root, which then has no other environment.
func namesVarFile(files *loader, dir string, opts Options) bool {
	return slices.ContainsFunc(opts.Variables, func(v Variable) bool {
		if v.File == "" || v.Root != "" {
			return v.File != "" && v.Root == dir
		}
		file := files.variables(v.File)
		return file.Problem != nil || slices.ContainsFunc(files.module(dir).Variables, func(d *config.Declaration) bool { return sets(file, d.Name()) })
	})
}

func sets(file *config.File, variable string) bool {
	_, isSet := file.Arguments[variable]
	return isSet
}

// hasOwnCluster reports whether a root is an environment even with no --var-file. It is if terraform.tfvars
// names the cluster "dev", say, and prod.tfvars only replaces that name with "prod".
func hasOwnCluster(files *loader, alone input.Root, environments []input.Root, needed map[string]bool) bool {
	names := tfresource.ClusterNames(alone)
	for _, other := range environments {
		taken := tfresource.ClusterNames(other)
		if len(taken) == 0 {
			return false // it may be that cluster
		}
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(taken, name) })
	}
	for _, name := range files.varFilesIn(alone.Dir, 0) {
		for variable := range files.variables(name).Arguments {
			isReplaced := func(other input.Root) bool {
				return slices.ContainsFunc(other.Environment.VarFiles, func(file string) bool { return sets(files.variables(file), variable) })
			}
			if len(names) > 0 && isAutomatic(path.Base(name)) && needed[variable] && slices.ContainsFunc(environments, isReplaced) {
				return true
			}
		}
	}
	return false
}

// withWorkspaces gives each environment the workspace of its name. With no var files, each workspace is one.
func withWorkspaces(environments []policy.Environment, workspaces []string) []policy.Environment {
	hasFiles := len(environments) > 0
	for _, workspace := range workspaces {
		if i := slices.IndexFunc(environments, func(e policy.Environment) bool { return e.Name == workspace }); i >= 0 {
			environments[i].Workspace = workspace
		} else if !hasFiles {
			environments = append(environments, policy.Environment{Name: workspace, Workspace: workspace})
		}
	}
	return environments
}
