// Package input is what a reader is given and what it returns: the things that it
// found, and its requests for other readers.
package input

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// A Reader reads the documents of one format. It reports false, cheaply, for a
// document of another.
type Reader func(Document) (Result, bool)

// A Document is one YAML or JSON value, and how it came to be read.
type Document struct {
	Root *doctree.Node
	Context
	// Tree holds the files that the document refers to.
	Tree *filetext.Tree
	// Places finds what Root would, without holding on to it. It may be nil.
	Places policy.Locator
}

// A Context is what the thing that deploys an object says about it.
type Context struct {
	// Origin names the overlay, release or root: "k8s/prod", "release api".
	// It must not depend on line numbers. Empty for a plain file.
	Origin string
	// Namespace is for objects that have none. If it is zero, the user's
	// --namespace is assumed.
	Namespace policy.Value
	// OverrideNamespace puts every object in Namespace, whatever it says itself.
	OverrideNamespace bool
	// Uncertain is set if the objects may not be deployed at all.
	Uncertain *policy.Doubt
	// Assumed is set for a workload that comes from a description of its component, and
	// UnknownSettings for what the description cannot tell of it.
	Assumed         *policy.Assumption
	UnknownSettings []*policy.Doubt
	// Installer is the add-on or release that deploys the objects, if it is a resource.
	Installer *policy.Object
	// FromCluster is set for the items of a dump or a live list.
	FromCluster bool
	// Target is the cluster that it is deployed to. If it is zero, that is where the deploying object itself goes.
	Target Target
	// IsFinal is set if the objects are applied as they are, so that nothing fills in a ${NAME}.
	IsFinal bool
	// ConvertsScalars is set if 1 becomes "1", or the reverse, wherever the schema of a custom resource asks for that.
	ConvertsScalars bool
	// Prior asks a plan or preview for the state before the change.
	Prior bool
}

// A Target is what a deploying tool says of the cluster.
type Target struct {
	By policy.Evidence
	// Name and Ref are as in a [Cluster]. Argo CD has names of its own, which only resemble the cluster's.
	// With [policy.ByPath], Name is that of an environment.
	Name, Ref string
}

// A Result is what a reader found, and what it asks to have read
// next, since readers do not import each other.
type Result struct {
	Clusters  []Cluster
	Workloads []*policy.Workload
	Objects   []Object
	NodeSigns []NodeSign
	Ignores   []policy.Ignore
	Problems  []policy.Problem
	// Unresolved is what could not be read and is a warning in every run, if it could matter to Fargate.
	// Unchecked is what is only listed, until a change touches it. Both are in the report's list of what was not checked.
	Unresolved, Unchecked []*policy.Doubt

	// Documents are to be read as if they were files, such as rendered manifests.
	Documents []Document
	// Releases are Helm charts to render.
	Releases []Release
	// Folders are directories to deploy, as plain files or by their kustomization.
	Folders []Folder
	// Commands are the deploys of scripts and pipelines.
	Commands []Command
	// Addons are EKS add-ons, whose workloads are to be assumed.
	Addons []Addon

	// Roots are the resources of a plan or state, which replace the root module that they came from.
	Roots []Root
	// Claims are the files, and the module, chart and kustomization directories,
	// that this result speaks for. They are not inputs of their own.
	Claims []string
	// Unparsed are files that would be deployed if they were well-formed. They are read by themselves, which says what is wrong.
	Unparsed []string
	// OtherCloud is set if the input has a Kubernetes cluster that is not EKS, and none that is.
	OtherCloud bool
	// Snapshot is set for a plan, preview or state. Those are often stale, so
	// they count only when the user names them.
	Snapshot bool
}

// Add appends everything in other.
func (r *Result) Add(other Result) {
	r.Clusters = append(r.Clusters, other.Clusters...)
	r.Workloads = append(r.Workloads, other.Workloads...)
	r.Objects = append(r.Objects, other.Objects...)
	r.NodeSigns = append(r.NodeSigns, other.NodeSigns...)
	r.Ignores = append(r.Ignores, other.Ignores...)
	r.Problems = append(r.Problems, other.Problems...)
	r.Unresolved = append(r.Unresolved, other.Unresolved...)
	r.Unchecked = append(r.Unchecked, other.Unchecked...)
	r.Documents = append(r.Documents, other.Documents...)
	r.Releases = append(r.Releases, other.Releases...)
	r.Folders = append(r.Folders, other.Folders...)
	r.Commands = append(r.Commands, other.Commands...)
	r.Addons = append(r.Addons, other.Addons...)
	r.Roots = append(r.Roots, other.Roots...)
	r.Unparsed = append(r.Unparsed, other.Unparsed...)
	r.Claims = append(r.Claims, other.Claims...)
	r.Snapshot, r.OtherCloud = r.Snapshot || other.Snapshot, r.OtherCloud || other.OtherCloud
}

// IsEmpty reports whether r holds nothing that was found, and no request.
func (r *Result) IsEmpty() bool {
	found := len(r.Clusters) + len(r.Workloads) + len(r.Objects) + len(r.NodeSigns) + len(r.Problems) + len(r.Unresolved) + len(r.Unchecked)
	return found+len(r.Documents)+len(r.Releases)+len(r.Folders)+len(r.Commands)+len(r.Addons)+len(r.Roots) == 0
}

// Invalidf records a malformed input.
func (r *Result) Invalidf(at policy.Locator, fix, format string, args ...any) {
	r.Problems = append(r.Problems, policy.Problem{Message: fmt.Sprintf(format, args...), Fix: fix, Origin: at})
}

// MayHaveMore tells each cluster of r, once, why it may have other profiles.
// If r has no cluster, it gets one with no name.
func (r *Result) MayHaveMore(reasons ...*policy.Doubt) {
	if len(reasons) == 0 {
		return
	}
	if len(r.Clusters) == 0 {
		r.Clusters = []Cluster{{}}
	}
	told := map[string]bool{}
	for i := range r.Clusters {
		cluster := &r.Clusters[i]
		identity := cluster.Ref
		if cluster.Name.IsKnown() {
			identity = cmp.Or(cluster.Name.Text, identity)
		}
		if !told[identity] {
			told[identity] = true
			cluster.MoreProfiles = append(cluster.MoreProfiles, reasons...)
		}
	}
}

// An Object is a [policy.Object] that has yet to be given to its cluster.
type Object struct {
	policy.Object
	// In is the cluster that the object names. If it is zero, the object goes where its input does.
	In ClusterRef
	// Namespaced is set if the user's --namespace is to be assumed for it.
	Namespaced bool
}

// RegionOf returns the region in an ARN, or "".
func RegionOf(arn string) string {
	if parts := strings.SplitN(arn, ":", 5); len(parts) == 5 && parts[0] == "arn" {
		return parts[3]
	}
	return ""
}

// A ClusterRef is how a resource names a cluster, with the fields of a [Cluster].
type ClusterRef struct {
	Name        policy.Value
	Ref, Region string
}

// A Cluster is what one source says about one cluster. The group stage joins
// those that are the same cluster. It also folds the entries of one root or
// file together, so a reader may give one entry for each profile.
type Cluster struct {
	// Name is zero, or unknown, if the source does not tell.
	Name policy.Value
	// Ref tells apart the clusters of one source whose names are unknown, such as
	// the address of the resource that creates it. It may be empty.
	Ref string
	// Region tells apart the clusters of one name. It is empty if it is not known.
	Region string
	// Environment, unless it is nil, is that of a cluster that was published. Otherwise it is that of the root.
	Environment *policy.Environment
	// IsApart is set if no other entry of the source is the same cluster, unless it has the same Ref.
	IsApart bool
	// Nodes says where the cluster is created. Its kind is set only for a cluster that was published, or that a command creates.
	Nodes policy.Nodes
	// Lifecycle is that of the entry's only profile, or nil.
	Lifecycle *Lifecycle
	// IsScripted is set if only a command, which may never be run, tells of it. It gives way to what is declared.
	IsScripted bool
	// Creates is set if the source creates the cluster rather than refers to it.
	Creates  bool
	Profiles []*policy.Profile
	// MoreProfiles are the reasons why the source may have others. Each is
	// reported as unresolved, but for [policy.Malformed].
	MoreProfiles []*policy.Doubt
}
