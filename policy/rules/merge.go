package rules

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// All merging of findings is here. One finding stands for the replicas of a controller,
// then for the clusters that share its subject, then for the environments of a root, and last
// for the profiles that share a line.

// merging is what a finding needs in order to be joined with others.
type merging struct {
	// silencers tells apart replicas that different ignores cover.
	silencers string
	// sameAs stands in for the cause between the sides of a comparison, if it is set.
	sameAs string
	// settledBy is equal for unknowns that one thing would settle: a missing module, or the block that they come from.
	settledBy string
	// unknowns are all the doubts that an unresolved finding stands for.
	unknowns []*policy.Doubt
	// candidates counts the clusters that the workload may belong to.
	candidates int
	// differs is set if the message is that of the first cluster, and the others have another.
	differs bool
	// hasManyOrigins is set if the finding stands for the copies of a workload in several environments.
	hasManyOrigins bool
	// profileName is how the message names the profile that is its subject, and otherProfiles
	// names those that the finding stands for as well.
	profileName   string
	otherProfiles []string
	// profileCause is the cause, less what only tells one profile from another.
	profileCause string
	// twin is set if the finding says only that some profiles are equal, as with one for each zone. It is the first of them.
	twin *policy.Profile
}

// join folds each finding into the first that shares a key with it. absorb may refuse, and the finding then stands by itself.
func join[Key comparable](findings []Finding, keysOf func(*Finding) []Key, absorb func(kept, other *Finding) bool) []Finding {
	first := map[Key]int{}
	joined := findings[:0]
	for _, f := range findings {
		keys := keysOf(&f)
		known := slices.IndexFunc(keys, func(key Key) bool { _, found := first[key]; return found })
		if known >= 0 && absorb(&joined[first[keys[known]]], &f) {
			continue
		}
		for _, key := range keys {
			first[key] = len(joined)
		}
		joined = append(joined, f)
	}
	return joined
}

// acrossReplicas leaves one finding for all the pods of a controller in one cluster, that of
// the pod whose name sorts first. A dumped controller does not repeat what its pods have.
func acrossReplicas(findings []Finding) []Finding {
	type ruleOnOwner struct {
		rule  string
		owner policy.Owner
	}
	type identity struct {
		ruleOnOwner
		cause, silencers string
	}
	ofPods := map[ruleOnOwner]bool{}
	findings = join(findings, func(f *Finding) []identity {
		if f.Workload == nil || !f.Workload.Observed() || f.Workload.Controller.Kind == "" {
			return nil
		}
		on := ruleOnOwner{f.Rule, policy.OwnerOf(f.Workload)}
		ofPods[on] = true
		return []identity{{on, f.cause, f.merging.silencers}}
	}, func(kept, other *Finding) bool {
		count := kept.Count + other.Count
		if other.Workload.Name.Text < kept.Workload.Name.Text {
			*kept = *other
		}
		kept.Count = count
		return true
	})
	return slices.DeleteFunc(findings, func(f Finding) bool {
		w := f.Workload
		return w != nil && w.FromCluster && !w.Observed() && ofPods[ruleOnOwner{f.Rule, policy.OwnerOf(w)}]
	})
}

// dropRepeatedHits keeps only the finding that blames the change, of the two
// that a workload gets when a change captures it. One that --strict asks for stays.
func dropRepeatedHits(findings []Finding) []Finding {
	type identity struct {
		cluster *policy.Cluster
		owner   policy.Owner
		origin  string
	}
	identify := func(f *Finding) identity { return identity{f.Clusters[0], policy.OwnerOf(f.Workload), f.origin()} }
	captured := map[identity]bool{}
	for i := range findings {
		if f := &findings[i]; f.Has(Gap) && f.cause == causeCaptured {
			captured[identify(f)] = true
		}
	}
	return slices.DeleteFunc(findings, func(f Finding) bool {
		return f.Has(Gap|Healthy) && f.cause != causeCaptured && captured[identify(&f)]
	})
}

// acrossClusters reports once what holds in several clusters, and each unknown once.
func acrossClusters(findings []Finding, inventory *policy.Inventory) []Finding {
	type identity struct {
		rule, cause     string
		workload        *policy.Workload
		profile         *policy.Profile
		object          *policy.Data
		file, settledBy string
	}
	findings = join(findings, func(f *Finding) []identity {
		if !f.Has(UnknownInput) {
			if f.Workload == nil && f.profile == nil && f.object == nil {
				return nil
			}
			return []identity{{rule: f.Rule, cause: f.cause, workload: f.Workload, profile: f.profile, object: f.object}}
		}
		keys := []identity{{rule: f.Rule, cause: f.cause}}
		if f.Clusters != nil {
			keys[0].file = f.At.File // two roots may each have a var.env
		}
		if f.merging.settledBy != "" {
			keys = append(keys, identity{rule: f.Rule, settledBy: f.merging.settledBy})
		}
		return keys
	}, absorbCluster)
	if len(inventory.Clusters) > 1 {
		doubtPartial(findings, inventory)
	}
	return findings
}

func absorbCluster(kept, other *Finding) bool {
	isNewCluster := len(other.Clusters) > 0 && !slices.Contains(kept.Clusters, other.Clusters[0])
	if !isNewCluster && !other.Has(UnknownInput) {
		return false // twins within one cluster, such as two containers of one name
	}
	kept.Severity = min(kept.Severity, other.Severity)
	kept.traits |= other.traits & (Outage | alwaysNew)
	kept.merging.unknowns = slices.Concat(kept.merging.unknowns, other.merging.unknowns)
	kept.merging.differs = kept.merging.differs || kept.Message != other.Message
	kept.doubt(other.doubts...)
	if other.Unknown != nil && other.At.String() != kept.At.String() {
		kept.Related = append(slices.Clip(kept.Related), Place{other.At.Location, "likewise, " + other.Unknown.Cause})
	}
	if isNewCluster {
		kept.Clusters = append(kept.Clusters, other.Clusters[0])
	}
	return true
}

// fewOfMany is the share of its clusters, as one in so many, below which a finding is unlikely.
const fewOfMany = 5

// doubtPartial doubts a finding that holds in only some of the clusters that its workload may belong to.
func doubtPartial(findings []Finding, inventory *policy.Inventory) {
	type ruleOnWorkload struct {
		rule     string
		workload *policy.Workload
	}
	warned := map[ruleOnWorkload]bool{}
	candidates := map[*policy.Workload]int{}
	for _, cluster := range inventory.Clusters {
		for _, w := range cluster.Workloads {
			if w.Doubts.Has(policy.GuessedCluster) {
				candidates[w]++
			}
		}
	}
	for i := range findings {
		f := &findings[i]
		f.merging.candidates = candidates[f.Workload]
		if len(f.Clusters) >= f.merging.candidates {
			continue
		}
		if f.Severity > Notice && !f.doubts.Has(policy.SetAside) {
			f.Fix += "; if it is for another cluster, say so with --cluster or in .fargatelint.yaml"
		}
		f.doubt(f.Workload.Doubts.Find(policy.GuessedCluster))
		// One warning of a rule is enough to ask for the workload's cluster.
		key := ruleOnWorkload{f.Rule, f.Workload}
		if warned[key] || len(f.Clusters)*fewOfMany < f.merging.candidates {
			f.doubt(unlikely)
		}
		warned[key] = warned[key] || Grade(f.Severity, f.doubts) > Notice
	}
}

// acrossEnvironments reports once what holds alike in several environments, each of which has its
// own copy of the workload or profile. It comes after the ignores, which may cover only one of them.
func acrossEnvironments(findings []Finding) []Finding {
	type identity struct {
		rule, cause, subject, at, message string
		severity                          Severity
		existing                          bool
	}
	return join(findings, func(f *Finding) []identity {
		if len(f.Clusters) != 1 || f.Clusters[0].Environment == nil {
			return nil
		}
		return []identity{{f.Rule, f.cause, f.Subject, f.At.String(), f.Message + f.conditions(), f.Severity, f.Existing}}
	}, func(kept, other *Finding) bool {
		if slices.Contains(kept.Clusters, other.Clusters[0]) {
			return false
		}
		kept.Clusters = append(slices.Clip(kept.Clusters), other.Clusters[0])
		kept.merging.hasManyOrigins = kept.merging.hasManyOrigins || kept.origin() != other.origin()
		return true
	})
}

// acrossTwins leaves one finding for a set of equal profiles: the most severe, and then
// that of profile-shadowed, which says what follows. Like acrossProfiles, it comes after the ignores.
func acrossTwins(findings []Finding) []Finding {
	type identity struct {
		twin     *policy.Profile
		existing bool
	}
	return join(findings, func(f *Finding) []identity {
		if f.merging.twin == nil {
			return nil
		}
		return []identity{{f.merging.twin, f.Existing}}
	}, func(kept, other *Finding) bool {
		saysMore := other.Has(saysWhoLoses) && !kept.Has(saysWhoLoses)
		if other.Severity > kept.Severity || other.Severity == kept.Severity && saysMore {
			*kept = *other
		} else if other.Rule == kept.Rule {
			kept.standFor(other)
		}
		return true
	})
}

// acrossProfiles reports one wrong line once, however many profiles share it. The finding of the
// first profile names the others. It comes after the ignores, which may cover only one of them.
func acrossProfiles(findings []Finding) []Finding {
	type identity struct {
		rule, cause, at, clusters string
		severity                  Severity
		existing                  bool
	}
	return join(findings, func(f *Finding) []identity {
		if f.merging.profileName == "" || f.At.Line == 0 || f.Has(ofOneProfile) {
			return nil
		}
		clusters := strings.Join(clusterIDs(f.Clusters), "\x00")
		return []identity{{f.Rule, f.merging.profileCause, f.At.String(), clusters, f.Severity, f.Existing}}
	}, func(kept, other *Finding) bool {
		if kept.profile == other.profile {
			return false // two faults of one profile, such as two selectors that one block makes
		}
		kept.standFor(other)
		return true
	})
}

// standFor lets f name the profiles of another finding.
func (f *Finding) standFor(other *Finding) {
	for _, name := range append([]string{other.merging.profileName}, other.merging.otherProfiles...) {
		if name != f.merging.profileName && !slices.Contains(f.merging.otherProfiles, name) {
			f.merging.otherProfiles = append(slices.Clip(f.merging.otherProfiles), name)
		}
	}
}
