// Package flux reads the Kustomizations and HelmReleases of Flux.
package flux

import (
	"cmp"
	"path"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// Format reads Flux's Kustomizations and HelmReleases.
var Format = input.Format{Read: Read, Markers: input.KubernetesMarkers}

// Read implements [input.Reader].
func Read(doc input.Document) (input.Result, bool) {
	group, _, _ := strings.Cut(doc.Root.Scalar("apiVersion"), "/")
	switch kind := doc.Root.Scalar("kind"); {
	case group == "kustomize.toolkit.fluxcd.io" && kind == "Kustomization":
		return readKustomization(doc), true
	case group == "helm.toolkit.fluxcd.io" && kind == "HelmRelease":
		return readRelease(doc), true
	}
	return input.Result{}, false
}

func value(n *doctree.Node, path ...string) policy.Value {
	return doctree.Placeholders(n.Get(path...)).Value()
}

// span returns where an object is named.
func span(object *doctree.Node) filetext.Span {
	return cmp.Or(object.Get("metadata", "name"), object).Span
}

// localPath returns the name in the tree of a path within a source. Only a git
// repository can be this one; the paths of an artifact are its own.
func localPath(sourceRef, written *doctree.Node) string {
	if sourceRef.Scalar("kind") != "GitRepository" {
		return ""
	}
	return input.RepositoryPath(written)
}

func readKustomization(doc input.Document) input.Result {
	spec, name := doc.Root.Get("spec"), value(doc.Root, "metadata", "name")
	namespace := value(spec, "targetNamespace")
	folder := input.Folder{
		Context: doc.Within("Kustomization "+name.String(), namespace),
		Path:    localPath(spec.Get("sourceRef"), spec.Get("path")), Source: sourceOf(doc, spec.Get("sourceRef")), Recurse: true,
		Kustomization: edits(spec), Substitute: substitution(spec.Get("postBuild")), At: span(doc.Root),
	}
	folder.OverrideNamespace = !namespace.Is("")
	folder.IgnoresMissingComponents = spec.Scalar("ignoreMissingComponents") == "true"
	if folder.OverrideNamespace {
		folder.Elsewhere = folder.Opaque("Kustomization", name, &policy.Doubt{
			Kind: policy.Remote, Ref: "Kustomization " + name.String(),
			Cause:  "the manifests of the Kustomization " + name.String() + " are not in the repository",
			Remedy: "pipe in its manifests: kustomize build DIR | fargatelint check . -", Origin: folder.At,
		}, folder.At)
	}
	folder.Amend = func(tree *filetext.Tree, found *input.Result) input.Folder {
		amended := folder
		amended.Ignores = (&sourceIgnore{tree: tree, found: found, read: map[string][]pattern{}}).reason
		return amended
	}
	return input.Result{Folders: []input.Folder{folder}}
}

// edits returns the fields that Flux adds to the folder's kustomization, or nil.
func edits(spec *doctree.Node) *doctree.Node {
	var k *doctree.Node
	for _, key := range []string{"namePrefix", "nameSuffix", "patches", "patchesJson6902", "components"} {
		if member := spec.Get(key); !member.Is(doctree.Null) {
			k = k.With(member, key)
		}
	}
	// These are set on each object itself, and not on its pod template.
	if labels := spec.Get("commonMetadata", "labels"); !labels.Is(doctree.Null) {
		var entry *doctree.Node
		k = k.With(&doctree.Node{Kind: doctree.List, Children: []*doctree.Node{entry.With(labels, "pairs")}}, "labels")
	}
	return k
}

func readRelease(doc input.Document) input.Result {
	spec, name := doc.Root.Get("spec"), value(doc.Root, "metadata", "name")
	chart := spec.Get("chart", "spec")
	if spec == nil || chart == nil && spec.Get("chartRef") == nil {
		return input.Result{} // a patch
	}
	namespace, releaseName := doc.NamespaceOf(doc.Root), name
	if target := value(spec, "targetNamespace"); !target.Is("") {
		namespace, releaseName = target, joined(target, name)
	}
	if given := value(spec, "releaseName"); !given.Is("") {
		releaseName = given
	}
	release := input.Release{
		Context: doc.Within("HelmRelease "+name.String(), namespace), Name: releaseName, At: span(doc.Root),
		Chart:  localPath(chart.Get("sourceRef"), chart.Get("chart")),
		Source: sourceOf(doc, chart.Get("sourceRef")), Hooks: hooks(spec),
		Remote: input.Remote{
			RemoteChart: cmp.Or(value(chart, "chart").String(), value(spec, "chartRef", "name").String(), "(unknown)"),
		},
	}
	if release.Chart == "" {
		release.ChartSource, release.Version = sourceOf(doc, cmp.Or(chart.Get("sourceRef"), spec.Get("chartRef"))), value(chart, "version")
		release.ChartName = value(chart, "chart")
	}
	addValueFiles(&release, chart)
	addValues(&release, spec)
	return input.Result{Releases: []input.Release{release}}
}

func hooks(spec *doctree.Node) input.Hooks {
	disabled := func(action string) *doctree.Node {
		setting := spec.Get(action, "disableHooks")
		if setting.Is(doctree.String) {
			return doctree.Placeholders(setting)
		}
		return setting
	}
	return input.Hooks{
		RunsTest:  tests(spec.Get("test")),
		NoInstall: disabled("install"), NoUpgrade: disabled("upgrade"), NoRollback: disabled("rollback"), NoDelete: disabled("uninstall"),
	}
}

// tests returns which test hooks are run after an install or upgrade, or nil.
func tests(options *doctree.Node) func(name string) bool {
	if options.Scalar("enable") != "true" {
		return nil
	}
	included, excluded := map[string]bool{}, map[string]bool{}
	for _, filter := range options.Get("filters").Items() {
		if filter.Scalar("exclude") == "true" {
			excluded[filter.Scalar("name")] = true
		} else {
			included[filter.Scalar("name")] = true
		}
	}
	return func(name string) bool { return !excluded[name] && (len(included) == 0 || included[name]) }
}

// joined returns NAMESPACE-NAME, which is Flux's name for a release with a targetNamespace.
func joined(namespace, name policy.Value) policy.Value {
	if namespace.IsKnown() {
		name.Text, name.Sensitive = namespace.Text+"-"+name.Text, name.Sensitive || namespace.Sensitive
		return name
	}
	rest := joined(*cmp.Or(namespace.Rest, &policy.Value{}), name)
	namespace.Rest, namespace.Sensitive = &rest, namespace.Sensitive || rest.Sensitive
	return namespace
}

// addValueFiles adds the files that take the place of the chart's values.yaml.
func addValueFiles(release *input.Release, chart *doctree.Node) {
	files := chart.Get("valuesFiles").Items()
	release.NoDefaults = len(files) > 0
	release.OptionalValueFiles = chart.Scalar("ignoreMissingValuesFiles") == "true"
	for _, file := range files {
		if why := doctree.Placeholders(file).FirstUnknown(); why != nil {
			release.Values = append(release.Values, doctree.NewUnknown(why, file.Span))
		} else if name := path.Clean(strings.TrimLeft(file.Text, "/")); name == path.Join(release.Chart, "values.yaml") && len(release.ValueFiles) == 0 {
			release.NoDefaults = false
		} else if release.Chart == "" {
			release.ValueFiles = append(release.ValueFiles, input.InChart+name)
		} else {
			release.ValueFiles = append(release.ValueFiles, name)
		}
	}
}

const renderRemedy = "pipe in the rendered chart: helm template NAME CHART --values FILE | fargatelint check . -"

func addValues(release *input.Release, spec *doctree.Node) {
	release.Values = append(release.Values, input.ReusedValues(spec.Get("upgrade", "preserveValues"), nil)...)
	for _, from := range spec.Get("valuesFrom").Items() {
		unknown := doctree.NewUnknown(&policy.Doubt{
			Kind: policy.Unset, Ref: from.Get("kind").Value().String() + " " + from.Get("name").Value().String(),
			Cause:  "the release takes values from the " + from.Get("kind").Value().String() + " " + from.Get("name").Value().String(),
			Remedy: "move them to spec.values, or " + renderRemedy, Origin: from,
		}, from.Span)
		if target := value(from, "targetPath"); target.Is("") {
			release.Values = append(release.Values, unknown)
		} else {
			release.Set = append(release.Set, input.Setting{Name: target, Value: unknown})
		}
	}
	release.Values = append(release.Values, spec.Get("values"))
	for _, renderer := range spec.Get("postRenderers").Items() {
		if steps := renderer.Get("kustomize").Items(); len(steps) != 1 || steps[0].Key != "images" {
			// Like an unknown values file, a patch could change anything.
			release.Values = append(release.Values, doctree.NewUnknown(input.PostRenderer(renderer), renderer.Span))
		}
	}
}
