package live

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

const unfinished = "status.phase!=Succeeded,status.phase!=Failed"

// A Scope is the part of a cluster that the user asks about.
type Scope struct {
	Namespaces     []string // empty for all
	Labels, Fields string   // selectors, as kubectl takes them
}

// A Query is one list or watch. An empty Namespace is all of them.
type Query struct {
	Resource                  Resource
	Namespace, Labels, Fields string
}

// Validate refuses what the server would.
func (s Scope) Validate() error {
	for _, namespace := range s.Namespaces {
		if !isNamespace(namespace) {
			return failure.Failf(failure.ErrUsage, "--live-namespace %q is not the name of a namespace", namespace)
		}
	}
	if _, err := labels.Parse(s.Labels); err != nil {
		return failure.Failf(failure.ErrUsage, "--selector %q is not a label selector: %s", s.Labels, failure.OneLine(err.Error()))
	}
	if _, err := fields.ParseSelector(s.Fields); err != nil {
		return failure.Failf(failure.ErrUsage, "--field-selector %q is not a list of field=value and field!=value", s.Fields)
	}
	return nil
}

func isNamespace(name string) bool { return len(validation.IsDNS1123Label(name)) == 0 }

// Queries returns the queries for every object of a resource, but finished pods.
func (s Scope) Queries(resource Resource) []Query {
	if len(s.Namespaces) == 0 || resource.clusterWide {
		return []Query{s.query(resource, "")}
	}
	var queries []Query
	for _, namespace := range slices.Compact(slices.Sorted(slices.Values(s.Namespaces))) {
		queries = append(queries, s.query(resource, namespace))
	}
	return queries
}

func (s Scope) query(resource Resource, namespace string) Query {
	query := Query{Resource: resource, Namespace: namespace, Labels: strings.TrimSpace(s.Labels), Fields: s.Fields}
	if resource == Pods {
		query.Fields = join(query.Fields, unfinished)
	}
	return query
}

// GapQueries returns the queries for the pods that are not on Fargate and that a
// profile of the clusters may match. They may find more than that, never less.
func (s Scope) GapQueries(clusters []*policy.Cluster) []Query {
	var reaches []reach
	for _, cluster := range clusters {
		if len(cluster.MoreProfiles) > 0 {
			reaches = s.extend(reaches, &policy.Selector{Namespace: policy.Known("*")})
		}
		for _, profile := range cluster.Profiles {
			for i := range profile.Selectors {
				reaches = s.extend(reaches, &profile.Selectors[i])
			}
		}
	}
	queries := make([]Query, len(reaches))
	for i, r := range reaches {
		queries[i] = s.query(Pods, r.namespace)
		// A Set is written in the order of its keys, so equal maps give equal strings.
		queries[i].Labels = join(queries[i].Labels, "!"+policy.ProfileLabel, r.labels.String())
	}
	slices.SortFunc(queries, func(a, b Query) int {
		return cmp.Or(cmp.Compare(a.Namespace, b.Namespace), cmp.Compare(a.Labels, b.Labels))
	})
	return queries
}

// A reach is as much of a selector as a server can apply.
type reach struct {
	namespace string
	labels    labels.Set
}

func (r reach) covers(other reach) bool {
	for key, value := range r.labels {
		if theirs, found := other.labels[key]; !found || theirs != value {
			return false
		}
	}
	return r.namespace == "" || r.namespace == other.namespace
}

// extend adds what a selector reaches, and keeps no reach that another covers.
func (s Scope) extend(reaches []reach, selector *policy.Selector) []reach {
	literal := literalLabels(selector)
	for _, namespace := range s.namespacesFor(selector.Namespace) {
		added := reach{namespace, literal}
		if !slices.ContainsFunc(reaches, func(r reach) bool { return r.covers(added) }) {
			reaches = append(slices.DeleteFunc(reaches, added.covers), added)
		}
	}
	return reaches
}

func (s Scope) namespacesFor(pattern policy.Value) []string {
	switch {
	case len(s.Namespaces) > 0:
		return slices.DeleteFunc(slices.Clone(s.Namespaces), func(name string) bool {
			return policy.MatchValue(pattern, policy.Known(name)) == policy.No
		})
	case !canSend(pattern):
		return []string{""}
	case isNamespace(pattern.Text):
		return []string{pattern.Text}
	}
	return nil // no pod can be there
}

// literalLabels returns the labels that every matching pod must have, and that
// can be written in a label selector without changing its meaning.
func literalLabels(selector *policy.Selector) labels.Set {
	literal := labels.Set{}
	for _, label := range selector.Labels.Items {
		if label.Uncertain == nil && canSend(label.Key) && canSend(label.Value) &&
			len(validation.IsQualifiedName(label.Key.Text))+len(validation.IsValidLabelValue(label.Value.Text)) == 0 {
			literal[label.Key.Text] = label.Value.Text
		}
	}
	return literal
}

// canSend keeps a sensitive value out of requests, and so out of audit logs and errors.
func canSend(pattern policy.Value) bool {
	return pattern.IsKnown() && !pattern.Sensitive && !strings.ContainsAny(pattern.Text, "*?")
}

func join(selectors ...string) string {
	return strings.Join(slices.DeleteFunc(selectors, func(s string) bool { return s == "" }), ",")
}
