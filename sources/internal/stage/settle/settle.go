// Package settle is the third stage of a load. It decides which input owns which
// files, so that a base, a template or a deployed folder is not also checked by itself.
package settle

import (
	"maps"
	"path"
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/discover"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// Owners holds the files and directories that are part of some other input.
type Owners map[string]bool

// Free returns the names that no input owns.
func (o Owners) Free(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return o[name] })
}

// Has reports whether an input owns a name.
func (o Owners) Has(name string) bool { return o[name] }

// Add notes what the units own.
func (o Owners) Add(units []*read.Unit) {
	for _, u := range units {
		o.AddNames(u.Claims)
	}
}

// AddNames notes that some files or directories are owned.
func (o Owners) AddNames(names []string) {
	for _, name := range names {
		o[name] = true
	}
}

// WithChartsWhole drops the templates and subcharts of each chart, which mean nothing by themselves.
func WithChartsWhole(found discover.Found) discover.Found {
	parts := map[string]bool{}
	for _, dir := range found.Dirs[input.ChartUnit] {
		for _, part := range []string{"templates", "charts", "crds", "values.yaml"} {
			parts[path.Join(dir, part)] = true
		}
	}
	if len(parts) == 0 {
		return found
	}
	found.Documents, found.Dirs = maps.Clone(found.Documents), maps.Clone(found.Dirs)
	isPart := func(name string) bool { return workspace.HasAncestor(parts, name) }
	maps.DeleteFunc(found.Documents, func(name string, _ bool) bool { return isPart(name) })
	for _, kind := range []input.UnitKind{input.ChartUnit, input.OverlayUnit} {
		found.Dirs[kind] = slices.DeleteFunc(slices.Clone(found.Dirs[kind]), isPart)
	}
	return found
}

// Undeployed drops the units that another deploys. Of those that deploy each
// other, as Flux's own Kustomization and its folder do, the first stays.
func Undeployed(units []*read.Unit) []*read.Unit {
	claimants := map[string][]*read.Unit{}
	for _, u := range units {
		for _, name := range u.Claims {
			claimants[name] = append(claimants[name], u)
		}
	}
	return slices.DeleteFunc(slices.Clone(units), func(u *read.Unit) bool {
		// A Terraform root may share its directory with an overlay or a chart, so it never gives way.
		return u.IsOurs && u.Kind != input.RootUnit && slices.ContainsFunc(claimants[u.Name], func(other *read.Unit) bool {
			isMutual := slices.Contains(claimants[other.Name], u) && other.Kind != input.RootUnit
			return other != u && other.Name != u.Name && (!isMutual || other.Name < u.Name)
		})
	})
}

// WithCharts adds the charts that were rendered by themselves, and drops what those deploy.
// A chart that is another's file:// dependency stays only if it is configured.
func WithCharts(units, charts []*read.Unit, configured map[string]bool) []*read.Unit {
	alone := Undeployed(charts)
	charts = slices.DeleteFunc(slices.Clone(charts), func(u *read.Unit) bool { return !configured[u.Name] && u.Command == nil && !slices.Contains(alone, u) })
	deployed := Owners{} // a chart may hold Applications
	deployed.Add(charts)
	for _, u := range charts {
		delete(deployed, u.Name)
	}
	return append(slices.DeleteFunc(slices.Clone(units), func(u *read.Unit) bool { return u.IsOurs && u.Kind != input.RootUnit && deployed[u.Name] }), charts...)
}
