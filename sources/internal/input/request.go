package input

import (
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/remote"
)

// A Release asks for a Helm chart to be rendered.
type Release struct {
	Context
	// Name is the chart's own name if it is zero.
	Name policy.Value
	// AssumedNamespace is the user's --namespace, for when the Context has none.
	AssumedNamespace string
	// Creates is set for a tool that only has Helm render the chart, and deploys the objects itself.
	Creates Filter
	Hooks   Hooks
	// Source names the repository that holds Chart, for Flux.
	Source SourceRef
	// Chart is a directory or archive in the tree. It is empty if the chart is
	// remote, and then only the namespace is known.
	Chart string
	Remote
	GivenValues
	TemplateOptions
	// Patched is set if a post-renderer changes what the chart gives.
	Patched *policy.Doubt
	// At is where the release is declared.
	At filetext.Span
}

// Remote is what a release says of a chart that is not in the tree.
type Remote struct {
	// RemoteChart names a chart that is not in the tree, for messages.
	RemoteChart string
	// Address is the remote chart's repository and name, as [ChartAddress] joins them. It is empty if that is not known.
	Address string
	// ChartSource names the object that holds that repository instead, for Flux.
	ChartSource SourceRef
	// ChartName is the chart's name in it.
	ChartName policy.Value
	// Subchart is set for a dependency of another chart. It is the name or alias under which that chart has its values.
	Subchart string
	// Version is that of the remote chart, or a range. It is zero for the newest.
	Version policy.Value
	// Download is what --fetch gets the remote chart by. It is zero if that is not known.
	Download remote.Source
	// NotFetched says why --fetch did not get it.
	NotFetched *policy.Doubt
	// Remedy says how to have the remote chart's own pods checked. If it is empty, they can only be piped in.
	Remedy string
}

// GivenValues are the values that a release lays over its chart's own.
type GivenValues struct {
	// ValueFiles are files of the tree, or names that start with [InChart]. They are applied before Values.
	ValueFiles []string
	// ValueRepositories are the URLs of the repositories that hold them, if that need not be this one.
	ValueRepositories []string
	// OptionalValueFiles skips those that do not exist.
	OptionalValueFiles bool
	// NoDefaults leaves out the chart's own values.yaml.
	NoDefaults bool
	// Values are applied in order, and Set after them. They may hold unknowns and secrets.
	Values []*doctree.Node
	Set    []Setting
	// HasFlags is set if some of those are from our own --values or --set.
	HasFlags bool
}

// TemplateOptions are what a release's templates see besides its name and values.
type TemplateOptions struct {
	// TemplateNamespace, unless it is zero, is what the templates see as the release's
	// namespace. Objects that have none still get the Context's.
	TemplateNamespace policy.Value
	// KubeVersion and APIVersions are Helm's flags of those names. They are known, or zero.
	KubeVersion policy.Value
	APIVersions []policy.Value
}

// Hooks says which of a chart's hooks are run. The zero Hooks runs all but the tests, as Helm does.
type Hooks struct {
	// RunsTest reports whether the test hook of that name is run. If it is nil, none is.
	RunsTest func(name string) bool
	// These are the settings that, if true, turn off the hooks of one of Helm's actions. Each may be nil or unknown.
	NoInstall, NoUpgrade, NoRollback, NoDelete *doctree.Node
}

// NoHooks returns the Hooks of a tool that has one setting for all actions, as with helm --no-hooks.
func NoHooks(setting *doctree.Node) Hooks {
	return Hooks{NoInstall: setting, NoUpgrade: setting, NoRollback: setting, NoDelete: setting}
}

// PostRenderer says that the one written at a place could change anything in a release.
func PostRenderer(at policy.Locator) *policy.Doubt {
	return &policy.Doubt{
		Kind: policy.NotEvaluated, Ref: "post-renderer",
		Cause: "a post-renderer patches the release", Remedy: "pipe in the patched manifests: ... | fargatelint check . -", Origin: at,
	}
}

// ReusedValues returns the values that a release keeps from its last revision if the field reuse is
// true, unless reset is. They lie below all that are written. Either field may be nil.
func ReusedValues(reuse, reset *doctree.Node) []*doctree.Node {
	if reuse.Scalar() != "true" && reuse.FirstUnknown() == nil || reset.Scalar() == "true" {
		return nil
	}
	return []*doctree.Node{doctree.NewUnknown(&policy.Doubt{
		Kind: policy.Unset, Ref: reuse.Key,
		Cause:  reuse.Key + " keeps values from the release's last revision",
		Remedy: "write all its values and remove " + reuse.Key + ", or pipe in what it runs: helm get manifest NAME | fargatelint check . -", Origin: reuse,
	}, reuse.Span)}
}

// A Filter returns those of the objects that a tool creates. It may be nil.
type Filter func([]Document) []Document

// Apply returns what the filter leaves.
func (f Filter) Apply(documents []Document) []Document {
	if f == nil {
		return documents
	}
	return f(documents)
}

// A SourceRef names a source of Flux. What is not known is empty.
type SourceRef struct{ Kind, Namespace, Name string }

// A FolderType says how a directory is read.
type FolderType int

// The types.
const (
	// Detected goes by the files: a kustomization, or else a chart, or else plain manifests.
	Detected FolderType = iota
	ChartOnly
	PlainOnly
)

// A Setting is one --set of a release.
type Setting struct {
	Name     policy.Value  // in Helm's path syntax
	Value    *doctree.Node // a scalar, a list of them, or unknown
	AsString bool          // as --set-string
}

// A Folder asks for a directory of the tree to be deployed.
type Folder struct {
	Context
	// Repository is the URL of the repository that holds Path, if that is known.
	Repository string
	// Source names that repository instead, for Flux.
	Source SourceRef
	// Path is empty if the directory is not in the tree, or is unknown.
	Path string
	// UnknownPath says why it is unknown, and what it starts with.
	UnknownPath policy.Value
	Type        FolderType
	Recurse     bool
	// Selects reports whether a plain file is deployed, by its name within Path. It may be nil.
	Selects func(name string) bool
	// EvaluatesJsonnet is set if the tool also deploys the .jsonnet files of a plain folder.
	EvaluatesJsonnet bool
	// Ignores says why the tool passes over a file of a plain folder, by its name
	// in the tree, or returns nil. It may be nil.
	Ignores func(name string) *policy.Doubt
	// Creates leaves out the objects that are never created.
	Creates Filter
	// Amend returns the folder as the tool's own files in the tree change it. What
	// is wrong with those is added to found, up to the end of the build. It may be nil.
	Amend func(tree *filetext.Tree, found *Result) Folder
	// Kustomization holds fields to apply on top, such as patches. It may be nil.
	Kustomization *doctree.Node
	// IgnoresMissingComponents drops those of its components that are not there.
	IgnoresMissingComponents bool
	// Resources are those of the kustomization that is generated for a folder that has none.
	Resources []*doctree.Node
	// Substitute fills in the variables of each object. It may be nil.
	Substitute func(*doctree.Node) *doctree.Node
	// Release is rendered instead if the directory is a chart. It may be nil.
	Release *Release
	// Elsewhere stands for the contents if Path is not in the tree. It may be nil.
	Elsewhere *policy.Workload
	// Generate, if it is set, gives what to deploy instead.
	Generate func(Repository) Result
	// At is where the deployment is declared.
	At filetext.Span
}

// A Repository is what a generator of applications can look at.
type Repository struct {
	Tree *filetext.Tree
	// IsOther reports whether a URL is known to be that of another repository.
	IsOther func(url string) bool
	// FilesWith returns the YAML files among the inputs that hold a text. It may be nil.
	FilesWith func(text string) []string
}
