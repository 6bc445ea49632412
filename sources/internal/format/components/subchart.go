package components

import (
	"cmp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// subchart returns the documents of one entry of a description's "subcharts".
func (e *evaluation) subchart(entry *doctree.Node) input.Result {
	holds, tested := e.test(entry.Scalar("when"))
	if holds == policy.No {
		return input.Result{}
	}
	name := entry.Scalar("chart")
	in := *e.installation
	in.description, in.chart, in.valuePrefix = find(name), name, e.valuePrefix+name+"."
	// The version that is packed with the parent is known only roughly, which is not enough for a label that holds it.
	in.version, in.pinned = e.subchartVersion(entry.Get("versions")), ""
	if holds == policy.Maybe {
		in.Uncertain = cmp.Or(in.Uncertain, tested.FirstUnknown())
	}
	return in.documents(subchartValues(e.values, name))
}

// subchartVersion looks up the parent's version in a table of "from this version of the parent: that of the subchart".
func (in *installation) subchartVersion(table *doctree.Node) *semver.Version {
	chosen := table.Children[0]
	for _, row := range table.Children {
		if in.isVersion(">=" + row.Key) {
			chosen = row
		}
	}
	return semver.MustParse(chosen.Text)
}

// subchartValues returns what Helm passes down from a parent's values: those under the subchart's name, and "global".
func subchartValues(parent *doctree.Node, name string) *doctree.Node {
	values := parent.Get(name)
	switch {
	case values.Is(doctree.Unknown):
		return values
	case !values.Is(doctree.Map):
		values = &doctree.Node{Kind: doctree.Map, Span: parent.Span}
	}
	if global := parent.Get("global"); !global.Is(doctree.Null) {
		values = values.With(doctree.Overlay(values.Get("global"), global), "global")
	}
	return values
}

// asWritten returns the name of one of the chart's values as the user writes it, such as "grafana.tolerations".
func (in *installation) asWritten(name string) string {
	if strings.HasPrefix(name, "global.") {
		return name
	}
	return in.valuePrefix + name
}

// Dependency returns the release of a chart that it [Knows], which another chart depends on. parent is the
// release of that chart, with the chart's own values first among its Values, and declared is the entry of its
// Chart.yaml. The caller fills in which chart and version that names. It reports false if the dependency is turned off.
func Dependency(parent input.Release, declared *doctree.Node) (input.Release, bool) {
	release := input.Release{
		Context: parent.Context, Name: parent.Name, Creates: parent.Creates, Hooks: parent.Hooks,
		Remote:          input.Remote{Subchart: cmp.Or(declared.Scalar("alias"), declared.Scalar("name"))},
		TemplateOptions: input.TemplateOptions{TemplateNamespace: parent.TemplateNamespace},
	}
	values, open := userValues(parent)
	if open != nil {
		release.Values = []*doctree.Node{doctree.NewUnknown(open, parent.At)}
		return release, true
	}
	release.Values = []*doctree.Node{subchartValues(values, release.Subchart)}
	isOn, why := isEnabled(declared, values)
	release.Uncertain = cmp.Or(release.Uncertain, why)
	return release, isOn
}

// isEnabled decides as Helm does: by the first of the condition's paths that holds a boolean, or else by the tags,
// which turn a dependency off if one is false and none is true. If an unknown decides, it returns true and that unknown.
func isEnabled(dependency, values *doctree.Node) (bool, *policy.Doubt) {
	for path := range strings.SplitSeq(dependency.Scalar("condition"), ",") {
		value := values.Get(strings.Split(strings.TrimSpace(path), ".")...)
		if why := doubtAbout(value); why != nil {
			return true, why
		}
		if value.Is(doctree.Bool) {
			return value.Text == "true", nil
		}
	}
	var set []string
	var why *policy.Doubt
	for _, tag := range dependency.Get("tags").Items() {
		value := values.Get("tags", tag.Text)
		why = cmp.Or(why, doubtAbout(value))
		if value.Is(doctree.Bool) {
			set = append(set, value.Text)
		}
	}
	if why != nil {
		return true, why
	}
	return len(set) == 0 || slices.Contains(set, "true"), nil
}

// doubtAbout returns why a value that may be nil is not known, or may not be there.
func doubtAbout(value *doctree.Node) *policy.Doubt {
	if value == nil {
		return nil
	}
	return cmp.Or(value.Unknown, value.Uncertain)
}
