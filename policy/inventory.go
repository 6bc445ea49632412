package policy

import "slices"

// An Inventory is all that was read.
type Inventory struct {
	// Clusters is sorted by ID. A workload that may belong to several is in each.
	Clusters []*Cluster
	// Problems are the malformed inputs, and those past a limit.
	Problems []Problem
	// Unread are the inputs that were passed over, or could not be evaluated.
	Unread []Unread
	// Unresolved are the doubts about the inputs that get a warning in every run.
	Unresolved []*Doubt
	// IsUndated is set for the prior state of a plan. It reports whether the plan cannot tell what a file held before.
	IsUndated func(file string) bool
	// Ignores are those written in the inputs, as comments and annotations.
	Ignores []Ignore
	// FilesRead and FilesSkipped count the files that were ours, and those that were not.
	FilesRead, FilesSkipped int
}

// ProfileCount returns the number of profiles in all clusters.
func (inv *Inventory) ProfileCount() int {
	count := 0
	for _, c := range inv.Clusters {
		count += len(c.Profiles)
	}
	return count
}

// A Cluster is a set of profiles and the workloads that they are held against.
type Cluster struct {
	Name Value // empty if no source names it
	// ID is unique in an inventory and safe to print: the name, or where that
	// is unknown or shared, the place that declares the cluster.
	ID string
	// DeclaredIn names the roots and files that declare it, and WorkloadsIn the
	// files, overlays, charts and roots that give it workloads.
	DeclaredIn, WorkloadsIn []string
	// Environment is set if the cluster is one of several that a Terraform root makes.
	Environment *Environment
	// Created is set if the inputs create the cluster rather than refer to it.
	Created bool
	// Profiles is sorted by name.
	Profiles []*Profile
	// MoreProfiles are the reasons why there may be others, such as a missing module.
	MoreProfiles []*Doubt
	// Digest is that of the files which declare it. It is set only if there may be more profiles.
	Digest Digest
	// Drift is set if there are both declared profiles and live ones to compare.
	Drift *Drift

	Workloads []*Workload
	// Objects are the things besides workloads that decide whether a pod works on Fargate.
	Objects []*Object
	Nodes   Nodes
}

// IsNamed reports whether the cluster's name is known.
func (c *Cluster) IsNamed() bool { return c.Name.IsKnown() && c.Name.Text != "" }

// MayTake reports whether a workload in one of some namespaces could matter to Fargate: a
// profile could select it, or there are no other nodes. nil stands for any namespace.
func (c *Cluster) MayTake(namespaces []Value) bool {
	if c.HasOnlyFargate() {
		return true
	}
	for _, profile := range c.Profiles {
		for _, selector := range profile.Selectors {
			mayMatch := func(namespace Value) bool { return MatchValue(selector.Namespace, namespace) != No }
			if namespaces == nil || slices.ContainsFunc(namespaces, mayMatch) {
				return true
			}
		}
	}
	return false
}

// An Environment is one set of inputs for a Terraform root.
type Environment struct {
	// Name is that of its var file or workspace, such as "prod".
	Name string
	// VarFiles apply in order.
	VarFiles  []string
	Workspace string
}

// Drift holds both views of a cluster's profiles.
type Drift struct {
	Declared, Live []*Profile
}

// A Problem is an input that is malformed or past a limit.
type Problem struct {
	// Kind is PastLimit for a limit, and FetchFailed for a download that is not what its digest says.
	// It is empty for an input that is malformed.
	Kind    DoubtKind
	Message string
	Fix     string
	Subject string // the workload or profile, if it could be told
	// Digest is that of the file, which tells whether a change has left it as it was. It may be empty.
	Digest string
	// IsSyntax is set if the file does not parse, as a template would not.
	IsSyntax bool
	// Unrelated says whether the input has no bearing on Fargate.
	Unrelated Match
	Origin    Locator
	// Repair is set if the input has only one possible meaning.
	Repair *Repair
}

// An Ignore silences one rule, by subject or by place.
type Ignore struct {
	Rule string
	// Subject is a pattern with * and ?; empty matches every subject.
	Subject string
	// File, FirstLine and LastLine bound the findings that a comment covers.
	File                string
	FirstLine, LastLine int
	// Workload is the workload that an annotation covers.
	Workload *Workload
	// Sensitive is set if Rule comes from a secret, and so is printed only if it is a rule's id.
	Sensitive bool
	Reason    string
	Origin    Locator
}
