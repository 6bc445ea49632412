// Package settle is the third stage of a load. It decides which input owns which
// files, so that a base, a template or a deployed folder is not also checked by itself.
package settle

import (
	"maps"
	"path"
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/format/readers"
	"github.com/fargatelint/fargatelint/sources/internal/stage/discover"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// Owners holds the files and directories that are part of some other input.
type Owners map[string]bool

// Free returns the names that no input owns.
func (o Owners) Free(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return o[name] })
}

// Add notes what the units own.
func (o Owners) Add(units []*read.Unit) {
	for _, u := range units {
		for _, name := range u.Claims {
			o[name] = true
		}
	}
}

// LeaveChartsWhole drops the templates and subcharts of each chart, which mean nothing by themselves.
func LeaveChartsWhole(found *discover.Found) {
	parts := map[string]bool{}
	for _, dir := range found.Dirs[readers.Chart] {
		for _, part := range []string{"templates", "charts", "crds", "values.yaml"} {
			parts[path.Join(dir, part)] = true
		}
	}
	if len(parts) == 0 {
		return
	}
	isPart := func(name string) bool { return workspace.HasAncestor(parts, name) }
	maps.DeleteFunc(found.Documents, func(name string, _ bool) bool { return isPart(name) })
	for _, kind := range []readers.Format{readers.Chart, readers.Kustomization} {
		found.Dirs[kind] = slices.DeleteFunc(found.Dirs[kind], isPart)
	}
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
		return u.IsOurs && u.Format != readers.Terraform && slices.ContainsFunc(claimants[u.Name], func(other *read.Unit) bool {
			isMutual := slices.Contains(claimants[other.Name], u) && other.Format != readers.Terraform
			return other != u && other.Name != u.Name && (!isMutual || other.Name < u.Name)
		})
	})
}

// AddCharts adds the charts that were rendered by themselves, and drops what those deploy.
// A chart that is another's file:// dependency stays only if it is configured.
func AddCharts(units, charts []*read.Unit, configured map[string]bool) []*read.Unit {
	alone := Undeployed(charts)
	charts = slices.DeleteFunc(charts, func(u *read.Unit) bool { return !configured[u.Name] && !slices.Contains(alone, u) })
	deployed := Owners{} // a chart may hold Applications
	deployed.Add(charts)
	for _, u := range charts {
		delete(deployed, u.Name)
	}
	return append(slices.DeleteFunc(units, func(u *read.Unit) bool { return u.IsOurs && u.Format != readers.Terraform && deployed[u.Name] }), charts...)
}
