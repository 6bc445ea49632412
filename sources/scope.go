package sources

import (
	"cmp"
	"context"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/format/helm"
	"github.com/fargatelint/fargatelint/sources/internal/format/kustomize"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/envname"
	"github.com/fargatelint/fargatelint/sources/internal/stage/discover"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
	"github.com/fargatelint/fargatelint/sources/internal/stage/settle"
)

// takenNames are the files and the Terraform modules that configured clusters have read.
type takenNames struct{ files, modules settle.Owners }

// readScope takes the paths of a configured cluster, or with none the rest, through the first
// three stages. Reading and settling take turns, since what one input owns is not read again.
func (s *side) readScope(ctx context.Context, cluster *ClusterPaths, paths []string, skip map[string]bool, taken takenNames) error {
	found := discover.Find(s.search(paths, skip))
	settle.LeaveChartsWhole(&found)

	scope, owned, modules := &group.Scope{}, maps.Clone(taken.files), taken.modules.Free(found.Dirs[readers.Terraform])
	reader := &read.Scope{Files: s.files, Namespace: s.opts.Namespace, ChartDirs: found.Dirs[readers.Chart]}
	if cluster != nil {
		scope.Configured = &group.Configured{Name: cluster.Name, HasProfilePaths: len(cluster.Profiles) > 0, FargateOnly: cluster.FargateOnly}
		reader.ID, reader.Namespace = "cluster "+cluster.Name, cmp.Or(reader.Namespace, cluster.Namespace)
		owned, modules = settle.Owners{}, found.Dirs[readers.Terraform]
	}
	reader.Namespace = cmp.Or(reader.Namespace, "default")
	var err error
	if reader.Values, err = s.helmValues(s.opts.Helm); err != nil {
		return err
	}

	overlays, included := kustomize.Survey(s.files.Tree.View(), found.Dirs[readers.Kustomization])
	maps.Copy(owned, workspace.SetOf(included))
	reader.DocumentNames = slices.Sorted(maps.Keys(found.Documents))
	units := reader.Documents(ctx, owned.Free(reader.DocumentNames), found.Documents)
	units = slices.Concat(units, reader.Overlays(ctx, owned.Free(overlays)), reader.Roots(ctx, modules, found.Named, s.terraformOptions(cluster), units))
	units = settle.Undeployed(units)
	owned.Add(units)

	releases, configured, problems, err := s.releases(cluster, reader.ChartDirs, owned, clusterNames(cluster, units))
	if err != nil {
		return err
	}
	units = settle.AddCharts(units, reader.Charts(ctx, releases), configured)
	units = reader.WithUnknownFolders(units)
	units = append(units, read.Loose(input.Result{Problems: slices.Concat(reader.Values.Problems, problems), Unresolved: found.Unreadable}))
	slices.SortStableFunc(units, func(a, b *read.Unit) int { return strings.Compare(a.Name, b.Name) })

	taken.files.Add(units)
	maps.Copy(taken.files, workspace.SetOf(included))
	maps.Copy(taken.modules, workspace.SetOf(modules))
	s.filesRead += found.TerraformFiles + len(found.Documents)
	for _, u := range units {
		maps.Copy(taken.modules, workspace.SetOf(u.Modules))
		if _, isDocument := found.Documents[u.Name]; isDocument && !u.IsOurs {
			s.filesRead, s.filesSkipped = s.filesRead-1, s.filesSkipped+1
		}
	}
	s.others = slices.Concat(s.others, found.Others, slices.Sorted(maps.Keys(found.Documents)))
	scope.Namespace, scope.Units, scope.Named = reader.Namespace, units, found.Named
	s.scopes = append(s.scopes, scope)
	return ctx.Err()
}

func (s *side) search(paths []string, skip map[string]bool) discover.Search {
	search := discover.Search{Files: s.fs, Status: s.files.Status, Also: s.files.FromWorkingTree(), Skip: skip, Matched: s.matched}
	for _, name := range paths {
		if _, err := s.fs.Stat(name); err == nil || !s.isBase() || slices.Contains(search.Also, name) {
			search.Paths = append(search.Paths, name) // or else the change adds it
		}
	}
	search.Also = slices.DeleteFunc(search.Also, func(name string) bool { return name == read.Stdin })
	for _, pattern := range s.opts.Exclude {
		if pattern = strings.TrimSuffix(filepath.ToSlash(pattern), "/"); strings.Contains(pattern, "/") {
			search.Excludes = append(search.Excludes, path.Join(s.name("."), pattern), path.Clean(pattern))
		} else {
			search.Excludes = append(search.Excludes, "**/"+pattern)
		}
	}
	return search
}

func (s *side) helmValues(from HelmValues) (read.Values, error) {
	return s.files.ParseValues(s.names(from.Files), from.Set, from.SetString)
}

// releases returns each configured release of the charts in dirs, and one with its defaults for each that
// no input owns. It also returns the configured charts, and what is malformed in their values.
func (s *side) releases(cluster *ClusterPaths, dirs []string, owned settle.Owners, names []string) (releases []input.Release, configured map[string]bool, problems []policy.Problem, err error) {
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
			releases, problems = append(releases, release), append(problems, values.Problems...)
		}
		if !configured[dir] && !linked[dir] && !owned[dir] {
			releases = append(append(releases, s.environmentReleases(dir, names)...), input.Release{Chart: dir, Context: input.Context{Origin: dir}})
		}
	}
	return releases, configured, problems, nil
}

// environmentReleases returns a release for each values file of a chart that is named
// for an environment, or for one of the clusters. With --values there are none.
func (s *side) environmentReleases(dir string, clusters []string) (releases []input.Release) {
	for _, file := range s.valuesFiles(dir, ".") {
		name := envname.OfValuesFile(file)
		isCluster := slices.ContainsFunc(clusters, func(cluster string) bool { return envname.Same(name, cluster) })
		if len(s.opts.Helm.Files) == 0 && (isCluster || envname.Of(name) != "") {
			releases = append(releases, input.Release{
				Chart: dir, ValueFiles: []string{path.Join(dir, file)}, Context: input.Context{Origin: dir + " with " + file},
			})
		}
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
		case slices.Contains(envname.ValuesFolders, name) || slices.Contains(envname.ValuesFolders, folder):
			files = append(files, s.valuesFiles(chart, name)...)
		}
	}
	return files
}

func clusterNames(configured *ClusterPaths, units []*read.Unit) []string {
	names := []string{cmp.Or(configured, &ClusterPaths{}).Name}
	for _, u := range units {
		for _, cluster := range u.Parts[0].Clusters {
			names = append(names, cluster.Name.Text, cmp.Or(cluster.Environment, u.Environment, &policy.Environment{}).Name)
		}
	}
	return names
}

func (s *side) terraformOptions(cluster *ClusterPaths) terraform.Options {
	opts := terraform.Options{Environ: s.opts.Terraform.Environ, Workspace: s.opts.Terraform.Workspace, IsThisRepository: s.files.Status.IsThisRepository, WithoutDefaults: s.withoutDefaults}
	if cluster != nil {
		opts.Cluster, opts.Workspace = cluster.Name, cmp.Or(opts.Workspace, cluster.Workspace)
	}
	var variables []Variable
	for _, file := range cmp.Or(cluster, &ClusterPaths{}).VarFiles {
		variables = append(variables, Variable{File: file})
	}
	for _, variable := range append(variables, s.opts.Terraform.Variables...) {
		if variable.Root != "" {
			variable.Root = s.name(variable.Root)
		}
		if variable.File != "" {
			variable.File = s.name(variable.File)
			if _, err := s.fs.Stat(variable.File); err != nil && s.isBase() {
				continue // the change adds it
			}
		}
		opts.Variables = append(opts.Variables, terraform.Variable(variable))
	}
	return opts
}
