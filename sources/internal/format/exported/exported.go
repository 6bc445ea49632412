// Package exported reads the output of "fargatelint profiles --format json", with which
// one repository hands its profiles to another.
package exported

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
)

// Markers are substrings of which every such file holds one.
var Markers = []string{`"cluster_id"`, `"more_profiles"`}

// hidden matches what the output has in the place of a sensitive value, such as "(sensitive)" or "(TF_VAR_team)".
var hidden = lazy.Regexp(`^\((sensitive|TF_[^)]*)\)`)

type reader struct {
	input.Result
	byID map[string]int
}

// Format reads exported profiles.
var Format = input.Format{Read: Read, Markers: Markers, HoldsProfiles: true}

// Read is an [input.Reader].
func Read(doc input.Document) (input.Result, bool) {
	profiles, clusters := doc.Root.Get("profiles"), doc.Root.Get("clusters")
	if doc.Root.Get("version") == nil || profiles.Get("0", "cluster_id") == nil && clusters.Get("0", "more_profiles") == nil {
		return input.Result{}, false
	}
	r := reader{byID: map[string]int{}}
	if version := doc.Root.Get("version"); version.Text != "1" {
		r.Invalidf(version, "use a newer fargatelint", "only version 1 of the exported Fargate profiles is read")
		r.MayHaveMore(policy.Malformed)
		return r.Result, true
	}
	for _, entry := range r.Expect(clusters, "clusters", doctree.List).Items() {
		cluster := r.cluster(entry.Scalar("id"), entry.Get("name"))
		cluster.Nodes = nodesOf(entry)
		if name := entry.Scalar("environment"); name != "" {
			cluster.Environment = &policy.Environment{Name: name}
		}
		for _, cause := range entry.Get("more_profiles").Items() {
			cluster.MoreProfiles = append(cluster.MoreProfiles, unknown(cause.Text, cause))
		}
	}
	for _, entry := range r.Expect(profiles, "profiles", doctree.List).Items() {
		cluster := r.cluster(entry.Scalar("cluster_id"), entry.Get("cluster"))
		cluster.Profiles = append(cluster.Profiles, r.profile(entry))
		// Beside the files that it was made from it is a copy, which may be stale.
		r.Snapshot = r.Snapshot || isFromHere(doc, entry.Scalar("location", "file"))
	}
	return r.Result, true
}

// nodesOf reads what a cluster has besides Fargate. The first files of version 1 have only fargate_only.
func nodesOf(cluster *doctree.Node) policy.Nodes {
	kind := policy.NodeKind(cluster.Scalar("nodes"))
	if kind == "" && cluster.Scalar("fargate_only") == "true" {
		kind = policy.NoNodesStated
	}
	return policy.Nodes{Kind: kind, IsStated: kind == policy.NoNodesStated, Declared: cmp.Or(cluster.Get("nodes"), cluster)}
}

func isFromHere(doc input.Document, file string) bool {
	if file == "" || file == doc.Root.Locate().File {
		return false
	}
	text, _ := doc.Tree.Bytes(file) // as a rule it is in another repository
	return bytes.Contains(bytes.ToLower(text), []byte("fargate"))
}

func unknown(cause string, at *doctree.Node) *policy.Doubt {
	return &policy.Doubt{
		Kind: policy.Unset, Ref: cause,
		Cause:  "where the profiles were exported, " + cmp.Or(cause, "a value was unknown or sensitive"),
		Remedy: "supply it there, and export them again", Origin: at,
	}
}

func (r *reader) cluster(id string, name *doctree.Node) *input.Cluster {
	if _, seen := r.byID[id]; !seen {
		cluster := input.Cluster{Ref: id, IsApart: true}
		if !name.Is(doctree.Null) && !hidden().MatchString(name.Text) {
			cluster.Name = r.Text(name, "a cluster's name")
		}
		r.byID[id], r.Clusters = len(r.Clusters), append(r.Clusters, cluster)
	}
	return &r.Clusters[r.byID[id]]
}

// value reads a string that is null or hidden if it is not known. The first release gave no details.
func (r *reader) value(written, details, at *doctree.Node, what string) policy.Value {
	if details == nil && !written.Is(doctree.Null) && !hidden().MatchString(written.Text) {
		return r.Text(written, what)
	}
	at = cmp.Or(written, at)
	return policy.Value{Text: r.Text(details.Get("prefix"), what).Text, Unknown: unknown(details.Scalar("cause"), at), Origin: at}
}

func (r *reader) profile(entry *doctree.Node) *policy.Profile {
	profile := &policy.Profile{
		Name: r.value(entry.Get("name"), entry.Get("name_unknown"), entry, "a profile's name"), Status: entry.Scalar("status"), Origin: entry,
		Address: entry.Scalar("location", "file"),
	}
	if entry.Scalar("uncertain") == "true" {
		profile.Uncertain = unknown("it was not known whether a profile is created", entry.Get("uncertain"))
	}
	selectors := r.Expect(entry.Get("selectors"), "selectors", doctree.List)
	if selectors.Is(doctree.Null) {
		selectors = entry.Get("possible_selectors")
	}
	if !selectors.Is(doctree.List) {
		why := unknown("a profile's selectors were not known", entry)
		profile.Selectors = []policy.Selector{{Namespace: policy.Value{Unknown: why}, Labels: policy.Labels{More: why}, Uncertain: why, Origin: entry}}
	}
	for _, selector := range selectors.Items() {
		profile.Selectors = append(profile.Selectors, r.selector(selector))
	}
	return profile
}

func (r *reader) selector(entry *doctree.Node) policy.Selector {
	selector := policy.Selector{Namespace: r.value(entry.Get("namespace"), entry.Get("namespace_unknown"), entry, "a namespace"), Origin: entry}
	if entry.Scalar("uncertain") == "true" {
		selector.Uncertain = unknown("it was not known whether a selector is there", entry.Get("uncertain"))
	}
	labels, details := r.Expect(entry.Get("labels"), "labels", doctree.Map), entry.Get("unknown_labels")
	members := labels.Items()
	if more := entry.Get("more_labels"); more != nil || !labels.Is(doctree.Map) {
		selector.Labels.More = unknown(more.Scalar("cause"), cmp.Or(labels, entry))
		members = slices.Concat(entry.Get("known_labels").Items(), details.Items())
	}
	for _, member := range members {
		if hidden().MatchString(member.Key) {
			selector.Labels.More = unknown("", member)
			continue
		}
		known := details.Get(member.Key)
		label := policy.Label{Key: policy.Value{Text: member.Key, Origin: member}, Value: r.value(member, known, member, "a label value")}
		if known.Scalar("optional") == "true" || known == nil && !label.Value.IsKnown() {
			label.Uncertain = label.Value.Unknown
		}
		selector.Labels.Items = append(selector.Labels.Items, label)
	}
	input.SortLabels(selector.Labels.Items)
	return selector
}
