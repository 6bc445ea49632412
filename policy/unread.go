package policy

import "hash/maphash"

// An Unread is an input that could put a pod on Fargate, or make a profile, and that was not read.
type Unread struct {
	Why *Doubt
	// At is the input itself. The doubt may point elsewhere, as at the folder that was set aside.
	At Location
	// Clusters are those that it may be deployed to. It is empty if it seems meant for none of them.
	Clusters []*Cluster
	// Namespaces are those of its workloads. It is nil if they cannot be told.
	Namespaces []Value
	Digest     Digest
}

// A Digest stands for all that went into something, and so tells whether a change has touched it.
// It holds no file name and no line number, and means nothing outside the process.
type Digest uint64

var digestSeed = maphash.MakeSeed()

// With returns the digest of what d stands for, followed by some texts.
func (d Digest) With(texts ...string) Digest {
	for _, text := range texts {
		d = d.And(Digest(maphash.String(digestSeed, text)))
	}
	return d
}

// And returns the digest of two things in order.
func (d Digest) And(other Digest) Digest {
	return Digest(maphash.Comparable(digestSeed, [2]Digest{d, other}))
}
