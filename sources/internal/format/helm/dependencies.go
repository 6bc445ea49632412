package helm

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// remoteDependency returns what "helm dependency build" would download for a dependency that is not in charts/.
func (c chartDir) remoteDependency(dependency *doctree.Node) (source remote.Source, isRemote bool) {
	source = remote.Source{Kind: remote.Chart, Address: dependency.Scalar("repository"), Name: dependency.Scalar("name"), Version: dependency.Scalar("version")}
	if _, isVendored := c.vendored(source.Name); isVendored || source.Address == "" || strings.HasPrefix(source.Address, "file://") {
		return source, false
	}
	wanted, err := semver.NewConstraint(cmp.Or(source.Version, "*"))
	if err != nil {
		return source, true
	}
	lock := cmp.Or(yamljson.FirstDocument(c.tree, path.Join(c.dir, "Chart.lock")), yamljson.FirstDocument(c.tree, path.Join(c.dir, "requirements.lock")))
	for _, entry := range lock.Get("dependencies").Items() {
		// The lock has the URL of a repository that Chart.yaml names by an alias.
		address := entry.Scalar("repository")
		isSame := strings.TrimSuffix(address, "/") == strings.TrimSuffix(source.Address, "/") || !strings.Contains(source.Address, "://")
		if version, err := semver.NewVersion(entry.Scalar("version")); err == nil && isSame && entry.Scalar("name") == source.Name && wanted.Check(version) {
			source.Address, source.Version = cmp.Or(address, source.Address), version.Original()
			break
		}
	}
	return source, true
}

// An absentDependency is a remote one that is not at hand.
type absentDependency struct {
	// name is its alias, if it has one.
	name string
	// failure is nil if fetching was not tried.
	failure *policy.Doubt
}

// fetchDependencies adds the remote dependencies of a chart, as [collector.chart] adds that.
func (l *collector) fetchDependencies(c chartDir, prefix string, above []string) error {
	for _, dependency := range c.dependencies() {
		if source, isRemote := c.remoteDependency(dependency); isRemote {
			c.tree.Prefetch(source)
		}
	}
	added := map[string]bool{}
	for _, dependency := range c.dependencies() {
		source, isRemote := c.remoteDependency(dependency)
		if !isRemote {
			continue
		}
		dependency.Span.HideSecret(source.Address)
		absent, at := absentDependency{name: cmp.Or(dependency.Scalar("alias"), source.Name)}, cmp.Or(c.askedAt, dependency.Span)
		if !c.tree.CanFetch() {
			l.absent = append(l.absent, absent)
		} else if fetched, err := c.tree.Fetch(source); err != nil {
			absent.failure = remote.Report(err, at, c.buildRemedy(), &l.problems)
			l.absent = append(l.absent, absent)
		} else if dir := fetched.Name; !added[dir] {
			added[dir] = true
			l.warnings = append(l.warnings, fetched.Warnings(source, at)...)
			if err := l.chart(openChart(c.tree, dir).askedBy(at), fmt.Sprintf("%scharts/fetched-%d/", prefix, len(added)), above); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c chartDir) buildRemedy() string {
	if remote.IsFetched(c.dir) {
		return PipeRemedy
	}
	return "run helm dependency build " + policy.ShellWord(c.dir) + " first"
}

// missing stands for the enabled dependencies that Helm would have to download, but for the described ones.
func (x *exploration) missing(described []input.Release) (unknowns []*policy.Doubt) {
	names, remedy := slices.Clone(x.first.Missing), x.chart.buildRemedy()
	for _, release := range described {
		i := slices.Index(names, release.Subchart)
		hasFailed := slices.ContainsFunc(x.absent, func(absent absentDependency) bool { return absent.name == release.Subchart && absent.failure != nil })
		if i >= 0 && !hasFailed {
			names = slices.Delete(names, i, i+1)
		}
	}
	for _, absent := range x.absent {
		switch i := slices.Index(names, absent.name); {
		case i < 0:
		case absent.failure == nil:
			remedy = x.chart.tree.OfferFetch(x.chart.buildRemedy())
		default:
			unknowns, names = append(unknowns, absent.failure), slices.Delete(names, i, i+1)
		}
	}
	if len(names) == 0 {
		return unknowns
	}
	_, at := x.chart.template(x.first.Chart + "/charts/" + names[0])
	return append(unknowns, &policy.Doubt{
		Kind: policy.Remote, Ref: x.chart.title() + "/charts",
		Cause:  fmt.Sprintf("the chart %s depends on %s, missing from its charts directory", x.chart.title(), strings.Join(names, ", ")),
		Remedy: remedy, Origin: at,
	})
}
