package read

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/parallel"
)

// Roots evaluates the Terraform roots among dirs. The plans and states among files replace theirs.
// named holds the directories of the Terraform files that the user named.
func (s *Scope) Roots(ctx context.Context, dirs []string, named map[string]bool, opts terraform.Options, files []*Unit) []*Unit {
	var snapshots []input.Root
	var snapshotFiles []string
	for _, u := range files {
		if len(u.snapshots) > 0 {
			snapshots, snapshotFiles = append(snapshots, u.snapshots...), append(snapshotFiles, u.Name)
		}
	}
	key := memoKey{scope: s.ID, kind: input.RootUnit, name: strings.Join(slices.Concat(dirs, snapshotFiles), "\x00")}
	return s.remember(key, func(tree *filetext.Tree) []*Unit {
		tree.DependOn(snapshotFiles...)
		opts.RepositoryOf = s.repositoryOf
		roots := tfresource.Replace(terraform.Read(tree, dirs, opts), snapshots)
		units := make([]*Unit, len(roots))
		parallel.Each(len(roots), func(i int) {
			units[i] = s.newUnit(ctx, tree, input.RootUnit, roots[i].Dir, roots[i].Dir, func(d *deployer, p *Part) {
				root := roots[i]
				d.unit.Modules, d.unit.BearsOnFargate = root.Modules, named[root.Dir] || root.IsSnapshot
				d.unit.IsSnapshot = root.IsSnapshot
				d.unit.Environment, d.unit.Unfetched = root.Environment, root.Unfetched
				d.weighProblems(&root)
				p.Problems = append(p.Problems, root.FetchProblems...)
				d.follow(p, tfresource.Read(root), nil)
			})
		})
		return units
	})
}

// repositoryOf returns the top of the clone or submodule that holds a directory of the tree.
func (s *Scope) repositoryOf(dir string) string {
	root := filepath.FromSlash(s.Tree.Root)
	top, err := filepath.Rel(root, workspace.RepositoryOf(filepath.Join(root, filepath.FromSlash(dir))))
	if err != nil {
		return "." // it is in no clone, or only the base has it
	}
	return filepath.ToSlash(top)
}
