package read

import (
	"context"
	"fmt"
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
	// These hold paths, which a base follows back through renames.
	variant := fmt.Sprint(named, opts.Listed, opts.Variables)
	opts.RepositoryOf = s.repositoryOf
	opts.Remember = func(step, dir string, read func(*filetext.Tree) *terraform.Reading) *terraform.Reading {
		return s.rememberReading(memoKey{s.ID + "\x00" + step, input.RootUnit, dir, variant}, read)
	}
	readings := terraform.Read(s.Tree, dirs, opts)
	if slices.ContainsFunc(files, func(u *Unit) bool { return len(u.snapshots) > 0 }) {
		return s.rootsWithSnapshots(ctx, readings, named, files, variant)
	}
	units := make([][]*Unit, len(readings))
	parallel.Each(len(readings), func(i int) {
		key := memoKey{scope: s.ID + "\x00units of " + readings[i].Step, kind: input.RootUnit, name: readings[i].Dir, variant: variant}
		units[i] = s.remember(key, func(tree *filetext.Tree) []*Unit {
			tree.DependOnView(readings[i].View)
			return s.rootUnits(ctx, tree, readings[i].Roots, named)
		})
	})
	return slices.Concat(units...)
}

// rememberReading keeps a step of a root's evaluation as it does a unit, until one of its files changes.
func (s *Scope) rememberReading(key memoKey, read func(*filetext.Tree) *terraform.Reading) *terraform.Reading {
	return s.remember(key, func(tree *filetext.Tree) []*Unit {
		return []*Unit{{Name: key.name, Kind: input.RootUnit, reading: read(tree)}}
	})[0].reading
}

// rootsWithSnapshots reads all roots together, since any of them may be the one that a plan or state came from.
func (s *Scope) rootsWithSnapshots(ctx context.Context, readings []*terraform.Reading, named map[string]bool, files []*Unit, variant string) []*Unit {
	var roots, snapshots []input.Root
	var steps, snapshotFiles []string
	for _, reading := range readings {
		roots, steps = append(roots, reading.Roots...), append(steps, reading.Dir, reading.Step)
	}
	for _, u := range files {
		if len(u.snapshots) > 0 {
			snapshots, snapshotFiles = append(snapshots, u.snapshots...), append(snapshotFiles, u.Name)
		}
	}
	key := memoKey{scope: s.ID, kind: input.RootUnit, name: strings.Join(slices.Concat(steps, snapshotFiles), "\x00"), variant: variant}
	return s.remember(key, func(tree *filetext.Tree) []*Unit {
		tree.DependOn(snapshotFiles...)
		for _, reading := range readings {
			tree.DependOnView(reading.View)
		}
		return s.rootUnits(ctx, tree, tfresource.Replace(roots, snapshots), named)
	})
}

// rootUnits follows what some evaluated roots deploy.
func (s *Scope) rootUnits(ctx context.Context, tree *filetext.Tree, roots []input.Root, named map[string]bool) []*Unit {
	units := make([]*Unit, len(roots))
	parallel.Each(len(roots), func(i int) {
		root := roots[i]
		units[i] = s.newUnit(ctx, tree, input.RootUnit, root.Dir, root.Dir, func(d *deployer, p *Part) {
			d.unit.Modules, d.unit.BearsOnFargate = root.Modules, named[root.Dir] || root.IsSnapshot
			d.unit.IsSnapshot = root.IsSnapshot
			d.unit.Environment, d.unit.Unfetched = root.Environment, root.Unfetched
			d.weighProblems(&root)
			p.Problems = append(p.Problems, root.FetchProblems...)
			d.follow(p, tfresource.Read(root), nil)
		})
	})
	return units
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
