package sources

import (
	"cmp"
	"path"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/helm"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/environment"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
	"github.com/fargatelint/fargatelint/sources/internal/stage/settle"
)

func (s *side) helmValues(from HelmValues) (read.Values, error) {
	return s.files.ParseValues(s.names(from.Files), from.Set, from.SetString)
}

// releases returns each configured release of the charts in dirs, and one with its defaults for each that
// no input owns. It also returns the configured charts, and what is malformed in their values.
func (s *side) releases(cluster *ClusterPaths, dirs []string, owned settle.Owners, names []string) (releases []read.Chart, configured map[string]bool, problems []policy.Problem, err error) {
	// A configured chart owns its dependencies even where it is not deployed.
	configured, linked := map[string]bool{}, map[string]bool{}
	for _, chart := range s.opts.Charts {
		configured[s.name(chart.Path)] = true
		helm.AddLinked(s.files.Tree, s.name(chart.Path), linked)
	}
	for _, dir := range dirs {
		for _, chart := range s.opts.Charts {
			if s.name(chart.Path) != dir || chart.Cluster != "" && (cluster == nil || cluster.Name != chart.Cluster) {
				continue
			}
			values, err := s.helmValues(chart.Values)
			if err != nil {
				return nil, nil, nil, err
			}
			release := input.Release{Chart: dir, Name: policy.Known(chart.Release)}
			release.Namespace, release.Origin = policy.Known(cmp.Or(s.opts.Namespace, chart.Namespace)), dir
			if chart.Release != "" {
				release.Origin = "release " + chart.Release + " of " + dir
			}
			values.ApplyTo(&release)
			releases, problems = append(releases, read.Chart{Release: release, IsConfigured: true}), append(problems, values.Problems...)
		}
		if !configured[dir] && !linked[dir] && !owned[dir] {
			releases = append(releases, s.environmentReleases(dir, names)...)
			releases = append(releases, read.Chart{Release: input.Release{Chart: dir, Context: input.Context{Origin: dir}}})
		}
	}
	return releases, configured, problems, nil
}

// environmentReleases returns a release for each values file of a chart that is named
// for an environment, or for one of the clusters. With --values there are none.
func (s *side) environmentReleases(dir string, clusters []string) (releases []read.Chart) {
	for _, file := range s.valuesFiles(dir, ".") {
		env := environment.OfValuesFile(file, clusters)
		if env == nil || len(s.opts.Helm.Files) > 0 {
			continue
		}
		release := input.Release{Chart: dir, Context: input.Context{Origin: dir + " with " + file}, GivenValues: input.GivenValues{ValueFiles: []string{path.Join(dir, file)}}}
		releases = append(releases, read.Chart{Release: release, Environment: env})
	}
	return releases
}

// valuesFiles lists a folder of a chart, and goes on into those that may hold values. Names are relative to the chart.
func (s *side) valuesFiles(chart, folder string) (files []string) {
	entries, _ := s.fs.ReadDir(path.Join(chart, folder)) // an archive has none
	for _, entry := range entries {
		switch name := path.Join(folder, entry.Name()); {
		case !entry.IsDir():
			files = append(files, name)
		case environment.IsValuesFolder(name) || environment.IsValuesFolder(folder):
			files = append(files, s.valuesFiles(chart, name)...)
		}
	}
	return files
}

func clusterNames(configured *ClusterPaths, units []*read.Unit) []string {
	names := []string{cmp.Or(configured, &ClusterPaths{}).Name}
	for _, u := range units {
		for _, cluster := range u.Parts[0].Clusters {
			if cluster.IsScripted {
				continue
			}
			names = append(names, cluster.Name.Text, cmp.Or(cluster.Environment, u.Environment, &policy.Environment{}).Name)
		}
	}
	return names
}
