package helm

import (
	"bytes"
	"slices"

	"helm.sh/helm/v4/pkg/chart/loader/archive"
	chart "helm.sh/helm/v4/pkg/chart/v2"
	"helm.sh/helm/v4/pkg/chart/v2/loader"
)

// lastLoaded is kept because the next rendering is most often of the same chart. A child renders one at a time.
var lastLoaded struct {
	from  request
	chart *chart.Chart
}

// load returns the request's chart, which the caller may hand to Helm to change.
func (r request) load() (*chart.Chart, error) {
	if lastLoaded.chart == nil || !r.hasSameChart(lastLoaded.from) {
		loaded, err := r.loadAnew()
		if err != nil {
			return nil, err
		}
		lastLoaded.from, lastLoaded.chart = request{Files: r.Files, Archive: r.Archive}, loaded
	}
	return copyChart(lastLoaded.chart), nil
}

func (r request) hasSameChart(other request) bool {
	isSame := func(a, b *archive.BufferedFile) bool { return a.Name == b.Name && bytes.Equal(a.Data, b.Data) }
	return bytes.Equal(r.Archive, other.Archive) && slices.EqualFunc(r.Files, other.Files, isSame)
}

func (r request) loadAnew() (*chart.Chart, error) {
	if r.Archive != nil {
		return loader.LoadArchive(bytes.NewReader(r.Archive))
	}
	loaded, err := loader.LoadFiles(r.Files)
	if err != nil {
		return nil, r.loadError(err)
	}
	return loaded, nil
}

// copyChart copies what Helm changes as it enables, renames and drops the dependencies.
// The files and the default values are shared, since Helm copies those before it changes them.
func copyChart(original *chart.Chart) *chart.Chart {
	copied := *original
	copied.Metadata = new(*original.Metadata)
	copied.Metadata.Dependencies = slices.Clone(original.Metadata.Dependencies)
	for i, dependency := range copied.Metadata.Dependencies {
		copied.Metadata.Dependencies[i] = new(*dependency)
	}
	copied.SetDependencies()
	for _, subchart := range original.Dependencies() {
		copied.AddDependency(copyChart(subchart))
	}
	return &copied
}
