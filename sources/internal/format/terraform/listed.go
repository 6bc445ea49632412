package terraform

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
)

// Listed holds the environments that the configuration lists, by the directory of their root. Such a
// root is read again for its other environments, so that a var file which is added later is checked too.
// An entry with no var file and no workspace stands for the environment or the cluster of its name.
type Listed map[string][]policy.Environment

// isListed reports, without evaluating it, whether the configuration has an environment of a root.
func (l Listed) isListed(dir string, found policy.Environment) bool {
	return slices.ContainsFunc(l[dir], func(listed policy.Environment) bool {
		switch {
		case len(listed.VarFiles) > 0 && len(found.VarFiles) > 0:
			// The files before the last may be layers, which all environments share.
			return slices.Contains(listed.VarFiles, found.VarFiles[len(found.VarFiles)-1])
		case listed.Workspace != "":
			return listed.Workspace == found.Workspace
		}
		return envname.Same(listed.Name, found.Name)
	})
}

func (l Listed) hasVarFile(dir, name string) bool {
	return slices.ContainsFunc(l[dir], func(listed policy.Environment) bool { return slices.Contains(listed.VarFiles, name) })
}

// isWorthAdding reports whether an environment that is not listed has something to check, and is no listed cluster by its name.
func (l Listed) isWorthAdding(root input.Root) bool {
	isItsCluster := func(listed policy.Environment) bool {
		return len(listed.VarFiles) == 0 && listed.Workspace == "" && slices.Contains(tfresource.ClusterNames(root), listed.Name)
	}
	mayHaveProfile := hasProfile(root) || len(root.MoreProfiles) > 0
	return root.Environment != nil && mayHaveProfile && !slices.ContainsFunc(l[root.Dir], isItsCluster)
}
