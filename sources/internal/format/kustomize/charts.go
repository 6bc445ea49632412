package kustomize

import (
	"cmp"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// An Inflater returns the objects of a release, as "helm template" would. It reports
// false if the chart is neither in the tree nor well known.
type Inflater func(input.Release) (input.Result, bool)

// charts is what a plan keeps of the entries of helmCharts.
type charts struct {
	inflate Inflater
	// areDescribed is set once objects came from the description of a well-known chart.
	areDescribed bool
	// unknowns are the values that the library is shown as unknownMark and their index.
	unknowns []*doctree.Node
}

const unknownMark = "fargatelint-unknown-"

// chartPath returns where Kustomize looks for a chart before it downloads it, relative to the kustomization k.
func chartPath(k, chart *doctree.Node) string {
	home, name := cmp.Or(field(field(k, "helmGlobals"), "chartHome").Scalar(), "charts"), field(chart, "name").Scalar()
	if version := field(chart, "version").Scalar(); version != "" && field(chart, "repo").Scalar() != "" {
		return path.Join(home, name+"-"+version, name)
	}
	return path.Join(home, name)
}

// inflateCharts adds a file with the objects of each entry of helmCharts, and returns their made-up names.
func (s *scope) inflateCharts(k *doctree.Node) (names []*doctree.Node) {
	for _, chart := range entries(k, "helmCharts") {
		s.references++
		if s.charts.inflate == nil || !s.withinLimits(chart) {
			s.leaveOutChart(chart)
			continue
		}
		release := s.release(k, chart)
		rendered, isKnown := s.charts.inflate(release)
		if !isKnown {
			s.leaveOutChart(chart)
			continue
		}
		s.result.Claims, s.result.Problems = append(s.result.Claims, rendered.Claims...), append(s.result.Problems, rendered.Problems...)
		s.result.Unresolved = append(s.result.Unresolved, rendered.Unresolved...)
		for _, opaque := range rendered.Workloads {
			// The overlay may move the pods, so not even their namespace is known.
			s.result.Unresolved = append(s.result.Unresolved, opaque.Pod.UnknownSettings...)
		}
		isDescribed := slices.ContainsFunc(rendered.Documents, func(d input.Document) bool { return d.Assumed != nil })
		s.charts.areDescribed = s.charts.areDescribed || isDescribed
		s.partial = s.partial || isDescribed || len(rendered.Documents) == 0 || len(rendered.Unresolved) > 0
		if len(rendered.Documents) > 0 {
			names = append(names, newText("", s.addInflated(release, rendered.Documents)))
		}
	}
	return names
}

func (s *scope) leaveOutChart(chart *doctree.Node) {
	name := cmp.Or(field(chart, "name"), field(chart, "chartName")).Value()
	why := s.unresolved(policy.Unsupported, chart, "the chart "+name.String(), "is inflated by Kustomize, which has to run helm")
	why.Remedy, why.Missing = s.pipeRemedy("--enable-helm "), "kustomize --enable-helm"
	s.partial = true
}

// release returns what Kustomize asks of Helm for one entry of the helmCharts of k.
func (s *scope) release(k, chart *doctree.Node) input.Release {
	name := field(chart, "name").Value()
	release := input.Release{
		Name: policy.Known(cmp.Or(field(chart, "releaseName").Scalar(), "release-name")), At: chart.Span,
		Creates: createdBy(chart),
		Remote:  input.Remote{Remedy: s.pipeRemedy("--enable-helm ")},
		TemplateOptions: input.TemplateOptions{
			TemplateNamespace: cmp.Or(field(chart, "namespace"), s.namespace).Value(),
			KubeVersion:       field(chart, "kubeVersion").Value(),
		},
	}
	if relative := chartPath(k, chart); !path.IsAbs(relative) {
		release.Chart = path.Join(s.dir, relative)
	}
	if repository := field(chart, "repo"); repository != nil {
		release.RemoteChart, release.Version = name.Text, field(chart, "version").Value()
		release.Address = input.ChartAddress(repository.Value(), name)
	}
	if template := field(chart, "nameTemplate"); template != nil {
		release.Name = doctree.Placeholders(template).Value()
	}
	for _, version := range entries(chart, "apiVersions") {
		release.APIVersions = append(release.APIVersions, version.Value())
	}
	release.Values = s.chartValues(chart, release.Chart)
	return release
}

// chartValues returns the layers of a chart's values. dir is where the chart is if it is in the tree.
func (s *scope) chartValues(chart *doctree.Node, dir string) []*doctree.Node {
	read := func(written *doctree.Node) []*doctree.Node {
		t, why := s.read(written)
		if why != nil {
			return []*doctree.Node{doctree.NewUnknown(why, written.Span)}
		}
		return t.documents
	}
	var file []*doctree.Node
	if written := field(chart, "valuesFile"); written != nil {
		file = read(written)
	}
	inline := fields(chart, "valuesInline")
	var values []*doctree.Node
	switch merge := field(chart, "valuesMerge"); {
	case inline == nil:
		values = file
	case merge.Scalar() == "replace":
		values = inline
	case merge.Scalar() != "merge":
		values = slices.Concat(file, inline)
	case field(chart, "valuesFile") != nil:
		values = slices.Concat(inline, file)
	default: // the chart's own values win
		defaults := yamljson.FirstDocument(s.tree, path.Join(dir, "values.yaml"))
		if defaults == nil {
			return []*doctree.Node{doctree.NewUnknown(&policy.Doubt{
				Kind: policy.Remote, Ref: "the default values of a chart",
				Cause: "valuesMerge lays the chart's own values over valuesInline", Remedy: s.pipeRemedy("--enable-helm "), Origin: merge,
			}, merge.Span)}
		}
		values = append(inline, defaults)
	}
	for _, written := range entries(chart, "additionalValuesFiles") {
		values = append(values, read(written)...)
	}
	return values
}

// createdBy leaves out the hooks that an entry skips. Kustomize prints the others as it does any object.
func createdBy(chart *doctree.Node) input.Filter {
	skipsHooks, skipsTests := field(chart, "skipHooks").Scalar() == "true", field(chart, "skipTests").Scalar() == "true"
	return func(documents []input.Document) []input.Document {
		return slices.DeleteFunc(documents, func(d input.Document) bool {
			hook := d.Root.Scalar("metadata", "annotations", "helm.sh/hook")
			return skipsHooks && hook != "" || skipsTests && strings.Contains(hook, "test")
		})
	}
}

// addInflated adds the objects of a release as a file of resources, and returns its made-up name.
func (s *scope) addInflated(release input.Release, documents []input.Document) string {
	l := &layer{isBase: true, inflated: map[string]input.Document{}}
	var objects []*doctree.Node
	var data []byte
	for _, document := range documents {
		object := document.Root.Rewrite(s.charts.markUnknown)
		// A description leaves out the release's namespace, which the real templates write.
		if namespace := release.TemplateNamespace; document.Assumed != nil && !namespace.Is("") && object.Get("metadata", "namespace") == nil {
			object = object.With(doctree.NewString(namespace.Text, release.At), "metadata", "namespace")
		}
		document.Root = object
		objects, l.inflated[identityOf(object)] = append(objects, object), document
		data = append(object.AppendJSON(append(data, "---\n"...)), '\n')
		if object.Scalar("kind") == "ConfigMap" {
			s.configMaps[object.Scalar("metadata", "name")] = true
		}
	}
	l.objects = byIdentity(objects)
	s.objects += len(objects)
	s.values += doctree.CountValues(objects...)
	return s.addFile(release.At, data, s.addLayer(l))
}

// markUnknown turns an unknown into a text that passes through the library.
func (c *charts) markUnknown(n *doctree.Node) {
	if n.Kind == doctree.Unknown {
		original := *n
		*n = doctree.Node{Kind: doctree.String, Key: n.Key, Text: unknownMark + strconv.Itoa(len(c.unknowns)), Span: n.Span}
		c.unknowns = append(c.unknowns, &original)
	}
}

// restoreUnknown undoes markUnknown. A prefix or suffix that was added to a name becomes part of the unknown.
func (c *charts) restoreUnknown(n *doctree.Node) {
	before, after, isMarked := strings.Cut(n.Text, unknownMark)
	suffix := strings.TrimLeft(after, "0123456789")
	index, err := strconv.Atoi(strings.TrimSuffix(after, suffix))
	if !isMarked || err != nil || index >= len(c.unknowns) {
		return
	}
	restored := c.unknowns[index].Keyed(n.Key)
	restored.Text = before + restored.Text
	if suffix != "" {
		restored.Rest = nil
	}
	*n = *restored
}

// restoreInflated gives a built object, which has the marks of some layers, what its chart said of it.
func (p *plan) restoreInflated(built *input.Document, marks map[int]string) {
	var original input.Document
	isPatched := false
	for index, identity := range marks {
		switch {
		case index >= len(p.layers):
		case p.layers[index].inflated != nil:
			original = p.layers[index].inflated[identity]
		case p.layers[index].settings == nil:
			isPatched = true
		}
	}
	if original.Root != nil {
		built.Uncertain = cmp.Or(built.Uncertain, original.Uncertain, movedByOverlay(original.Root, built.Root))
		built.Assumed, built.UnknownSettings = original.Assumed, original.UnknownSettings
	}
	// A patch may hit other items of a list than in the real chart, or move a port by an argument.
	if built.Assumed != nil && built.Assumed.Doubt == nil && isPatched {
		doubted := *built.Assumed
		doubted.Doubt = &policy.Doubt{Kind: policy.Described, Ref: doubted.Component, Cause: "a patch is applied to the chart's description, not to the chart"}
		built.Assumed = &doubted
	}
	if len(p.charts.unknowns) > 0 { // a replacement may have copied one to any object
		built.Root.Walk(p.charts.restoreUnknown)
	}
}

// movedByOverlay returns a doubt if the overlay put a chart's object in another namespace than the chart did.
func movedByOverlay(original, built *doctree.Node) *policy.Doubt {
	from, to := original.Get("metadata", "namespace"), built.Get("metadata", "namespace")
	if from.Scalar() == "" || from.Scalar() == to.Scalar() {
		return nil
	}
	return &policy.Doubt{
		Kind: policy.NotEvaluated, Ref: "the namespace of a chart in an overlay",
		Cause:  "from Kustomize 5.8 an overlay's namespace does not move the objects of a chart",
		Remedy: "give the chart and the overlay the same namespace", Origin: to,
	}
}
