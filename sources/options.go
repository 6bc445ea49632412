package sources

import (
	"io"
	"time"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

// The kinds of error that end a load, for [errors.Is]. A malformed input is not
// among them: it is a [policy.Problem] in the inventory.
var (
	ErrUsage       = failure.ErrUsage       // the options are wrong
	ErrMissing     = failure.ErrMissing     // a path does not exist
	ErrUnavailable = failure.ErrUnavailable // AWS or the cluster refused, or could not be reached
)

// Options say what to read. Relative paths are relative to Dir.
type Options struct {
	// Paths are files, directories, or "-" for Stdin. The default is ".".
	Paths []string
	// Dir is the working directory; the default is that of the process.
	Dir string
	// Root bounds what inputs may refer to, and file names are relative to it.
	// The default is the result of [FindRoot], or else Dir.
	Root  string
	Stdin io.Reader
	// Exclude holds globs for what a walk skips. One with no slash matches a name at any depth.
	Exclude []string

	// Namespace is assumed for workloads that have none. The default is "default".
	Namespace string
	// Profiles join every cluster, or form one.
	Profiles []*policy.Profile
	// Cluster keeps only the cluster with this name or ID, and its workloads.
	Cluster string
	// FargateOnly says whether the clusters have no other nodes. If it is nil, the inputs tell.
	FargateOnly *bool
	// OtherClusters is what the configuration files of other repositories say of their clusters' nodes.
	OtherClusters []ClusterPaths
	// Clusters states outright which paths belong to which cluster.
	Clusters []ClusterPaths

	Terraform TerraformOptions
	// Helm applies to every local chart, on top of the values that it has.
	Helm HelmValues
	// Charts are releases of local charts. A chart with none is rendered with its defaults.
	Charts []Chart

	// EKS adds the profiles of a live cluster.
	EKS EKSOptions
	// Live adds the pods of a live cluster.
	Live *LiveOptions
	// Fetch, unless it is nil, gets the remote charts, modules and bases that the inputs refer to.
	Fetch *FetchOptions
	// Timeout bounds the calls to AWS, those to the cluster, and the fetching of each
	// source. Zero is no bound, except two minutes for a source.
	Timeout time.Duration
}

// ClusterPaths are the inputs of one cluster.
type ClusterPaths struct {
	Name string
	// Profiles are always read; Workloads only as far as they lie within [Options.Paths]. Both may be globs.
	Profiles, Workloads []string
	VarFiles            []string
	Workspace           string
	// Namespace applies unless [Options.Namespace] is set.
	Namespace string
	// FargateOnly applies unless [Options.FargateOnly] is set.
	FargateOnly *bool
}

// TerraformOptions give Terraform and OpenTofu roots their inputs.
type TerraformOptions struct {
	// Variables apply in order.
	Variables []Variable
	// Environ holds TF_VAR_ variables and the like, as in [os.Environ].
	Environ   []string
	Workspace string
}

// A Variable is a var file, or else an assignment such as "env=prod".
type Variable struct {
	File, Assignment string
	// Root is the directory of the one root module that it is for, or empty.
	Root string
}

// HelmValues are as Helm's flags of the same names.
type HelmValues struct {
	Files, Set, SetString []string
}

// A Chart is one release of a local chart.
type Chart struct {
	Path string
	// Release is the chart's name by default.
	Release   string
	Namespace string
	// Cluster limits the release to one of [Options.Clusters].
	Cluster string
	Values  HelmValues
}

// EKSOptions name a cluster of the EKS API. The rest comes from AWS's usual configuration.
type EKSOptions struct {
	Cluster, Region, Profile string
}
