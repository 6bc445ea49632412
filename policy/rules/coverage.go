package rules

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// An Unchecked is something that could put a pod on Fargate, or make a profile, and that was not checked.
type Unchecked struct {
	Why *policy.Doubt
	// Subject is Kind/namespace/name or Namespace/name; empty if there is none.
	Subject string
	// Clusters are those that it may belong to.
	Clusters []*policy.Cluster
	// At may be a whole file or a folder, and is then without a line.
	At policy.Location
	// MayMatch is set if a profile could select its pods. What is listed without it may still have a DaemonSet.
	MayMatch bool
	// Changed is set if a comparison finds that the change touches it.
	Changed bool

	// inputs are all that went into it. One doubt may leave many workloads open.
	inputs []uncheckedInput
	// touchedAt is the first of them that the change touches. It may be zero.
	touchedAt policy.Location
	// warns is set if a profile could match what the change touches.
	warns bool
	// isReported is set if invalid-input has a finding for it.
	isReported bool
}

type uncheckedInput struct {
	digest   policy.Digest
	mayMatch bool
	at       policy.Location
}

// Coverage returns what was not checked of an inventory.
func Coverage(inventory *policy.Inventory) []Unchecked { return byRank(uncheckedIn(inventory)) }

// coverageSince is [Coverage] for a change.
func coverageSince(before, inventory *policy.Inventory) []Unchecked {
	entries := uncheckedIn(inventory)
	if len(entries) > 0 {
		markChanged(entries, uncheckedIn(before))
	}
	return byRank(entries)
}

func byRank(entries []Unchecked) []Unchecked {
	slices.SortStableFunc(entries, func(a, b Unchecked) int {
		return cmp.Or(rank(b)-rank(a), strings.Compare(a.At.File, b.At.File), a.At.Line-b.At.Line, strings.Compare(a.Why.Ref, b.Why.Ref))
	})
	return entries
}

func rank(entry Unchecked) (rank int) {
	if entry.Changed {
		rank += 2
	}
	if entry.MayMatch && !entry.Why.Is(policy.SetAside, policy.Unused) {
		rank++
	}
	return rank
}

// markChanged marks the entries into which something went that the base did not leave unchecked.
// So a new profile that could match an old custom resource touches it too.
func markChanged(entries, earlier []Unchecked) {
	type identity struct {
		kind     policy.DoubtKind
		digest   policy.Digest
		mayMatch bool
	}
	had := map[identity]bool{}
	for _, entry := range earlier {
		for _, input := range entry.inputs {
			had[identity{entry.Why.Kind, input.digest, input.mayMatch}] = true
			had[identity{entry.Why.Kind, input.digest, false}] = true
		}
	}
	for i := range entries {
		entry := &entries[i]
		for _, input := range entry.inputs {
			if had[identity{entry.Why.Kind, input.digest, input.mayMatch}] {
				continue
			}
			entry.Changed = true
			if input.mayMatch && !entry.warns {
				entry.warns, entry.touchedAt = true, input.at
			}
		}
	}
}

// A coverage gathers one entry for each doubt, however many clusters and workloads share it.
type coverage struct {
	entries []Unchecked
	index   map[entryID]int
}

type entryID struct {
	policy.DoubtID
	file, subject string
}

func (c *coverage) add(entry Unchecked, digest policy.Digest) {
	input := uncheckedInput{digest, entry.MayMatch, entry.At}
	if at := policy.Locate(entry.Why.Origin); at.File != "" {
		entry.At = at
	}
	id := entryID{entry.Why.ID(), entry.At.File, entry.Subject}
	if entry.Why.Is(policy.NothingRead) {
		id.file = ""
	}
	i, seen := c.index[id]
	if !seen {
		i, c.index[id] = len(c.entries), len(c.entries)
		c.entries = append(c.entries, entry)
	}
	kept := &c.entries[i]
	kept.inputs, kept.MayMatch = append(kept.inputs, input), kept.MayMatch || entry.MayMatch
	for _, cluster := range entry.Clusters {
		if !slices.Contains(kept.Clusters, cluster) {
			kept.Clusters = append(slices.Clip(kept.Clusters), cluster)
		}
	}
}

func uncheckedIn(inventory *policy.Inventory) []Unchecked {
	c := coverage{index: map[entryID]int{}}
	for _, unread := range inventory.Unread {
		c.addUnread(unread, inventory)
	}
	for _, problem := range inventory.Problems {
		c.addProblem(problem)
	}
	for _, cluster := range inventory.Clusters {
		c.addProfiles(cluster)
		c.addWorkloads(cluster)
		c.addEmptyNamespaces(cluster, inventory.Unread)
	}
	return c.entries
}

// mayMatch reports whether a workload in one of some namespaces could matter to Fargate. nil stands for any.
func mayMatch(cluster *policy.Cluster, namespaces []policy.Value) bool {
	return len(cluster.MoreProfiles) > 0 || cluster.MayTake(namespaces)
}

func (c *coverage) addUnread(unread policy.Unread, inventory *policy.Inventory) {
	entry := Unchecked{Why: unread.Why, Clusters: unread.Clusters, At: unread.At}
	entry.MayMatch = slices.ContainsFunc(unread.Clusters, func(cluster *policy.Cluster) bool { return mayMatch(cluster, unread.Namespaces) })
	if unread.Why.Is(policy.UnknownKind) {
		entry.Subject = unread.Why.Ref
	}
	if entry.MayMatch || unread.Why.Is(policy.SetAside) || unread.Why.IsFailedFetch() || slices.Contains(inventory.Unresolved, unread.Why) {
		c.add(entry, unread.Digest)
	}
}

func (c *coverage) addProblem(problem policy.Problem) {
	if problem.Unrelated == policy.Yes {
		return
	}
	why := &policy.Doubt{Kind: cmp.Or(problem.Kind, policy.Invalid), Ref: problem.Subject, Cause: problem.Message, Remedy: problem.Fix, Origin: problem.Origin}
	c.add(Unchecked{Why: why, Subject: problem.Subject, MayMatch: true, isReported: true}, policy.Digest(0).With(problem.Digest))
}

func (c *coverage) addProfiles(cluster *policy.Cluster) {
	clusters := []*policy.Cluster{cluster}
	for _, why := range cluster.MoreProfiles {
		if why != policy.Malformed {
			c.add(Unchecked{Why: why, Clusters: clusters, MayMatch: true}, cluster.Digest)
		}
	}
	for _, profile := range cluster.Profiles {
		digest := policy.Digest(0).With(profile.Name.Spelling())
		for i := range profile.Selectors {
			digest = digest.With(profile.Selectors[i].String())
		}
		for _, why := range profile.Unknowns() {
			c.add(Unchecked{Why: why, Clusters: clusters, At: locateUnknown(profile, why), MayMatch: true}, digest)
		}
	}
}

func (c *coverage) addWorkloads(cluster *policy.Cluster) {
	if !mayMatch(cluster, nil) {
		return
	}
	clusters := []*policy.Cluster{cluster}
	for _, w := range cluster.Workloads {
		if w.FromCluster {
			continue // all of it is known, and no change touches it
		}
		p := placed{Workload: w, Placement: cluster.Place(w)}
		entry := Unchecked{Clusters: clusters, MayMatch: p.Class != policy.Unmatched || cluster.HasOnlyFargate()}
		doubts := p.unknowns(p.isBound())
		switch {
		case w.Doubts.Has(policy.SetAside):
			doubts = []*policy.Doubt{w.Doubts.Find(policy.SetAside)}
		case p.Class == policy.Unmatched && !w.IsDaemon() && cluster.HasOnlyFargate() && isStrandingOpen(cluster, w) && w.Unread() == nil:
			entry.Subject, doubts = w.Subject(), []*policy.Doubt{openStranding(w)}
		case w.Unread() != nil:
			entry.Subject, doubts = w.Subject(), []*policy.Doubt{w.Unread()}
		}
		for _, why := range doubts {
			if why != policy.Malformed {
				entry.Why, entry.At = why, w.Locate()
				c.add(entry, w.Digest)
			}
		}
		c.addHelpers(cluster, w)
	}
}

// addHelpers adds the pods that come with a workload's, if a profile could match their namespace.
func (c *coverage) addHelpers(cluster *policy.Cluster, w *policy.Workload) {
	for _, helper := range w.Operator().Helpers {
		namespaces := []policy.Value{w.Namespace}
		if helper.IsElsewhere {
			namespaces = nil
		}
		if mayMatch(cluster, namespaces) && !w.Doubts.Has(policy.SetAside) {
			c.add(Unchecked{Why: helper.Why, Subject: w.Subject(), Clusters: []*policy.Cluster{cluster}, MayMatch: true}, w.Digest)
		}
	}
}

// openStranding is the doubt of a workload that has nowhere to run, if its namespace or its cluster is the one that was guessed.
func openStranding(w *policy.Workload) *policy.Doubt {
	name := w.Kind + " " + w.Name.String()
	if hasNoNamespace(w) {
		return &policy.Doubt{
			Kind: policy.GuessedNamespace, Ref: w.Subject(),
			Cause:  name + " names no namespace, and would have nowhere to run in " + w.Namespace.String(),
			Remedy: "write its namespace, or give it with --namespace or in .fargatelint.yaml",
		}
	}
	return &policy.Doubt{
		Kind: policy.GuessedCluster, Ref: w.Subject(),
		Cause: name + " has nowhere to run in one of the clusters that it may belong to", Remedy: "name its cluster in .fargatelint.yaml",
	}
}

// addEmptyNamespaces adds each namespace that a profile selects, and of which the inputs say nothing.
func (c *coverage) addEmptyNamespaces(cluster *policy.Cluster, unread []policy.Unread) {
	known := map[string]policy.Value{}
	for _, w := range cluster.Workloads {
		if !w.Doubts.Has(policy.SetAside) && (w.Assumed == nil || !w.Assumed.Default) {
			known[w.Namespace.Spelling()] = w.Namespace
		}
	}
	for _, input := range unread {
		if input.Why.Is(policy.SetAside) || !slices.Contains(input.Clusters, cluster) {
			continue
		}
		for _, namespace := range input.Namespaces {
			known[namespace.Spelling()] = namespace // which has an entry of its own
		}
	}
	namespaces := slices.Collect(maps.Values(known))
	for _, profile := range cluster.Profiles {
		for i := range profile.Selectors {
			selector := &profile.Selectors[i]
			isRead := func(namespace policy.Value) bool {
				return policy.MatchValue(selector.Namespace, namespace) != policy.No
			}
			// What runs in kube-system is most often only what EKS puts there.
			isWorthSaying := selector.Namespace.IsKnown() && !selector.Namespace.Is("") && !selector.Namespace.Is("kube-system")
			if isWorthSaying && !slices.ContainsFunc(namespaces, isRead) {
				c.addEmptyNamespace(cluster, profile, selector)
			}
		}
	}
}

func (c *coverage) addEmptyNamespace(cluster *policy.Cluster, profile *policy.Profile, selector *policy.Selector) {
	name := selector.Namespace.String()
	why := &policy.Doubt{
		Kind: policy.NothingRead, Ref: name,
		Cause:  fmt.Sprintf("profile %q selects namespace %s, and nothing here deploys to it", profile.Name, name),
		Remedy: "name a clone of the repository that does among the paths, or check there against \"fargatelint profiles --format json\"",
		Origin: selector.Locate(),
	}
	entry := Unchecked{Why: why, Subject: "Namespace/" + name, Clusters: []*policy.Cluster{cluster}, MayMatch: true}
	c.add(entry, policy.Digest(0).With(selector.String()))
}

// withTouched makes a new warning of each entry that the change touches, and that a profile could match.
// If its doubt has a warning in every run, that one is made new.
func withTouched(findings []Finding, entries []Unchecked, inventory *policy.Inventory) []Finding {
	warned := map[policy.DoubtID][]int{}
	for i := range findings {
		for _, why := range findings[i].merging.unknowns {
			warned[why.ID()] = append(warned[why.ID()], i)
		}
	}
	s := &scope{inventory: inventory, rule: &unresolved}
	for _, entry := range entries {
		if !entry.warns || entry.isReported {
			continue
		}
		for _, i := range warned[entry.Why.ID()] {
			findings[i].traits |= alwaysNew
		}
		if warned[entry.Why.ID()] != nil {
			continue
		}
		f := Finding{Subject: entry.Subject, Clusters: entry.Clusters, Message: "this change touches it, and it was not checked", traits: alwaysNew}
		if entry.Why.Is(policy.NothingRead) {
			f.Message = "what this change moves there cannot be told"
		}
		why := *entry.Why
		if entry.At.Line == 0 && entry.touchedAt.File != "" {
			why.Origin = entry.touchedAt // a folder is no place for an annotation
		}
		s.reportUnknown(&why, f, Place{Location: entry.At})
	}
	return append(findings, s.findings...)
}
