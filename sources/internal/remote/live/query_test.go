package live

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"
	"pgregory.net/rapid"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/limits/failure"
)

var unknown = &policy.Doubt{Cause: "unknown"}

// value reads "text", "prefix..." for an unknown, and "secret" for a sensitive value.
func value(text string) policy.Value {
	if prefix, open := strings.CutSuffix(text, "..."); open {
		return policy.Value{Text: prefix, Unknown: unknown}
	}
	return policy.Value{Text: text, Sensitive: text == "secret"}
}

// clusterOf reads selectors such as "namespace key=value key=value".
func clusterOf(selectors ...string) *policy.Cluster {
	profile := &policy.Profile{}
	for _, text := range selectors {
		words := strings.Fields(text)
		selector := policy.Selector{Namespace: value(words[0])}
		for _, pair := range words[1:] {
			k, v, _ := strings.Cut(pair, "=")
			selector.Labels.Items = append(selector.Labels.Items, policy.Label{Key: value(k), Value: value(v)})
		}
		profile.Selectors = append(profile.Selectors, selector)
	}
	return &policy.Cluster{Profiles: []*policy.Profile{profile}}
}

func TestGapQueries(t *testing.T) {
	incomplete := clusterOf("shop")
	incomplete.MoreProfiles = []*policy.Doubt{unknown}
	mayBeNull := clusterOf("shop a=1")
	mayBeNull.Profiles[0].Selectors[0].Labels.Items[0].Uncertain = unknown
	for name, test := range map[string]struct {
		scope   Scope
		cluster *policy.Cluster
		want    []string
	}{
		"equal maps":         {Scope{}, clusterOf("shop b=2 a=1", "shop a=1 b=2"), []string{"shop !P,a=1,b=2"}},
		"covered":            {Scope{}, clusterOf("shop a=1", "jobs a=1 b=2", "shop", "p-* b=2"), []string{" !P,b=2", "shop !P"}},
		"wildcards":          {Scope{}, clusterOf("shop a=w? k*=1 c=3 d=x..."), []string{"shop !P,c=3"}},
		"unknown namespace":  {Scope{}, clusterOf("team-... a=1"), []string{" !P,a=1"}},
		"sensitive":          {Scope{}, clusterOf("secret secret=1 a=secret"), []string{" !P"}},
		"not valid":          {Scope{}, clusterOf("shop a=1,b !c=1", "../nodes"), []string{"shop !P"}},
		"empty value":        {Scope{}, clusterOf("shop a=", "shop b=1"), []string{"shop !P,a=", "shop !P,b=1"}},
		"label may be null":  {Scope{}, mayBeNull, []string{"shop !P"}},
		"other profiles":     {Scope{}, incomplete, []string{" !P"}},
		"within the scope":   {Scope{Namespaces: []string{"p-1", "q"}, Labels: "x in (1)"}, clusterOf("p-*", "shop"), []string{"p-1 x in (1),!P"}},
		"outside every name": {Scope{Namespaces: []string{"q"}}, clusterOf("shop"), nil},
	} {
		var got []string
		for _, query := range test.scope.GapQueries([]*policy.Cluster{test.cluster}) {
			got = append(got, query.Namespace+" "+strings.Replace(query.Labels, policy.ProfileLabel, "P", 1))
			if query.Fields != unfinished {
				t.Errorf("%s: fields %q", name, query.Fields)
			}
		}
		if diff := cmp.Diff(test.want, got); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestGapQueriesFindEveryPodThatMayMatch(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	names := rapid.SampledFrom([]string{"a", "ab", "secret"})
	patterns := rapid.SampledFrom([]string{"a", "ab", "secret", "a*", "?", "a...", "a,b"})
	selectors := rapid.Custom(func(t *rapid.T) string {
		text := patterns.Draw(t, "namespace")
		for range rapid.IntRange(0, 2).Draw(t, "labels") {
			text += " " + patterns.Draw(t, "key") + "=" + patterns.Draw(t, "value")
		}
		return text
	})
	rapid.Check(t, func(t *rapid.T) {
		cluster := clusterOf(rapid.SliceOfN(selectors, 1, 5).Draw(t, "selectors")...)
		scope := Scope{Namespaces: rapid.SliceOfN(names, 0, 2).Draw(t, "scope")}
		queries := scope.GapQueries([]*policy.Cluster{cluster})
		for range 20 {
			namespace, set := names.Draw(t, "namespace"), rapid.MapOfN(names, names, 0, 3).Draw(t, "labels")
			var podLabels policy.Labels
			for _, key := range slices.Sorted(maps.Keys(set)) {
				podLabels.Items = append(podLabels.Items, policy.Label{Key: policy.Known(key), Value: policy.Known(set[key])})
			}
			mayMatch := slices.ContainsFunc(cluster.Profiles[0].Selectors, func(s policy.Selector) bool {
				return s.Match(policy.Known(namespace), podLabels) != policy.No
			})
			found := slices.ContainsFunc(queries, func(q Query) bool {
				selector, err := labels.Parse(q.Labels)
				if err != nil {
					t.Fatal(err)
				}
				return (q.Namespace == "" || q.Namespace == namespace) && selector.Matches(labels.Set(set))
			})
			inScope := len(scope.Namespaces) == 0 || slices.Contains(scope.Namespaces, namespace)
			if inScope && mayMatch && !found || !inScope && found {
				t.Fatalf("found is %v with %+v", found, queries)
			}
		}
	})
}

func TestScopeValidate(t *testing.T) {
	for says, scope := range map[string]Scope{
		"--live-namespace \"prod-*\"": {Namespaces: []string{"prod-*"}},
		"--live-namespace \"\"":       {Namespaces: []string{""}},
		"--selector":                  {Labels: "a in ("},
		"--field-selector":            {Fields: "spec.nodeName"},
	} {
		wantFailure(t, scope.Validate(), failure.ErrUsage, says)
	}
}
