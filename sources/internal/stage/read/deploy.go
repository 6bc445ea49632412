package read

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/albcontroller"
	"github.com/fargatelint/fargatelint/sources/internal/format/flux"
	"github.com/fargatelint/fargatelint/sources/internal/format/helm"
	"github.com/fargatelint/fargatelint/sources/internal/format/kustomize"
	"github.com/fargatelint/fargatelint/sources/internal/format/plainfolder"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
)

// An application may deploy more applications, so their number can grow exponentially.
var (
	deploymentDepth = limits.Limit{Name: "deployment depth", Max: 12, Unit: "levels"}
	deployments     = limits.Limit{Name: "deployments", Max: 5000, Unit: "charts and folders"}
)

// deployedOfARun bounds what is kept of all that charts, overlays and applications give. It has no
// allowance, since only rendering tells what one gives, and that is the work to be spared.
var deployedOfARun = limits.Limit{Name: "total deployed size", Max: 5_000_000, Unit: "values in one run"}

// A deployer reads one unit, and follows the requests that its readers make.
type deployer struct {
	*Scope
	ctx  context.Context
	tree *filetext.Tree
	unit *Unit
	// deployments counts the charts and folders that the unit has asked for.
	deployments int
	// deployed counts toward deployedOfARun, and isRefused is set once that is passed.
	deployed  limits.Counter
	isRefused bool
	// chartSources are those of Flux that the unit holds.
	chartSources flux.ChartSources
}

// A step is a release or folder on the way to a result.
type step struct {
	// name is a folder's path, or a release's chart and name.
	name string
	// documents are those that it gave.
	documents []input.Document
	// filled is set if values went into them, of which we may lack some.
	filled bool
}

// follow adds a result to a part of a unit, and then what its requests give.
func (d *deployer) follow(p *Part, result input.Result, above []step) {
	requests := result
	d.unit.Claims = append(d.unit.Claims, result.Claims...)
	d.unit.snapshots = append(d.unit.snapshots, result.Roots...)
	result.Documents, result.Releases, result.Folders, result.Addons, result.Claims, result.Roots = nil, nil, nil, nil, nil, nil
	result.Commands = nil
	p.Add(result)
	d.followCommands(p, requests.Commands)
	for _, doc := range requests.Documents {
		d.chartSources.Add(doc.Root)
	}
	for _, doc := range requests.Documents {
		d.prefetchFor(doc)
	}
	d.prefetch(requests.Releases)
	for _, doc := range requests.Documents {
		doc.Tree = d.tree
		found, _ := d.readObject(p, doc)
		p.noteFile(doc.Root)
		if len(above) > 0 && len(found.Workloads)+len(found.Objects) > 0 && !d.countDeployed(p, doctree.CountValues(doc.Root), doc.Root.Span) {
			return
		}
		if len(above) > 0 && (above[len(above)-1].filled || doc.Uncertain != nil) {
			problemsToUnknowns(&found)
			d.stampObject(&found, doc.Root)
		}
		d.follow(d.partFor(p, doc.Target, nil), found, above)
	}
	for _, release := range requests.Releases {
		d.deployRelease(d.partFor(p, release.Target, release.ValueFiles), release, above)
	}
	for _, addon := range requests.Addons {
		d.deployAddon(p, addon, above)
	}
	for _, folder := range requests.Folders {
		if folder.Generate != nil {
			d.follow(p, folder.Generate(input.Repository{Tree: d.tree, IsOther: d.Status.IsOtherRepository, FilesWith: d.filesWith}), above)
			continue
		}
		inner := &Part{Dirs: append(slices.Clip(p.Dirs), cmp.Or(folder.Path, ".")), Target: cmp.Or(folder.Target, p.Target), ValueFiles: p.ValueFiles}
		if folder.Release != nil {
			inner.ValueFiles = folder.Release.ValueFiles
		}
		d.unit.Parts = append(d.unit.Parts, inner)
		d.deployFolder(inner, folder, above)
	}
}

// partFor returns p, or another part of the unit for what may go to another cluster.
func (d *deployer) partFor(p *Part, target input.Target, valueFiles []string) *Part {
	target = cmp.Or(target, p.Target)
	if target == p.Target && len(valueFiles) == 0 {
		return p
	}
	if last := d.unit.Parts[len(d.unit.Parts)-1]; last.Target == target && len(valueFiles)+len(last.ValueFiles) == 0 && slices.Equal(last.Dirs, p.Dirs) && last.Namespaces == nil && last.IsByCommand == p.IsByCommand {
		return last
	}
	other := &Part{Dirs: p.Dirs, Target: target, ValueFiles: valueFiles}
	d.unit.Parts = append(d.unit.Parts, other)
	return other
}

// problemsToUnknowns makes a malformed object unresolved, since it may be sound with the values that we lack.
func problemsToUnknowns(result *input.Result) {
	for _, problem := range result.Problems {
		result.Unresolved = append(result.Unresolved, &policy.Doubt{
			Kind: policy.NotRendered, Ref: problem.Subject + " in " + policy.Locate(problem.Origin).File,
			Cause:  "what is rendered with the values at hand is malformed: " + problem.Message,
			Remedy: "supply the values that it is deployed with (--values, --set), or " + cmp.Or(problem.Fix, "correct it"),
			Origin: problem.Origin,
		})
	}
	result.Problems = nil
}

// admit reports whether a step may be taken: it closes no cycle, and passes no limit.
func (d *deployer) admit(p *Part, name string, at filetext.Span, above []step) bool {
	if d.deployments > deployments.Max || slices.ContainsFunc(above, func(s step) bool { return s.name == name }) {
		return false
	}
	switch d.deployments++; {
	case len(above) >= deploymentDepth.Max:
		p.Problems = append(p.Problems, deploymentDepth.Problem(at))
		d.deployments += deployments.Max
	case d.deployments > deployments.Max:
		p.Problems = append(p.Problems, deployments.Problem(at))
	}
	return d.deployments <= deployments.Max && d.countDeployed(p, 1, at)
}

// countDeployed reports whether the unit may go on deploying.
func (d *deployer) countDeployed(p *Part, values int, at filetext.Span) bool {
	if !d.isRefused && !d.deployed.Add(values) {
		d.isRefused = true
		p.Problems = append(p.Problems, deployedOfARun.Problem(cmp.Or(at, (&filetext.Source{File: d.unit.Name}).At(1, 1))))
	}
	return !d.isRefused
}

func (d *deployer) deployRelease(p *Part, release input.Release, above []step) {
	if release.Chart != "" && d.isOtherSource(release.Source) {
		release.Chart = ""
	}
	name := release.Chart + "\x00" + release.RemoteChart + "\x00" + release.Name.Text
	if d.ctx.Err() != nil || !d.admit(p, name, release.At, above) {
		return
	}
	release.AssumedNamespace = d.Namespace
	firstUsed := len(d.tree.Used())
	d.locateChart(&release)
	var rendered input.Result
	isFetched := d.fetchChart(p, &release)
	isDescribed := d.isDescribed(&release)
	if isDescribed {
		rendered = d.describe(&release)
	} else {
		if !isFetched {
			d.Values.ApplyTo(&release)
			release.HasFlags = len(d.Values.documents)+len(d.Values.set) > 0
		}
		rendered = helm.Render(d.ctx, d.tree, release)
	}
	if isDescribed || len(rendered.Documents) == 0 {
		rendered.Add(albcontroller.ReadRelease(release))
	}
	d.stampRelease(&rendered, &release, firstUsed)
	p.noteFile(release.Values...)
	p.deployedFiles = append(p.deployedFiles, rendered.Claims...)
	d.follow(p, rendered, append(slices.Clip(above), step{name: name, filled: true}))
}

// isOtherSource reports whether a GitRepository of Flux is known to be another repository than this.
func (d *deployer) isOtherSource(ref input.SourceRef) bool {
	return ref.Name != "" && d.fluxSources().Git.IsOther(ref)
}

func (d *deployer) fluxSources() flux.Sources {
	d.tree.DependOn(d.consult((*Scope).fluxSourceFiles)...)
	return d.repositories
}

func (s *Scope) fluxSourceFiles() []string {
	s.findRepositories.Do(func() {
		// A view of its own, so that a unit depends only on the files that do hold a source.
		s.repositories = flux.FindSources(s.Tree.View(), s.DocumentNames, s.Status.IsOtherRepository)
	})
	return s.repositories.Files
}

func (d *deployer) deployFolder(p *Part, folder input.Folder, above []step) {
	if folder.Repository != "" && d.Status.IsOtherRepository(folder.Repository) || d.isOtherSource(folder.Source) {
		folder.Path = ""
	} else if why := folder.UnknownPath.Unknown; why != nil {
		d.unit.unknownFolders, p.Unresolved = append(d.unit.unknownFolders, folder), append(p.Unresolved, why)
		if !folder.Namespace.IsKnown() {
			return // a workload of which nothing is known would add nothing to that finding
		}
	}
	if folder.Path != "" && folder.Amend != nil {
		folder = folder.Amend(d.tree, &p.Result)
	}
	entries, _ := fs.ReadDir(d.tree.FS, folder.Path) // there are none if it is in another repository
	isChart := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == "Chart.yaml" })
	isOverlay := slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return kustomize.IsKustomization(e.Name()) })
	var built input.Result
	firstUsed := len(d.tree.Used())
	switch {
	case folder.Path == "" && folder.Release != nil && (d.isDescribed(folder.Release) || d.wantsFetch(folder.Release)):
		d.deployRelease(p, *folder.Release, above)
		return
	case folder.Path == "":
	case isChart && folder.Release != nil && (folder.Type == input.ChartOnly || folder.Type == input.Detected && !isOverlay):
		d.deployRelease(p, *folder.Release, above)
		return
	case len(entries) == 0 || folder.Type == input.ChartOnly || folder.Path == "." && !isOverlay:
		// The path is taken to be in another repository. "." exists in every one, so it
		// counts as ours only if it holds a kustomization.
	case d.ctx.Err() != nil || !d.admit(p, folder.Path, folder.At, above):
		return
	default:
		built = d.build(folder)
		if folder.Type == input.PlainOnly && (isChart || isOverlay) && len(built.Claims) > 0 {
			built.Claims = append(built.Claims, folder.Path)
		}
	}
	if len(built.Claims) == 0 && folder.Elsewhere != nil {
		built.Workloads = append(built.Workloads, folder.Elsewhere)
	}
	d.stampFolder(&built, &folder, firstUsed)
	built.Documents = folder.Creates.Apply(withoutOwnSource(built, above))
	d.follow(p, built, append(slices.Clip(above), step{folder.Path, built.Documents, folder.Substitute != nil}))
}

// build returns the objects of a folder, with Kustomize where the folder needs it.
func (d *deployer) build(folder input.Folder) (built input.Result) {
	folder.Origin = cmp.Or(folder.Origin, folder.Path)
	if folder.IgnoresMissingComponents {
		folder.Kustomization = kustomize.WithoutMissingComponents(d.tree, folder.Path, folder.Kustomization)
	}
	why := folder.Kustomization.FirstUnknown()
	if why != nil {
		folder.Kustomization, folder.Uncertain = nil, why
	}
	kustomizationIn := func(dir string) string {
		if folder.Type == input.PlainOnly {
			return ""
		}
		return kustomize.FileIn(d.tree, dir)
	}
	isPlain := kustomizationIn(folder.Path) == ""
	if isPlain {
		built, folder.Resources = plainfolder.Read(d.tree, folder, kustomizationIn)
	}
	if !isPlain || folder.Resources != nil {
		built.Add(kustomize.Build(d.ctx, d.tree, folder, d.inflate))
	}
	for i := 0; folder.Substitute != nil && i < len(built.Documents); i++ {
		built.Documents[i].Root = folder.Substitute(built.Documents[i].Root)
	}
	if why != nil {
		built.Unresolved = append(built.Unresolved, why)
	}
	return built
}

// withoutOwnSource drops the objects of an overlay that deploys a folder which
// holds that overlay, as Flux's own does. They have been read already.
func withoutOwnSource(built input.Result, above []step) []input.Document {
	read := map[filetext.Span]bool{}
	for _, s := range above {
		if slices.Contains(built.Claims, s.name) {
			for _, doc := range s.documents {
				read[doc.Root.Span] = true
			}
		}
	}
	return slices.DeleteFunc(built.Documents, func(doc input.Document) bool { return read[doc.Root.Span] })
}
