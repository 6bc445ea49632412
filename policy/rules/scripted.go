package rules

import (
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// A profile that only a command makes may not exist, so no error rests on one.

// scriptedCluster returns the doubt of a cluster that has only such profiles, or nil. The cluster may be nil.
func scriptedCluster(cluster *policy.Cluster) *policy.Doubt {
	if cluster == nil || len(cluster.Profiles) == 0 || slices.ContainsFunc(cluster.Profiles, func(p *policy.Profile) bool { return p.Scripted == nil }) {
		return nil
	}
	return cluster.Profiles[0].Scripted
}

// scriptedHits returns the doubt of a placement that has some hits, but fewer than needed of declared profiles. Otherwise it is nil.
func scriptedHits(p policy.Placement, needed int) (why *policy.Doubt) {
	for _, hit := range p.Certain() {
		if hit.Profile.Scripted == nil {
			needed--
		}
		why = cmp.Or(why, hit.Profile.Scripted)
	}
	if needed <= 0 {
		return nil
	}
	return why
}

// scriptedMove returns the doubt of a move from or to such a profile, or nil.
func scriptedMove(move *policy.Move) *policy.Doubt {
	for _, side := range []policy.Placement{move.From, move.To} {
		if taker := side.Taker(); taker != nil && taker.Profile.Scripted != nil {
			return taker.Profile.Scripted
		}
	}
	return nil
}

// doubtScript gives a finding one doubt about scripts, however many it rests on.
func (f *Finding) doubtScript(why *policy.Doubt) {
	if why != nil && !f.isScripted {
		f.isScripted = true
		f.doubt(why)
	}
}
