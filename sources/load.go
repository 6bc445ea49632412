// Package sources finds and reads the profiles and workloads under some paths,
// and sorts them into clusters.
//
// The inputs may be untrusted. The network is used only if [Options.EKS], [Options.Live]
// or [Options.Fetch] is set, and no program is run but git and the calling one:
// charts and overlays are rendered by a child process of the current
// executable, which this package takes over before its main function starts.
package sources

import (
	"context"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/kustomize"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/assign"
	"github.com/fargatelint/fargatelint/sources/internal/stage/collect"
	"github.com/fargatelint/fargatelint/sources/internal/stage/discover"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
	"github.com/fargatelint/fargatelint/sources/internal/stage/settle"
)

// Load reads the inputs.
func Load(ctx context.Context, opts Options) (*policy.Inventory, error) {
	inputs, err := Read(ctx, opts, nil)
	return inputs.After, err
}

// Inputs are the result of a load, and what it takes to repeat one over edited files.
type Inputs struct {
	// After is the inputs as they are. Before is nil unless there is a base.
	Before, After *policy.Inventory

	// What comes from the base, AWS and the cluster is read once.
	head         *side
	base         *group.Grouping
	liveProfiles []*policy.Profile
	live         input.Result
	// uncompared says what the comparison with the base leaves out.
	uncompared []*policy.Doubt
	// profilesOf is nil unless After has other profiles than were read.
	profilesOf func(*policy.Cluster) []*policy.Profile
}

// Read is [Load] for a caller that compares the inputs with a base, or that may want [Inputs.Edited].
// What git does not hold, such as a dump or standard input, is on both sides of a comparison.
//
// Each side goes through six stages: discover, read, settle, group, assign and collect.
// Each returns a new value, and changes nothing that it was given.
func Read(ctx context.Context, opts Options, base *Base) (in Inputs, err error) {
	if err := opts.Live.validate(); err != nil {
		return Inputs{}, err
	}
	if in.head, err = openWorkingTree(ctx, opts, base != nil && base.Ref != ""); err != nil {
		return Inputs{}, err
	}
	earlier, err := readSides(ctx, in.head, base)
	if err != nil {
		return Inputs{}, err
	}
	if in.liveProfiles, err = fetchProfiles(ctx, &opts); err != nil {
		return Inputs{}, err
	}
	if earlier != nil {
		in.base, in.uncompared = earlier.group(in.liveProfiles, nil), earlier.uncompared()
	}
	clusters := in.head.group(in.liveProfiles, in.base)
	if err := clusters.Validate(); err != nil {
		return Inputs{}, err
	}
	if in.live, err = listLive(ctx, &opts, clusters, in.base); err != nil {
		return Inputs{}, err
	}
	if earlier != nil {
		in.Before = earlier.inventory(in.base, in.live, nil)
	}
	in.After = in.after(clusters)
	return in, nil
}

// read takes a scope through discover, read and settle. Charts are read after the
// rest is settled, since one that a release deploys is not rendered by itself too.
func (s scope) read(ctx context.Context) error {
	found := settle.WithChartsWhole(discover.Find(s.search(s.paths, s.skip)))
	reader, err := s.newReader(found)
	if err != nil {
		return err
	}
	owned := s.owned()
	overlays, included := kustomize.Survey(s.files.Tree.View(), found.Dirs[input.OverlayUnit])
	owned.files.AddNames(included)
	s.taken.files.AddNames(included)

	files := reader.Documents(ctx, owned.files.Free(reader.DocumentNames), found.Documents)
	builds := reader.Overlays(ctx, owned.files.Free(overlays))
	roots := s.readRoots(ctx, reader, owned.modules.Free(found.Dirs[input.RootUnit]), found.Named, files)
	units := settle.Undeployed(slices.Concat(files, builds, roots))
	owned.files.Add(units)

	clusters := clusterNames(s.cluster, units)
	releases, configured, problems, err := s.releases(s.cluster, reader.ChartDirs, owned.files, clusters)
	if err != nil {
		return err
	}
	var commands []input.Command
	if reader.Namespace == "default" { // or else the user has said where things go
		commands = settle.Commands(units, clusters)
	}
	releases = append(releases, installs(commands, reader.ChartDirs, configured, owned.files, clusters)...)
	units = append(units, reader.Overlays(ctx, appliedBases(commands, found.Dirs[input.OverlayUnit], overlays))...)
	units = settle.WithCharts(units, reader.Charts(ctx, releases), configured)
	units = settle.WithCommands(units, commands)
	units = reader.WithUnknownFolders(units)
	owned.files.Add(units)
	owned.files.AddNames(s.names(s.opts.valueFiles()))

	units = append(units, reader.Leftovers(ctx, read.Walked{
		Others: found.Others, OverlayDirs: found.Dirs[input.OverlayUnit], IsOwned: owned.files.Has,
		HasLiveProfiles: s.opts.EKS.Cluster != "", HasGivenProfiles: len(s.opts.Profiles) > 0,
	}, units)...)

	loose := input.Result{Problems: slices.Concat(reader.Values.Problems, problems), Unresolved: found.Unreadable}
	s.record(found, reader.Namespace, append(units, read.Loose(loose)))
	return ctx.Err()
}

// inventory takes a side's clusters through assign and collect.
func (s *side) inventory(clusters *group.Grouping, live input.Result, profilesOf func(*policy.Cluster) []*policy.Profile) *policy.Inventory {
	assigner := assign.New(clusters)
	inventory := collect.Inventory(collect.Sources{
		Grouping: clusters, Assigner: assigner, Deployments: assigner.Deployments(), Live: live, Tree: s.files.Tree, ProfilesOf: profilesOf,
	})
	if s.files.HasNoRevision {
		inventory.IsUndated = undated(s.scopes)
	}
	inventory.FilesRead, inventory.FilesSkipped = s.filesRead, s.filesSkipped
	return inventory
}
