package read

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/components"
	"github.com/fargatelint/fargatelint/sources/internal/format/helm"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// isDescribed reports whether a release is of a well-known chart that is not on disk.
func (d *deployer) isDescribed(release *input.Release) bool {
	return components.Knows(release.Address) && !helm.IsChart(d.tree, release.Chart)
}

// describe returns what the description of a release's chart gives.
func (d *deployer) describe(release *input.Release) (result input.Result) {
	release.Values = append(helm.ReadValueFiles(d.tree, *release, &result), release.Values...)
	described, open := components.Chart(*release)
	if open != nil {
		workload := helm.Opaque(*release, release.RemoteChart, open)
		workload.Pod.UnknownSettings = []*policy.Doubt{open}
		described.Workloads = []*policy.Workload{workload}
	}
	described.Documents = helm.Created(*release, described.Documents)
	result.Add(described)
	return result
}

// inflate is the [kustomize.Inflater] for the charts that are in the tree or well known.
func (d *deployer) inflate(release input.Release) (input.Result, bool) {
	release.AssumedNamespace = d.Namespace
	if d.isDescribed(&release) {
		return d.describe(&release), true
	}
	if !helm.IsChart(d.tree, release.Chart) {
		return input.Result{}, false
	}
	rendered := helm.Render(d.ctx, d.tree, release)
	for _, dependency := range rendered.Releases {
		rendered.Add(d.describe(&dependency))
	}
	return rendered, true
}

// locateChart fills in what a remote release says of its chart and values only by way of other objects.
func (d *deployer) locateChart(release *input.Release) {
	if source := release.ChartSource; source.Name != "" {
		// What the unit itself deploys has been through Kustomize, so it comes first.
		if !d.chartSources.Locate(release) {
			d.fluxSources().Charts.Locate(release)
		}
	}
	if slices.ContainsFunc(release.ValueRepositories, d.Status.IsOtherRepository) {
		why := &policy.Doubt{
			Kind: policy.Remote, Ref: "a values file of " + release.Name.String(),
			Cause: "a values file is in another repository", Remedy: "pipe in its manifests: argocd app manifests NAME | fargatelint check . -", Origin: release.At,
		}
		release.ValueFiles, release.Values = nil, append([]*doctree.Node{doctree.NewUnknown(why, release.At)}, release.Values...)
	}
	// A file that is not here is known to be missing only if this is the repository that would hold it.
	if slices.ContainsFunc(release.ValueRepositories, func(url string) bool { return !d.Status.IsThisRepository(url) }) {
		release.OptionalValueFiles = false
	}
}

// deployAddon gives each add-on a part of its own, since it names its cluster.
func (d *deployer) deployAddon(p *Part, addon input.Addon, above []step) {
	found := components.Addon(addon)
	if len(found.Documents)+len(found.Unresolved) > 0 && d.admit(p, "\x00\x00"+addon.Name.Text, addon.At, above) {
		inner := &Part{Dirs: p.Dirs, In: addon.In, Namespaces: []policy.Value{policy.Known("kube-system")}}
		if len(found.Documents) > 0 {
			inner.Namespaces = append(inner.Namespaces, found.Documents[0].Namespace)
		} else if !addon.Namespace.Is("") {
			inner.Namespaces = append(inner.Namespaces, addon.Namespace)
		}
		d.unit.Parts = append(d.unit.Parts, inner)
		d.follow(inner, found, append(slices.Clip(above), step{filled: true}))
	}
}
