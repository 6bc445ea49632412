package report

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/fargatelint/fargatelint/policy"
)

type jsonSelector struct {
	Namespace *string             `json:"namespace"`
	Labels    *map[string]*string `json:"labels"`
	Uncertain bool                `json:"uncertain,omitzero"`
	Location  *jsonPlace          `json:"location"`
	// These say what is known of a namespace or labels that are null.
	NamespaceUnknown *jsonUnknown            `json:"namespace_unknown,omitzero"`
	KnownLabels      map[string]string       `json:"known_labels,omitzero"`
	UnknownLabels    map[string]*jsonUnknown `json:"unknown_labels,omitzero"`
	MoreLabels       *jsonUnknown            `json:"more_labels,omitzero"`
}

// A jsonUnknown is what can be told of a value that is unknown or sensitive.
type jsonUnknown struct {
	Prefix string `json:"prefix,omitzero"`
	Cause  string `json:"cause"`
	// Optional is set for a label that may not be there at all.
	Optional bool `json:"optional,omitzero"`
}

// toJSONUnknown returns nil for a value that may be published as it is.
func toJSONUnknown(value policy.Value, absence *policy.Doubt) *jsonUnknown {
	switch why := cmp.Or(value.Unknown, absence); {
	case value.Sensitive && value.FromEnv != "":
		return &jsonUnknown{Cause: "the value comes from the environment variable " + value.FromEnv, Optional: absence != nil}
	case value.Sensitive:
		return &jsonUnknown{Cause: "the value is sensitive", Optional: absence != nil}
	case why != nil:
		return &jsonUnknown{Prefix: value.Text, Cause: why.Cause, Optional: absence != nil}
	}
	return nil
}

func (out *jsonSelector) addUnknowns(selector *policy.Selector) {
	out.NamespaceUnknown, out.MoreLabels = toJSONUnknown(selector.Namespace, nil), toJSONUnknown(policy.Value{Unknown: selector.Labels.More}, nil)
	known, unknown := map[string]string{}, map[string]*jsonUnknown{}
	for _, label := range selector.Labels.Items {
		if key := toJSONUnknown(label.Key, nil); key != nil {
			out.MoreLabels = &jsonUnknown{Cause: key.Cause}
		} else if value := toJSONUnknown(label.Value, label.Uncertain); value != nil {
			unknown[label.Key.Text] = value
		} else {
			known[label.Key.Text] = label.Value.Text
		}
	}
	if len(unknown) > 0 {
		out.UnknownLabels = unknown
	}
	if out.MoreLabels != nil && len(known) > 0 {
		out.KnownLabels = known
	}
}

func toJSONSelector(selector *policy.Selector) jsonSelector {
	out := jsonSelector{Namespace: known(selector.Namespace), Uncertain: selector.Uncertain != nil, Location: toJSONPlace(selector.Locate(), "")}
	out.addUnknowns(selector)
	if selector.Labels.More != nil || slices.ContainsFunc(selector.Labels.Items, func(l policy.Label) bool { return !l.Key.IsKnown() }) {
		return out
	}
	labels := map[string]*string{}
	for i, label := range selector.Labels.Items {
		key := label.Key.String()
		if _, taken := labels[key]; taken {
			key += " " + strconv.Itoa(i+1) // sensitive keys all print alike
		}
		labels[key] = known(label.Value)
	}
	out.Labels = &labels
	return out
}

type jsonProfile struct {
	Name        *string         `json:"name"`
	Cluster     *string         `json:"cluster"`
	ClusterID   string          `json:"cluster_id"`
	Selectors   *[]jsonSelector `json:"selectors"`
	Uncertain   bool            `json:"uncertain,omitzero"`
	Status      string          `json:"status,omitzero"`
	Location    *jsonPlace      `json:"location"`
	NameUnknown *jsonUnknown    `json:"name_unknown,omitzero"`
	// PossibleSelectors are there if Selectors is null.
	PossibleSelectors []jsonSelector `json:"possible_selectors,omitzero"`
}

type jsonCluster struct {
	ID          string          `json:"id"`
	Name        *string         `json:"name"`
	Environment *string         `json:"environment"`
	FargateOnly bool            `json:"fargate_only"`
	Nodes       policy.NodeKind `json:"nodes"`
	// MoreProfiles are the reasons why it may have others.
	MoreProfiles []string `json:"more_profiles"`
}

func toJSONCluster(cluster *policy.Cluster) jsonCluster {
	out := jsonCluster{ID: cluster.ID, Name: clusterName(cluster), FargateOnly: cluster.HasOnlyFargate(), Nodes: cluster.Nodes.Kind}
	if cluster.Environment != nil {
		out.Environment = &cluster.Environment.Name
	}
	for _, why := range cluster.MoreProfiles {
		out.MoreProfiles = append(out.MoreProfiles, why.Cause)
	}
	return out
}

func jsonProfiles(w *Writer, r *Report) error {
	var profiles []jsonProfile
	var clusters []jsonCluster
	for _, cluster := range r.Inventory.Clusters {
		clusters = append(clusters, toJSONCluster(cluster))
		for _, profile := range cluster.Profiles {
			out := jsonProfile{
				NameUnknown: toJSONUnknown(profile.Name, nil), Name: known(profile.Name), Cluster: clusterName(cluster), ClusterID: cluster.ID,
				Uncertain: profile.Uncertain != nil, Status: profile.Status, Location: toJSONPlace(policy.Locate(profile.Origin), ""),
			}
			var selectors []jsonSelector
			for i := range profile.Selectors {
				selectors = append(selectors, toJSONSelector(&profile.Selectors[i]))
			}
			// The list is unknown as a whole if nothing in it is certain to be there.
			if len(selectors) == 0 || slices.ContainsFunc(selectors, func(s jsonSelector) bool { return !s.Uncertain }) {
				out.Selectors = &selectors
			} else {
				out.PossibleSelectors = selectors
			}
			profiles = append(profiles, out)
		}
	}
	return writeJSON(w, struct {
		Version  int           `json:"version"`
		Profiles []jsonProfile `json:"profiles"`
		Clusters []jsonCluster `json:"clusters"`
	}{jsonVersion, profiles, clusters})
}
