package sources

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
	"github.com/fargatelint/fargatelint/sources/internal/stage/discover"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
	"github.com/fargatelint/fargatelint/sources/internal/stage/settle"
)

// A scope is the paths of one configured cluster, or all the rest, on their way through the first three stages.
type scope struct {
	*side
	// cluster is nil for the rest.
	cluster *ClusterPaths
	paths   []string
	// skip holds the paths of the configured clusters, for the rest.
	skip map[string]bool
	// taken holds what the scopes before this one have read.
	taken takenNames
}

// takenNames are the files and the Terraform modules that are no inputs of their own.
type takenNames struct{ files, modules settle.Owners }

// readScopes reads the paths of each configured cluster, and then the rest.
func (s *side) readScopes(ctx context.Context) error {
	s.scopes, s.filesRead, s.filesSkipped, s.matched, s.others = nil, 0, 0, map[string]bool{}, nil
	if err := s.checkConfiguredPaths(); err != nil {
		return err
	}
	named := s.names(s.opts.Paths)
	mapped := map[string]bool{}
	for i := range s.opts.Clusters {
		for _, name := range s.matches(slices.Concat(s.opts.Clusters[i].Profiles, s.opts.Clusters[i].Workloads)) {
			mapped[name] = true
		}
	}
	rest := slices.DeleteFunc(slices.Clone(named), func(name string) bool { return workspace.HasAncestor(mapped, name) })
	// What a configured cluster has read is no input of the rest.
	taken := takenNames{files: settle.Owners{}, modules: settle.Owners{}}
	for i := range s.opts.Clusters {
		mapping := &s.opts.Clusters[i]
		profiles, workloads := s.matches(mapping.Profiles), overlap(s.matches(mapping.Workloads), named)
		if len(rest) == 0 && len(workloads)+len(overlap(profiles, named)) == 0 {
			continue // every path is another cluster's
		}
		if err := (scope{s, mapping, slices.Concat(profiles, workloads), nil, taken}).read(ctx); err != nil {
			return err
		}
	}
	return scope{s, nil, rest, mapped, taken}.read(ctx)
}

func (s *side) checkConfiguredPaths() error {
	var paths []string
	for _, cluster := range s.opts.Clusters {
		paths = slices.Concat(paths, cluster.Profiles, cluster.Workloads, cluster.VarFiles)
	}
	for _, chart := range s.opts.Charts {
		paths = append(append(paths, chart.Path), chart.Values.Files...)
	}
	for _, name := range s.matches(paths) {
		switch _, err := s.fs.Stat(name); {
		case s.isBase():
		case errors.Is(err, fs.ErrNotExist):
			return failure.Failf(ErrMissing, "%s is in the configuration, but does not exist", name)
		case errors.Is(err, failure.ErrOutside):
			return failure.Failf(ErrUsage, "%s is in the configuration, but outside the repository", name)
		}
	}
	return nil
}

// overlap returns the paths that lie within both sets.
func overlap(a, b []string) []string {
	var both []string
	for _, sets := range [][2][]string{{a, b}, {b, a}} {
		other := workspace.SetOf(sets[1])
		for _, name := range sets[0] {
			if workspace.HasAncestor(other, name) && name != read.Stdin {
				both = append(both, name)
			}
		}
	}
	return both
}

// owned returns what the scope is not to read. Configured clusters may share their inputs.
func (s scope) owned() takenNames {
	if s.cluster != nil {
		return takenNames{settle.Owners{}, settle.Owners{}}
	}
	return takenNames{maps.Clone(s.taken.files), maps.Clone(s.taken.modules)}
}

// newReader returns the reader of the scope's units.
func (s scope) newReader(found discover.Found) (*read.Scope, error) {
	reader := &read.Scope{
		Files: s.files, Namespace: cmp.Or(s.opts.Namespace, "default"),
		ChartDirs: found.Dirs[input.ChartUnit], DocumentNames: slices.Sorted(maps.Keys(found.Documents)),
	}
	if s.cluster != nil {
		reader.ID, reader.Namespace = "cluster "+s.cluster.Name, cmp.Or(s.opts.Namespace, s.cluster.Namespace, "default")
	}
	var err error
	reader.Values, err = s.helmValues(s.opts.Helm)
	return reader, err
}

// record adds the scope to its side, and counts its files.
func (s scope) record(found discover.Found, namespace string, units []*read.Unit) {
	slices.SortStableFunc(units, func(a, b *read.Unit) int { return strings.Compare(a.Name, b.Name) })
	s.taken.files.Add(units)
	s.taken.modules.AddNames(found.Dirs[input.RootUnit])
	s.filesRead += found.TerraformFiles + len(found.Documents)
	for _, u := range units {
		s.taken.modules.AddNames(u.Modules)
		if _, isDocument := found.Documents[u.Name]; isDocument && !u.IsOurs {
			s.filesRead--
			s.filesSkipped++
		}
	}
	s.others = slices.Concat(s.others, found.Others, slices.Sorted(maps.Keys(found.Documents)))
	result := &group.Scope{Namespace: namespace, Units: units, Named: found.Named}
	if s.cluster != nil {
		result.Configured = &group.Configured{Name: s.cluster.Name, HasProfilePaths: len(s.cluster.Profiles) > 0, FargateOnly: s.cluster.FargateOnly}
		result.Configured.IsElsewhere = len(s.paths) == 0 && !slices.Contains(s.names(s.opts.Paths), ".")
	}
	s.scopes = append(s.scopes, result)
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
		pattern = strings.TrimSuffix(filepath.ToSlash(pattern), "/")
		if strings.Contains(pattern, "/") {
			search.Excludes = append(search.Excludes, path.Join(s.name("."), pattern), path.Clean(pattern))
		} else {
			search.Excludes = append(search.Excludes, "**/"+pattern)
		}
	}
	return search
}
