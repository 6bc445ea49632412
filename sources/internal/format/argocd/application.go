// Package argocd reads the Applications and ApplicationSets of Argo CD.
package argocd

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// Format reads Applications and ApplicationSets.
var Format = input.Format{Read: Read, Markers: input.KubernetesMarkers}

// Read implements [input.Reader].
func Read(doc input.Document) (input.Result, bool) {
	if !strings.HasPrefix(doc.Root.Scalar("apiVersion"), "argoproj.io/") {
		return input.Result{}, false
	}
	switch doc.Root.Scalar("kind") {
	case "Application":
		return readApplication(doc, doc.Root), true
	case "ApplicationSet":
		generate := func(repository input.Repository) input.Result { return readSet(doc, repository) }
		return input.Result{Folders: []input.Folder{{Generate: generate}}}, true
	}
	return input.Result{}, false
}

func value(n *doctree.Node, path ...string) policy.Value {
	return doctree.Placeholders(n.Get(path...)).Value()
}

const manifestsRemedy = "pipe in its manifests: argocd app manifests NAME | fargatelint check . -"

type application struct {
	input.Context
	name policy.Value
	// home is the namespace of the Application itself.
	home policy.Value
	at   filetext.Span
	// build holds the variables that Argo CD fills in for any of its sources.
	build map[string]policy.Value
	// refs are the sources by their ref.
	refs    map[string]*doctree.Node
	creates input.Filter
	// tree is set once the folder is known to be in it.
	tree     *filetext.Tree
	unpacker input.Unpacker
	result   input.Result
}

// readApplication reads an object that is doc, or that doc generates.
func readApplication(doc input.Document, object *doctree.Node) input.Result {
	spec := object.Get("spec")
	a := application{name: value(object, "metadata", "name"), at: cmp.Or(object.Get("metadata", "name"), object).Span}
	a.home = doc.NamespaceOf(doc.Root)
	a.Context = doc.Within("Application "+a.name.String(), value(spec, "destination", "namespace"))
	a.Target = target(spec)
	a.build = a.buildVariables(spec)
	a.addNamespace(spec)
	sources := spec.Get("sources").Items()
	if dry := spec.Get("sourceHydrator", "drySource"); !dry.Is(doctree.Null) {
		sources = []*doctree.Node{dry}
	} else if len(sources) == 0 {
		sources = []*doctree.Node{spec.Get("source")}
	}
	a.refs, a.creates = map[string]*doctree.Node{}, laterObjects{}.filter
	for _, source := range sources {
		a.refs[source.Scalar("ref")] = source
	}
	for _, source := range slices.Backward(sources) { // the last source wins, so [laterObjects.filter] must see it first
		source = a.withBuildVariables(source)
		if chart := value(source, "chart"); !chart.Is("") {
			a.result.Releases = append(a.result.Releases, a.release(source, ""))
		} else if !source.Get("path").Is(doctree.Null) {
			a.result.Folders = append(a.result.Folders, a.folder(source))
		}
	}
	return a.result
}

// addNamespace adds the Namespace that Argo CD creates, if it gives that labels or annotations.
func (a *application) addNamespace(spec *doctree.Node) {
	metadata, name := spec.Get("syncPolicy", "managedNamespaceMetadata"), spec.Get("destination", "namespace")
	creates := slices.ContainsFunc(spec.Get("syncPolicy", "syncOptions").Items(), func(option *doctree.Node) bool { return option.Text == "CreateNamespace=true" })
	if !creates || !metadata.Is(doctree.Map) || name.Scalar() == "" {
		return
	}
	var object *doctree.Node
	object = object.With(metadata.With(name, "name"), "metadata")
	object = object.With(doctree.NewString("v1", metadata.Span), "apiVersion").With(doctree.NewString("Namespace", metadata.Span), "kind")
	a.result.Documents = append(a.result.Documents, input.Document{Root: object, Context: a.Context})
}

func (a *application) folder(source *doctree.Node) input.Folder {
	folder := input.Folder{
		Context: a.Context, Path: input.RepositoryPath(source.Get("path")), At: a.at,
		Recurse: source.Scalar("directory", "recurse") == "true", Selects: selection(source.Get("directory")),
		Kustomization: edits(source.Get("kustomize")), Creates: a.creates,
		EvaluatesJsonnet: true, IgnoresMissingComponents: source.Scalar("kustomize", "ignoreMissingComponents") == "true",
		Amend: func(tree *filetext.Tree, found *input.Result) input.Folder { return a.amended(tree, source, found) },
	}
	if url := value(source, "repoURL"); url.IsKnown() {
		folder.Repository = url.Text
	}
	if namespace := value(source, "kustomize", "namespace"); !namespace.Is("") {
		folder.Namespace, folder.OverrideNamespace = namespace, true
	}
	why := &policy.Doubt{
		Kind: policy.Remote, Ref: "Application " + a.name.String(),
		Cause:  "the manifests of the Application " + a.name.String() + " are not in the repository",
		Remedy: manifestsRemedy, Origin: a.at,
	}
	switch written := value(source, "path"); {
	case strings.HasPrefix(source.Scalar("repoURL"), "oci://"):
		folder.Path = ""
	case !written.IsKnown():
		why, written.Text = written.Unknown, strings.TrimLeft(strings.TrimPrefix(written.Text, "./"), "/")
		// If the repository is unknown too, nothing suggests that the folder is in this one.
		if written.Text != "" || value(source, "repoURL").IsKnown() {
			folder.UnknownPath = written
		} else if folder.Namespace.Is("") {
			folder.Namespace = policy.Value{Unknown: why}
		}
	case !source.Get("plugin").Is(doctree.Null):
		folder.Path = ""
		why.Kind, why.Cause = policy.Unsupported, "a plugin makes the manifests of the Application "+a.name.String()
	}
	release := a.release(source, folder.Path)
	folder.Release = &release
	switch {
	case !isZero(source.Get("helm")):
		folder.Type = input.ChartOnly
	case !isZero(source.Get("kustomize")):
		folder.Release = nil
	case !isZero(source.Get("directory")):
		folder.Type = input.PlainOnly
	}
	if !folder.Namespace.Is("") {
		folder.Elsewhere = folder.Opaque("Application", a.name, why, a.at)
	}
	return folder
}

// isZero reports whether a block says nothing, as "directory: {recurse: false}" does. Argo CD removes such a block.
func isZero(n *doctree.Node) bool {
	switch {
	case n.Is(doctree.Map):
		return !slices.ContainsFunc(n.Children, func(member *doctree.Node) bool { return !isZero(member) })
	case n.Is(doctree.List):
		return len(n.Children) == 0
	}
	return n.Is(doctree.Null) || n.Is(doctree.String) && n.Text == "" || n.Is(doctree.Bool) && n.Text == "false"
}

// isSimple reports whether a pattern is quick to match. Each pair of braces multiplies the work.
func isSimple(pattern string) bool {
	return len(pattern) <= limits.PatternLength.Max && strings.Count(pattern, "{") <= 3
}

// matchesAcrossSlashes matches a pattern in which * also matches a slash.
func matchesAcrossSlashes(pattern, name string) bool {
	return isSimple(pattern) && doublestar.MatchUnvalidated(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(name, "/", "\x00"))
}

// selection returns the test for a directory's include and exclude.
func selection(directory *doctree.Node) func(string) bool {
	include, exclude := directory.Scalar("include"), directory.Scalar("exclude")
	return func(name string) bool {
		return (include == "" || matchesAcrossSlashes(include, name)) && !matchesAcrossSlashes(exclude, name)
	}
}

// edits returns the fields that Argo CD sets in the folder's kustomization, or nil.
func edits(options *doctree.Node) *doctree.Node {
	var k *doctree.Node
	for _, key := range []string{"namePrefix", "nameSuffix", "commonAnnotations", "patches", "components", "replicas"} {
		if member := options.Get(key); !member.Is(doctree.Null) {
			k = k.With(member, key)
		}
	}
	labels := options.Get("commonLabels")
	switch {
	case labels.Is(doctree.Null):
		return k
	case options.Scalar("labelWithoutSelector") != "true":
		return k.With(labels, "commonLabels")
	}
	var entry *doctree.Node
	entry = entry.With(labels, "pairs")
	if templates := options.Get("labelIncludeTemplates"); templates != nil {
		entry = entry.With(templates, "includeTemplates")
	}
	return k.With(&doctree.Node{Kind: doctree.List, Children: []*doctree.Node{entry}}, "labels")
}

func (a *application) release(source *doctree.Node, chart string) input.Release {
	options := source.Get("helm")
	release := input.Release{
		Context: a.Context, Name: a.name, Chart: chart, At: a.at,
		Creates:         a.creates,
		TemplateOptions: input.TemplateOptions{TemplateNamespace: value(options, "namespace")},
		GivenValues:     input.GivenValues{OptionalValueFiles: options.Scalar("ignoreMissingValueFiles") == "true"},
	}
	if name := value(options, "releaseName"); !name.Is("") {
		release.Name = name
	}
	if url, remote := value(source, "repoURL"), value(source, "chart"); !remote.Is("") {
		release.RemoteChart, release.Address = remote.String(), input.ChartAddress(url, remote)
	} else if strings.HasPrefix(url.Text, "oci://") && source.Scalar("path") == "." {
		release.RemoteChart, release.Address = path.Base(url.String()), input.ChartAddress(policy.Value{}, url)
	} else if chart == "" {
		return release
	}
	release.Version = value(source, "targetRevision")
	release.Download = download(value(source, "repoURL"), value(source, "chart"), release.Version)
	addVersions(&release, options)
	a.addValueFiles(&release, source)
	inline := options.Get("valuesObject")
	if text := options.Get("values"); inline.Is(doctree.Null) {
		var malformed input.Result
		inline = a.unpacker.Unpack(&malformed, text, "helm.values")
		if len(malformed.Problems) > 0 && doctree.HasPlaceholder(text.Text) {
			inline = doctree.Placeholders(text)
		} else {
			a.result.Add(malformed)
		}
	}
	release.Values = append(release.Values, inline)
	for _, parameter := range options.Get("parameters").Items() {
		release.Set = append(release.Set, input.Setting{
			Name: value(parameter, "name"), Value: parameterValue(parameter), AsString: parameter.Scalar("forceString") == "true",
		})
	}
	for _, parameter := range options.Get("fileParameters").Items() {
		why := &policy.Doubt{
			Kind: policy.NotEvaluated, Ref: "fileParameters " + value(parameter, "name").String() + " of Application " + a.name.String(),
			Cause: "a value is read from a file", Remedy: "move it to valuesObject", Origin: parameter,
		}
		release.Set = append(release.Set, input.Setting{Name: value(parameter, "name"), Value: doctree.NewUnknown(why, parameter.Span), AsString: true})
	}
	return release
}

// download returns what to fetch for a source that is a chart in a repository or an OCI registry.
func download(url, chart, version policy.Value) remote.Source {
	switch {
	case chart.Is("") && !strings.HasPrefix(url.Text, "oci://"):
		return remote.Source{}
	case !strings.Contains(url.Text, "://"):
		url.Text = "oci://" + url.Text
	case strings.HasPrefix(version.Text, "sha256:"):
		url.Text += "@" + version.Text
	}
	return input.ChartDownload(url, chart, version)
}

// addVersions adds what the chart is told about the cluster. If some of that is
// unknown, so is what the chart renders.
func addVersions(release *input.Release, options *doctree.Node) {
	known := func(n *doctree.Node) policy.Value {
		if why := doctree.Placeholders(n).FirstUnknown(); why != nil {
			release.Uncertain = cmp.Or(release.Uncertain, why)
			return policy.Value{}
		}
		return n.Value()
	}
	release.KubeVersion = known(options.Get("kubeVersion"))
	versions := options.Get("apiVersions")
	known(versions)
	for _, version := range versions.Items() {
		release.APIVersions = append(release.APIVersions, known(version))
	}
}

// parameterValue escapes commas outside a list, as Argo CD does before it calls Helm.
func parameterValue(parameter *doctree.Node) *doctree.Node {
	written := cmp.Or(doctree.Placeholders(parameter.Get("value")), doctree.NewString("", parameter.Span))
	if strings.HasPrefix(written.Text, "{") && strings.HasSuffix(written.Text, "}") {
		return written
	}
	return written.Rewrite(func(n *doctree.Node) {
		escaped := n.Value().Map(strings.NewReplacer(`\,`, `\,`, ",", `\,`).Replace)
		n.Text, n.Rest = escaped.Text, escaped.Rest
	})
}

// target returns the destination of an Application, unless that is the cluster in which Argo CD runs.
func target(spec *doctree.Node) input.Target {
	name := value(spec, "destination", "name")
	if name.Is("") {
		name = value(spec, "destination", "server")
	}
	if !name.IsKnown() || name.Text == "" || name.Text == "in-cluster" || strings.Contains(name.Text, "kubernetes.default.svc") {
		return input.Target{}
	}
	return input.Target{By: policy.ByArgoCD, Name: name.Text}
}
