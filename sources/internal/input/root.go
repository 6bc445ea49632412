package input

import (
	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// A Root is one Terraform root module, plan or state.
type Root struct {
	// Dir is the root module's directory, or that of the plan or state file.
	Dir string
	// File is the plan or state file; empty for configuration, and for a file
	// that turned out to hold neither.
	File string
	// IsSnapshot is set for what was named as a plan or state.
	IsSnapshot bool
	Resources  []Resource
	// Environment is set if the root is evaluated once for each of its var files or workspaces.
	Environment *policy.Environment
	// IdleReleases are the chart and repository of each helm_release that has no instance.
	IdleReleases []*doctree.Node
	// MoreProfiles are the reasons why the root may have profiles besides those
	// in Resources: a module that is not on disk, or [policy.Malformed].
	MoreProfiles []*policy.Doubt
	// Supposed is as in [policy.Profile], for each of its profiles.
	Supposed *policy.Doubt
	// FetchProblems are the modules that --fetch refused. Unlike a malformed file, they leave no room for more profiles.
	FetchProblems []policy.Problem
	// Unfetched is what was not read and could make pods or profiles, though little suggests a profile:
	// a remote module that is given the cluster, say. It is listed, and is a finding only if no profile is found.
	Unfetched []*policy.Doubt
	// Modules are the directories of the modules that it calls, which are no roots themselves.
	Modules []string
	// Found holds the problems and claims of whoever read the root.
	Found Result
}

// A Resource is one instance of a resource or data source.
type Resource struct {
	Type string
	Data bool // a data source
	// Address is as Terraform prints it: module.a["x"].aws_eks_fargate_profile.this[0].
	Address string
	// Body is a map in the shape of a plan: arguments by name, and the nested
	// blocks of each type as a list of maps. A dynamic block over an unknown is
	// one item that is Uncertain. Body.Span is the resource block, or for a
	// resource of a child module, the root's module block.
	Body *doctree.Node
	// Entry is the key of a for_each, or the switch of a module, that brings a release about. It may be zero.
	Entry filetext.Span
	// Uncertain is set if count or for_each is unknown, here or in a module above.
	Uncertain *policy.Doubt
	// Replaced is set if a plan replaces the resource.
	Replaced bool
	// Region is empty if it is not known.
	Region string
	// Lifecycle is set for a profile in configuration.
	Lifecycle *Lifecycle
	// Order is set for a profile, add-on or release that is yet to be created, if the root has a profile.
	Order *policy.Order
	// ClusterAddress is the address of the aws_eks_cluster to which the
	// resource's cluster name refers, if that can be told.
	// For a Kubernetes resource it is the cluster of its provider, which may instead give a ClusterName.
	ClusterAddress, ClusterName string
}

// A Lifecycle says what an edit to a resource does to the one that exists.
type Lifecycle struct {
	// Ignored holds the arguments under ignore_changes, or "all".
	Ignored []string
	// Addresses holds the resource's own, and each that moved blocks lead from. It is nil if the resource is imported.
	Addresses []string
}
