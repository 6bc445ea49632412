// Package read is the second stage of a load. It hands each input to its reader, and
// follows the requests that readers make of each other.
package read

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"sync"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/flux"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/limits/parallel"
)

// A Unit is one thing that stands by itself: a file, a Terraform root, an overlay or
// a chart, with all that it deploys. It is not changed once it has been read.
type Unit struct {
	Name  string
	Kind  input.UnitKind
	Parts []*Part
	// Claims are the files and directories that the unit reads as parts of itself, once for each use.
	Claims []string
	// Environment is set for one of several units of a root, and for a chart with the values file of one.
	Environment *policy.Environment
	// Commands are those of its scripts that deploy something in the tree.
	Commands []input.Command
	// Command is set for a chart as that command installs it, and IsConfigured for one as the configuration has it.
	Command      *input.Command
	IsConfigured bool
	// RootProblems are those of a Terraform root's own files, each of which says whether it bears on Fargate.
	RootProblems []policy.Problem
	// Modules are the directories that a Terraform root calls.
	Modules []string
	// Unfetched is as in [input.Root].
	Unfetched []*policy.Doubt
	// IsOurs is unset for a file in no format that we read.
	IsOurs, IsSnapshot bool
	// BearsOnFargate is set if a fault in it matters whichever cluster it belongs to: it was named, it is a dump, or it may declare profiles.
	BearsOnFargate bool

	// Used are the files that went into it. Digest is theirs, if anything of the unit was not read.
	Used   []string
	Digest policy.Digest

	// digests holds those of the doubts that rest on less than all its files.
	digests map[*policy.Doubt]policy.Digest
	// mentionsPods is set for a file that is worth a second look if nothing comes of it.
	mentionsPods bool
	// premises say whether another scope has found what the unit consulted its own about.
	premises []func(*Scope) bool
	// snapshots are the plans and states in a file, which replace Terraform roots.
	snapshots []input.Root
	// reading is set if the unit only keeps a step of a Terraform root's evaluation.
	reading *terraform.Reading
	// unknownFolders are those that it deploys, and that may be in the tree.
	unknownFolders []input.Folder
}

// A Part is what a unit has in one place. Its requests have all been followed.
type Part struct {
	input.Result
	// Dirs are the directories by which it finds its cluster.
	Dirs []string
	// Target is the cluster that a tool deploys it to, and ValueFiles are those of its release.
	Target     input.Target
	ValueFiles []string
	// In names its cluster instead, unless it is zero.
	In input.ClusterRef
	// Namespaces are those of the workloads that its problems and unknowns hide; an empty one is to
	// be assumed. It is nil if they cannot be told.
	Namespaces []policy.Value

	// deployedFiles are those from which its objects and the values of its releases came.
	deployedFiles []string
	// IsByCommand is set if a command deploys it. Several commands often deploy the same thing, which counts once.
	IsByCommand bool
	// DisplacedBy holds the namespaces that commands which may never be run give to its workloads, in place of
	// the assumed one. The part then counts only where they would take those workloads off Fargate.
	DisplacedBy []policy.Value
}

// Dir returns the directory that holds the unit.
func (u *Unit) Dir() string { return u.Parts[0].Dirs[0] }

// HasProfile reports whether the unit declares one.
func (u *Unit) HasProfile() bool {
	return slices.ContainsFunc(u.Parts, func(p *Part) bool {
		return slices.ContainsFunc(p.Clusters, func(c input.Cluster) bool { return len(c.Profiles) > 0 })
	})
}

// IsUnrelated reports whether the unit is a file in no format that we read, of which there is nothing to say.
func (u *Unit) IsUnrelated() bool { return !u.IsOurs && u.isEmpty() }

// Loose returns a unit for findings that belong to no one input.
func Loose(found input.Result) *Unit {
	return &Unit{Name: ".", BearsOnFargate: true, Parts: []*Part{{Result: found, Dirs: []string{"."}}}}
}

// A Scope reads the inputs that share one set of options.
type Scope struct {
	*Files
	// ID tells the scopes of one side apart.
	ID        string
	Namespace string
	// Values are for every local chart.
	Values Values
	// ChartDirs are the charts that discovery found. A remembered unit gets these and DocumentNames by [deployer.consult].
	ChartDirs []string
	// DocumentNames are the files that it found.
	DocumentNames []string

	// searches holds a func() []string for each text that [Scope.filesWith] was asked for.
	searches sync.Map

	findRepositories sync.Once
	repositories     flux.Sources
}

// newUnit runs read, and makes a finding of a panic so that the other inputs are still checked.
func (s *Scope) newUnit(ctx context.Context, tree *filetext.Tree, kind input.UnitKind, name, dir string, read func(*deployer, *Part)) (u *Unit) {
	u = &Unit{Name: name, Kind: kind, Parts: []*Part{{Dirs: []string{dir}}}, IsOurs: true}
	defer func() {
		if cause := recover(); cause != nil {
			u.Parts[0].Problems = append(u.Parts[0].Problems, failure.Crash(policy.Location{File: name, Line: 1, Column: 1}, cause))
		}
	}()
	d := &deployer{Scope: s, ctx: ctx, tree: tree, unit: u, deployed: tree.Account(name).Counter(deployedOfARun, 0)}
	read(d, u.Parts[0])
	d.stampUnit()
	return u
}

// each reads a unit for each name, side by side. variant says what else than its name and its files decides one.
func (s *Scope) each(ctx context.Context, kind input.UnitKind, names []string, variant func(index int) string, read func(index int, d *deployer, p *Part)) []*Unit {
	units := make([]*Unit, len(names))
	parallel.Each(len(names), func(i int) {
		dir := names[i]
		if kind == input.FileUnit {
			dir = path.Dir(dir)
		}
		units[i] = s.remember(memoKey{s.ID, kind, names[i], variant(i)}, func(tree *filetext.Tree) []*Unit {
			return []*Unit{s.newUnit(ctx, tree, kind, names[i], dir, func(d *deployer, p *Part) { read(i, d, p) })}
		})[0]
	})
	return units
}

// Documents reads files by themselves. named holds those that the user named.
func (s *Scope) Documents(ctx context.Context, names []string, named map[string]bool) []*Unit {
	variant := func(i int) string { return strconv.FormatBool(named[names[i]]) }
	return s.each(ctx, input.FileUnit, names, variant, func(i int, d *deployer, p *Part) { d.readFile(p, names[i], named[names[i]]) })
}

// Overlays builds the kustomization of each directory.
func (s *Scope) Overlays(ctx context.Context, dirs []string) []*Unit {
	variant := func(int) string { return "" }
	return s.each(ctx, input.OverlayUnit, dirs, variant, func(i int, d *deployer, p *Part) { d.deployFolder(p, input.Folder{Path: dirs[i]}, nil) })
}

// A Chart is a release of a chart that no other input deploys.
type Chart struct {
	input.Release
	// Environment is set for a release with the values file of one.
	Environment *policy.Environment
	// Command and IsConfigured are as in a [Unit].
	Command      *input.Command
	IsConfigured bool
}

// Charts renders releases that no other input deploys.
func (s *Scope) Charts(ctx context.Context, charts []Chart) []*Unit {
	dirs, variants := make([]string, len(charts)), make([]string, len(charts))
	// Configured releases may differ only in their values, and are then told apart by their order.
	alike := map[string]int{}
	for i, chart := range charts {
		title := fmt.Sprintf("%q %v", chart.Origin, chart.Environment)
		if command := chart.Command; command != nil {
			// It has the same release, by address, only if the unit of its script was not read again.
			title += fmt.Sprintf(" %p %v", command.Release, command.IsElsewhere)
		}
		alike[title]++
		dirs[i], variants[i] = chart.Chart, title+strconv.Itoa(alike[title])
	}
	variant := func(i int) string { return variants[i] }
	return s.each(ctx, input.ChartUnit, dirs, variant, func(i int, d *deployer, p *Part) {
		d.unit.Environment, d.unit.Command, d.unit.IsConfigured = charts[i].Environment, charts[i].Command, charts[i].IsConfigured
		if charts[i].Command != nil {
			d.install(p, charts[i].Release)
		} else {
			d.deployRelease(p, charts[i].Release, nil)
		}
	})
}
