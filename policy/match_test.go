package policy_test

import (
	"flag"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fargatelint/fargatelint/policy"
)

// TestMain seeds the property tests; -rapid.seed on the command line still wins.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "2000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// naiveMatch is the definition, and exponential.
func naiveMatch(pattern, text []rune) bool {
	switch {
	case len(pattern) == 0:
		return len(text) == 0
	case pattern[0] == '*':
		return naiveMatch(pattern[1:], text) || len(text) > 0 && naiveMatch(pattern, text[1:])
	}
	return len(text) > 0 && (pattern[0] == '?' || pattern[0] == text[0]) && naiveMatch(pattern[1:], text[1:])
}

func word(alphabet string, least, most int) *rapid.Generator[string] {
	return rapid.StringOfN(rapid.SampledFrom([]rune(alphabet)), least, most, -1)
}

func TestWildcardsFollowTheDefinition(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern, text := word(`ab/é[\**??`, 0, 6).Draw(t, "pattern"), word(`aab/é[\*`, 0, 6).Draw(t, "text")
		if got, want := policy.MatchWildcard(pattern, text), naiveMatch([]rune(pattern), []rune(text)); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestWildcardsAreNotExponential(t *testing.T) {
	if policy.MatchWildcard(strings.Repeat("*a", 511)+"*b", strings.Repeat("a", 1024)) {
		t.Error("a text with no b matches")
	}
}

func TestMatchValue(t *testing.T) {
	unknown := func(prefix string) policy.Value { return policy.Value{Text: prefix, Unknown: &policy.Doubt{}} }
	for _, c := range []struct {
		pattern, value policy.Value
		want           policy.Match
	}{
		{policy.Known("*"), unknown(""), policy.Yes},
		{policy.Known("team-*"), unknown("team-"), policy.Yes},
		{policy.Known("team-?"), unknown("team-"), policy.Maybe},
		{policy.Known("*-dev"), unknown("team-dev"), policy.Maybe},
		{policy.Known("shop"), unknown("team-"), policy.No},
		{policy.Known("team"), unknown("team-"), policy.No},
		{unknown("team-"), policy.Known("team-a"), policy.Maybe},
		{unknown("team-"), policy.Known("shop"), policy.No},
		{unknown("team-"), unknown("shop-"), policy.No},
	} {
		if got := policy.MatchValue(c.pattern, c.value); got != c.want {
			t.Errorf("%s against %s is %s, want %s", c.pattern, c.value, got, c.want)
		}
	}
}

// A world draws something that is known, and the same with some of it hidden.
type world struct{ *rapid.T }

func (w world) sometimes() *policy.Doubt {
	if rapid.IntRange(0, 5).Draw(w.T, "hidden") > 0 {
		return nil
	}
	return &policy.Doubt{Cause: "hidden"}
}

func (w world) hide(text string) policy.Value {
	if why := w.sometimes(); why != nil {
		return policy.Value{Text: text[:rapid.IntRange(0, len(text)).Draw(w.T, "prefix")], Unknown: why}
	}
	return policy.Known(text)
}

func (w world) labels(keys []string, alphabet string) (whole, hidden policy.Labels) {
	hidden.More = w.sometimes()
	for _, key := range keys {
		text := word(alphabet, 1, 1).Draw(w.T, "value")
		label := policy.Label{Key: policy.Known(key), Value: w.hide(text), Uncertain: w.sometimes()}
		present := rapid.IntRange(0, 2).Draw(w.T, "present") == 0
		if present {
			whole.Items = append(whole.Items, policy.Label{Key: label.Key, Value: policy.Known(text)})
		}
		if label.Uncertain != nil || present && (hidden.More == nil || rapid.Bool().Draw(w.T, "listed")) {
			hidden.Items = append(hidden.Items, label)
		}
	}
	return whole, hidden
}

func (w world) clusters() (whole, hidden *policy.Cluster) {
	whole, hidden = &policy.Cluster{}, &policy.Cluster{}
	for _, name := range rapid.SliceOfNDistinct(word("ab", 1, 2), 0, 3, rapid.ID).Draw(w.T, "names") {
		p, h := &policy.Profile{Name: policy.Known(name), Address: name}, &policy.Profile{Name: w.hide(name), Address: name, Uncertain: w.sometimes()}
		for range rapid.IntRange(1, 2).Draw(w.T, "selectors") {
			namespace := word("a**?", 1, 2).Draw(w.T, "namespace")
			all, some := w.labels([]string{"?", "k"}, "ab*")
			selector := policy.Selector{Namespace: w.hide(namespace), Labels: some, Uncertain: w.sometimes()}
			if h.Selectors = append(h.Selectors, selector); selector.Uncertain == nil || rapid.Bool().Draw(w.T, "exists") {
				p.Selectors = append(p.Selectors, policy.Selector{Namespace: policy.Known(namespace), Labels: all})
			}
		}
		if hidden.Profiles = append(hidden.Profiles, h); h.Uncertain == nil || rapid.Bool().Draw(w.T, "exists") {
			whole.Profiles = append(whole.Profiles, p)
		}
	}
	policy.SortProfiles(whole.Profiles)
	policy.SortProfiles(hidden.Profiles)
	return whole, hidden
}

func (w world) workloads() (whole, hidden *policy.Workload) {
	namespace := word("ab", 1, 2).Draw(w.T, "namespace")
	all, some := w.labels([]string{"j", "k"}, "ab")
	if rapid.IntRange(0, 3).Draw(w.T, "pinned") == 0 {
		pin := word("ab", 1, 2).Draw(w.T, "pin")
		all.Items = append(all.Items, policy.Label{Key: policy.Known(policy.ProfileLabel), Value: policy.Known(pin)})
		some.Items = append(some.Items, policy.Label{Key: policy.Known(policy.ProfileLabel), Value: w.hide(pin)})
	}
	return &policy.Workload{Namespace: policy.Known(namespace), Pod: &policy.Pod{Labels: all}},
		&policy.Workload{Namespace: w.hide(namespace), Pod: &policy.Pod{Labels: some}}
}

func TestNoValueOfAnUnknownContradictsACertainAnswer(t *testing.T) {
	seen := map[policy.Class]int{}
	rapid.Check(t, func(t *rapid.T) {
		wholeCluster, hiddenCluster := world{t}.clusters()
		whole, hidden := world{t}.workloads()
		truth, answer := wholeCluster.Place(whole), hiddenCluster.Place(hidden)
		seen[answer.Class]++
		if answer.Class != policy.Undetermined && answer.Class != truth.Class {
			t.Fatalf("the class is %s, but was said to be %s", truth.Class, answer.Class)
		}
		if answer.PinHolds != policy.Maybe && answer.PinHolds != truth.PinHolds {
			t.Fatalf("the pin holds: %s, but it was said: %s", truth.PinHolds, answer.PinHolds)
		}
		if taker := answer.Taker(); taker != nil && taker.Profile.Address != truth.Taker().Profile.Address {
			t.Fatalf("%s takes it, but %s was said to", truth.Taker().Profile.Address, taker.Profile.Address)
		}
		for _, hit := range answer.Certain() {
			if !slices.ContainsFunc(truth.Hits, func(h policy.Hit) bool { return h.Profile.Address == hit.Profile.Address }) {
				t.Fatalf("%s does not match, but was said to", hit.Profile.Address)
			}
		}
		if (answer.Class == policy.Undetermined || answer.PinHolds == policy.Maybe) && len(answer.Unknowns) == 0 {
			t.Fatal("the answer is open, and names no cause")
		}
	})
	if len(seen) < 4 {
		t.Errorf("not every class came up: %v", seen)
	}
}
