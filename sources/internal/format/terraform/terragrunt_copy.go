package terraform

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
)

// Terragrunt runs Terraform in a copy of the module, with the unit's files laid
// over it. So a relative path may lead to a file of either.

// moduleInCopy returns the unit's directory in the place of one that the copied module lacks.
func (r *root) moduleInCopy(dir string) string {
	if r.copied == "" || r.files.module(dir).Files > 0 {
		return dir
	}
	if within := r.Relative(r.copied, dir); fs.ValidPath(within) {
		return path.Join(r.Dir, within)
	}
	return dir
}

// findChartsInCopy makes the path of each local chart relative to the unit, as in any other root.
func (r *root) findChartsInCopy() {
	if r.copied == "" {
		return
	}
	for i := range r.Resources {
		if resource := &r.Resources[i]; resource.Type == "helm_release" {
			body, doubt := r.chartInCopy(resource.Body)
			resource.Body, resource.Uncertain = body, cmp.Or(resource.Uncertain, doubt)
		}
	}
	for i, body := range r.IdleReleases {
		r.IdleReleases[i], _ = r.chartInCopy(body)
	}
}

// chartInCopy returns a release with its chart's path, and a doubt if the chart is made of two directories.
func (r *root) chartInCopy(release *doctree.Node) (*doctree.Node, *policy.Doubt) {
	chart, repository := release.Get("chart"), release.Get("repository").Value()
	if !chart.Is(doctree.String) || chart.Text == "" || chart.Sensitive || !repository.IsKnown() || strings.Contains(repository.Text+chart.Text, "://") {
		return release, nil
	}
	written := chart.Text
	if repository.Text != "" && !strings.Contains(written, "/") {
		written = repository.Text + "/" + written
	}
	name, exists := r.Find(written + "/Chart.yaml")
	name = path.Dir(name)
	if !exists {
		name, exists = r.Find(written) // an archive
	}
	if !exists {
		return release, nil
	}
	var doubt *policy.Doubt
	if within := r.Relative(r.copied, name); within != "." && fs.ValidPath(within) {
		if over := path.Join(r.Dir, within); over != name {
			if _, err := fs.Stat(r.Tree.FS, over); err == nil {
				doubt = r.Doubt(policy.NotEvaluated, over, "Terragrunt copies "+over+" over the chart in "+name, "keep the chart in one directory, and pass values to it", chart.Span)
			}
		}
	}
	return release.With(doctree.NewString("./"+r.Relative(r.Dir, name), chart.Span), "chart"), doubt
}
