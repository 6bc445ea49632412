package helm

import (
	"cmp"
	"path"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/format/components"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// describedDependencies returns a release for each well-known chart that this one depends on and does not
// have at hand, so that its description is checked in its place. The values files of parent have been read.
func (x *exploration) describedDependencies(parent input.Release) (releases []input.Release) {
	if len(x.absent) == 0 {
		return nil
	}
	c := x.chart
	if !parent.NoDefaults {
		defaults := yamljson.FirstDocument(c.tree, path.Join(c.dir, "values.yaml"))
		parent.Values = append([]*doctree.Node{defaults}, parent.Values...)
	}
	parent.NoDefaults = false
	if parent.Name.Is("") {
		parent.Name = policy.Known(c.name())
	}
	for _, dependency := range c.dependencies() {
		source, isRemote := c.remoteDependency(dependency)
		address := input.ChartAddress(policy.Known(source.Address), policy.Known(source.Name))
		if !isRemote || !components.Knows(address) {
			continue
		}
		release, isEnabled := components.Dependency(parent, dependency)
		isAbsent := slices.ContainsFunc(x.absent, func(absent absentDependency) bool { return absent.name == release.Subchart })
		if isEnabled && isAbsent {
			release.Address, release.RemoteChart, release.Version = address, source.Name, policy.Known(source.Version)
			release.At, release.Remedy = cmp.Or(c.askedAt, dependency.Span), c.tree.OfferFetch(c.buildRemedy())
			releases = append(releases, release)
		}
	}
	return releases
}
