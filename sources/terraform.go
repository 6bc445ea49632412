package sources

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/discover"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// readRoots evaluates the Terraform roots among dirs. The scope of the rest also
// reads the roots of the configured clusters, for the environments that no entry lists.
func (s scope) readRoots(ctx context.Context, reader *read.Scope, dirs []string, named map[string]bool, files []*read.Unit) []*read.Unit {
	opts := s.terraformOptions(s.cluster)
	if s.cluster == nil {
		opts.Listed, opts.HasOtherProfiles = s.listedEnvironments(), s.hasRootWithProfile()
		dirs = slices.Concat(dirs, slices.Sorted(maps.Keys(opts.Listed)))
	}
	return reader.Roots(ctx, dirs, named, opts, files)
}

// hasRootWithProfile reports whether the scopes that have been read hold one.
func (s *side) hasRootWithProfile() bool {
	return slices.ContainsFunc(s.scopes, func(sc *group.Scope) bool {
		return slices.ContainsFunc(sc.Units, func(u *read.Unit) bool { return u.Kind == input.RootUnit && u.HasProfile() })
	})
}

// listedEnvironments returns what the configuration takes of each root that a configured cluster has read, within the paths of the run.
func (s *side) listedEnvironments() terraform.Listed {
	named, listed := workspace.SetOf(s.names(s.opts.Paths)), terraform.Listed{}
	for _, sc := range s.scopes {
		entry := s.opts.Clusters[slices.IndexFunc(s.opts.Clusters, func(c ClusterPaths) bool { return c.Name == sc.Configured.Name })]
		environment := policy.Environment{Name: entry.Name, VarFiles: s.names(entry.VarFiles), Workspace: entry.Workspace}
		for _, u := range sc.Units {
			if u.Kind == input.RootUnit && workspace.HasAncestor(named, u.Name) {
				listed[u.Name] = append(listed[u.Name], environment)
			}
		}
	}
	return listed
}

func (s *side) terraformOptions(cluster *ClusterPaths) terraform.Options {
	opts := terraform.Options{
		Environ: s.opts.Terraform.Environ, Workspace: s.opts.Terraform.Workspace, WithoutDefaults: s.withoutDefaults,
		IsThisRepository: s.files.Status.IsThisRepository, IsExcluded: s.search(nil, nil).IsExcluded,
	}
	opts.OwnCommit = s.files.Status.Commits.Find
	opts.AllDirs = func() []string {
		s.usesOtherRoots.Store(true)
		return s.allRootDirs()
	}
	if cluster != nil {
		opts.Cluster, opts.Workspace = cluster.Name, cmp.Or(opts.Workspace, cluster.Workspace)
	}
	var variables []Variable
	for _, file := range cmp.Or(cluster, &ClusterPaths{}).VarFiles {
		variables = append(variables, Variable{File: file})
	}
	for _, variable := range append(variables, s.opts.Terraform.Variables...) {
		if variable.Root != "" {
			variable.Root = s.name(variable.Root)
		}
		if variable.File != "" {
			variable.File = s.name(variable.File)
			if _, err := s.fs.Stat(variable.File); err != nil && s.isBase() {
				continue // the change adds it
			}
		}
		opts.Variables = append(opts.Variables, terraform.Variable(variable))
	}
	return opts
}

// allRootDirs returns the directories of the whole repository that may be roots, whatever the paths of the run.
func (s *side) allRootDirs() []string {
	return discover.Find(s.search([]string{"."}, nil)).Dirs[input.RootUnit]
}
