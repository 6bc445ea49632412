package policy

import "slices"

// Evidence says what chose the clusters of a workload. Its text is "assigned_by" in JSON.
type Evidence string

// The kinds of evidence, in the order in which they are tried.
const (
	ByConfiguration Evidence = "configuration"
	ByProvider      Evidence = "provider"
	ByArgoCD        Evidence = "argocd"
	ByCommand       Evidence = "command"
	ByRoot          Evidence = "root"
	ByFlux          Evidence = "flux"
	ByPath          Evidence = "path"
	ByDirectory     Evidence = "directory"
)

// A Deployment says how sure it is that a workload is deployed to the clusters that hold it.
type Deployment struct {
	By Evidence
	// Doubts has at most one of each of the kinds [MayNotExist], [SetAside], [GuessedNamespace] and [GuessedCluster].
	Doubts Doubts
}

// Doubts are several reasons why something is not certain.
type Doubts []*Doubt

// Find returns the first doubt of a kind, or nil.
func (ds Doubts) Find(kind DoubtKind) *Doubt {
	for _, d := range ds {
		if d.Kind == kind {
			return d
		}
	}
	return nil
}

// Has reports whether there is a doubt of a kind.
func (ds Doubts) Has(kind DoubtKind) bool { return ds.Find(kind) != nil }

// With returns the doubts and some more. It leaves out nil, and a kind that is there already.
func (ds Doubts) With(more ...*Doubt) Doubts {
	for _, d := range more {
		if d != nil && !ds.Has(d.Kind) {
			ds = append(slices.Clip(ds), d)
		}
	}
	return ds
}

// Without returns the doubts of the other kinds.
func (ds Doubts) Without(kind DoubtKind) Doubts {
	if !ds.Has(kind) {
		return ds
	}
	return slices.DeleteFunc(slices.Clone(ds), func(d *Doubt) bool { return d.Kind == kind })
}

// Existence returns the doubt that something is deployed at all, given the unknown that decides
// it, such as a variable in its count. It is nil if why is.
func Existence(why *Doubt) *Doubt {
	if why == nil || why.Kind == MayNotExist {
		return why
	}
	existence := *why
	existence.Kind = MayNotExist
	return &existence
}

// AssumedNamespace returns the doubt of a workload that is taken to be in a namespace, because it names none.
func AssumedNamespace(namespace string) *Doubt { return &Doubt{Kind: GuessedNamespace, Ref: namespace} }
