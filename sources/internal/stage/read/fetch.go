package read

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/helm"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// wantsFetch reports whether a release's chart is remote, and the user asked for those.
// A dependency has been tried with its parent.
func (d *deployer) wantsFetch(release *input.Release) bool {
	return d.tree.CanFetch() && release.RemoteChart != "" && release.Subchart == "" && !helm.IsChart(d.tree, release.Chart)
}

// prefetch starts on the charts of some releases, which are then rendered one after another.
func (d *deployer) prefetch(releases []input.Release) {
	for _, release := range releases {
		if d.wantsFetch(&release) {
			d.locateChart(&release)
			if release.Download.Kind != 0 {
				d.tree.Prefetch(release.Download)
			}
		}
	}
}

// prefetchFor does that for a document, if it is a release.
func (d *deployer) prefetchFor(doc input.Document) {
	if d.tree.CanFetch() && slices.Contains([]string{"HelmRelease", "Application"}, doc.Root.Scalar("kind")) {
		doc.Tree = d.tree
		found, _ := readers.Read(doc)
		d.prefetch(found.Releases)
	}
}

// fetchChart gives a release its remote chart, and reports whether it did. A failure is added to the unit.
func (d *deployer) fetchChart(p *Part, release *input.Release) bool {
	if release.Download.Kind != 0 {
		release.At.HideSecret(release.Download.Address)
		release.Remedy = d.tree.OfferFetch(helm.PipeRemedy)
	}
	var dir string
	if d.wantsFetch(release) {
		dir = d.download(p, release)
	}
	release.Chart = cmp.Or(dir, release.Chart)
	findValueFiles(release, dir)
	return dir != ""
}

// download returns the directory of a release's remote chart, or "".
func (d *deployer) download(p *Part, release *input.Release) string {
	source := release.Download
	if source.Kind == 0 {
		d.downloadFailed(p, release, &remote.Error{
			Source: remote.Source{Address: "the chart " + release.RemoteChart},
			Reason: errors.New("it is not in a chart repository that is known, or its version is unknown or sensitive"),
		})
		return ""
	}
	source.Caller = fmt.Sprintf("release %q %q in %s", release.Namespace.Text, release.Name.Text, d.unit.Name)
	fetched, err := d.tree.Fetch(source)
	if err == nil {
		p.Unresolved = append(p.Unresolved, fetched.Warnings(source, release.At)...)
		return fetched.Name
	}
	if !errors.Is(err, remote.ErrSkipped) {
		d.downloadFailed(p, release, err)
	}
	return ""
}

// downloadFailed gives the failure a part of its own, whose namespaces tell whether the chart could put pods on Fargate.
func (d *deployer) downloadFailed(p *Part, release *input.Release, err error) {
	release.NotFetched = remote.Report(err, release.At, helm.PipeRemedy, &p.Problems)
	if p.IsByCommand && release.Uncertain != nil {
		release.NotFetched = release.NotFetched.Harmless() // a command that may never be run fails nothing
	}
	failed := &Part{Dirs: p.Dirs, Target: p.Target, ValueFiles: p.ValueFiles, In: p.In, Namespaces: []policy.Value{release.Namespace}}
	if !release.TemplateNamespace.Is("") {
		failed.Namespaces = append(failed.Namespaces, release.TemplateNamespace)
	}
	failed.Unresolved = []*policy.Doubt{release.NotFetched}
	d.unit.Parts = append(d.unit.Parts, failed)
}

// findValueFiles looks in dir for the values files that are in a remote chart. If dir is empty, they are unknown.
func findValueFiles(release *input.Release, dir string) {
	var names []string
	for _, name := range release.ValueFiles {
		switch within, isInChart := strings.CutPrefix(name, input.InChart); {
		case !isInChart:
			names = append(names, name)
		case dir != "":
			names = append(names, path.Join(dir, within))
		case within != "values.yaml":
			why := &policy.Doubt{
				Kind: policy.Remote, Ref: name,
				Cause: "a values file is inside a remote chart", Remedy: cmp.Or(release.Remedy, helm.PipeRemedy), Origin: release.At,
			}
			release.Values = append([]*doctree.Node{doctree.NewUnknown(why, release.At)}, release.Values...)
		}
	}
	release.ValueFiles = names
}
