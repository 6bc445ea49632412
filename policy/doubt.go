package policy

import (
	"slices"
	"strconv"
)

// A DoubtKind is a reason why something is not known. Its text is the "reason" in JSON.
type DoubtKind string

// The kinds of doubt about a value.
const (
	// Unset is a variable, parameter or chart value that the inputs give no value.
	Unset DoubtKind = "unset"
	// AfterApply is a value that only the deploy decides, such as an ARN or a generated name.
	AfterApply DoubtKind = "after-apply"
	// Placeholder is a ${NAME} or the like, which a script or a controller fills in later.
	Placeholder DoubtKind = "placeholder"
	// NotEvaluated is an expression or a setting that fargatelint does not work out.
	NotEvaluated DoubtKind = "not-evaluated"
)

// The kinds of doubt about an input that was not read, or not all of it.
const (
	// Remote is a chart, module, base or folder that is not in the repository.
	Remote DoubtKind = "not-fetched"
	// FetchFailed is a remote source that --fetch asked for, and that is missing or denied.
	FetchFailed DoubtKind = "fetch-failed"
	// Unreachable is a remote source whose server kept failing, and that could make profiles or put pods on Fargate.
	Unreachable DoubtKind = "unreachable"
	// StaleDigest is a chart that differs from its digest in index.yaml. It is read in full, as Helm would deploy it.
	StaleDigest DoubtKind = "stale-digest"
	// Unreadable is a file or directory that is missing, or could not be opened.
	Unreadable DoubtKind = "unreadable"
	// NotRendered is a chart or overlay that Helm or Kustomize could not render.
	NotRendered DoubtKind = "not-rendered"
	// Unsupported is an input in a format that is not read, such as Jsonnet or a CDK program.
	Unsupported DoubtKind = "unsupported-format"
	// UnknownKind is a custom resource that may make pods.
	UnknownKind DoubtKind = "unknown-kind"
	// Unused is a values file or a Kustomize component that nothing is seen to use.
	Unused DoubtKind = "unused"
	// NothingRead is a namespace that a profile selects, and in which no workload was read.
	NothingRead DoubtKind = "nothing-read"
	// Invalid is an input with a fault in it.
	Invalid DoubtKind = "malformed"
	// PastLimit is an input that is too large, or takes too long.
	PastLimit DoubtKind = "past-limit"
)

// The kinds of doubt about a workload, object or profile that was read.
const (
	// MayNotExist is something that may never be deployed.
	MayNotExist DoubtKind = "may-not-exist"
	// Described is a workload taken from the description of an add-on or a chart, whose real pods may differ.
	Described DoubtKind = "described"
	// ControllerLabels is a custom resource whose pods may get labels that it does not show.
	ControllerLabels DoubtKind = "controller-labels"
	// GuessedCluster is a workload that could as well belong to another cluster.
	GuessedCluster DoubtKind = "guessed-cluster"
	// GuessedNamespace is a workload for which no input gives a namespace.
	GuessedNamespace DoubtKind = "guessed-namespace"
	// SetAside is a workload of an example or of another project, which nothing ties to its cluster.
	SetAside DoubtKind = "set-aside"
)

// The kinds of doubt about a finding.
const (
	// Unproven is a finding whose evidence is weak, or that holds only on a condition which the inputs do not settle.
	Unproven DoubtKind = "unproven"
	// Unlikely is a finding that more likely does not hold, as in one of many clusters that a workload may belong to.
	Unlikely DoubtKind = "unlikely"
)

// A Doubt says why something is not known before the deploy.
//
// Kind and Ref identify it, and every decision goes by them. Cause and Remedy
// are only for the reader of a report, so they can be reworded freely.
type Doubt struct {
	Kind DoubtKind
	// Ref names what is not known, as the user wrote it: "var.env", "module.eks", "charts/api".
	// It holds no line number, and is safe to print.
	Ref    string
	Origin Locator

	Cause  string // a clause that names the value: "var.team has no value"
	Remedy string // how to supply it: "pass --var team=..."
	// Missing names the one thing whose lack gives several doubts, such as a module's source. It may be empty.
	Missing string
}

// A DoubtID is equal for two doubts that are the same, even on different sides of a change.
type DoubtID struct {
	Kind DoubtKind
	Ref  string
}

// ID returns the identity of d, which is zero if d is nil.
func (d *Doubt) ID() DoubtID {
	if d == nil {
		return DoubtID{}
	}
	return DoubtID{d.Kind, d.Ref}
}

func (d *Doubt) spelling() string {
	if d == nil {
		return ""
	}
	return "?" + string(d.Kind) + strconv.Quote(d.Ref)
}

// Is reports whether there is a doubt, and it has one of the kinds.
func (d *Doubt) Is(kinds ...DoubtKind) bool { return d != nil && slices.Contains(kinds, d.Kind) }

// IsFailedFetch reports whether d stands for a source that --fetch asked for and did not get.
func (d *Doubt) IsFailedFetch() bool { return d.Is(FetchFailed, Unreachable) }

// Harmless returns d for a source that has no bearing on Fargate, whose outage is then only a failed download.
func (d *Doubt) Harmless() *Doubt {
	if !d.Is(Unreachable) {
		return d
	}
	failed := *d
	failed.Kind = FetchFailed
	return &failed
}

// Malformed stands for whatever could not be read because of a [Problem]. The
// problem is reported, so this doubt gets no warning of its own.
var Malformed = &Doubt{Kind: Invalid, Cause: "an input is malformed", Remedy: "correct the invalid-input findings"}

// unknowns collects the doubts behind a Maybe. A nil pointer collects nothing.
type unknowns []*Doubt

func (us *unknowns) add(causes ...*Doubt) {
	if us == nil {
		return
	}
	for _, cause := range causes {
		if cause != nil && !slices.Contains(*us, cause) {
			*us = append(*us, cause)
		}
	}
}
