package policy

import "strings"

// A Match is a three-valued answer. The order makes min "and", and max "or".
type Match int

// The answers.
const (
	No Match = iota
	Maybe
	Yes
)

// String returns "no", "maybe" or "yes".
func (m Match) String() string { return [...]string{"no", "maybe", "yes"}[m] }

// MatchValue matches one pattern against one value; either may be unknown.
func MatchValue(pattern, value Value) Match { return matchValue(&pattern, &value) }

func matchValue(pattern, value *Value) Match {
	text, best := pattern.Text, Yes
	if pattern.Unknown != nil {
		// A hole in the pattern may be anything, wildcards included.
		text, best = strings.Join(pattern.Pieces(), "*"), Maybe
	}
	switch {
	case value.Unknown != nil:
		return min(best, matchEnds(text, value.Pieces()))
	case MatchWildcard(text, value.Text):
		return best
	}
	return No
}

// MatchLabel reports whether some label of the set satisfies a selector's label.
func MatchLabel(want Label, labels Labels) Match { return matchLabel(&want, labels, nil) }

func matchLabel(want *Label, labels Labels, why *unknowns) Match {
	result := No
	var causes unknowns
	for i := range labels.Items {
		have := &labels.Items[i]
		match := matchValue(&want.Key, &have.Key)
		if match != No {
			match = min(match, matchValue(&want.Value, &have.Value), unless(have.Uncertain))
		}
		switch match {
		case Yes:
			return Yes
		case Maybe:
			result = Maybe
			causes.add(want.Key.Unknown, want.Value.Unknown, have.Key.Unknown, have.Value.Unknown, have.Uncertain)
		}
	}
	if want.Uncertain != nil {
		result = Maybe
		causes.add(want.Uncertain)
	}
	// A key that is listed cannot turn up again among the unknown rest.
	if labels.More != nil && !settles(labels, want.Key) {
		result = Maybe
		causes.add(labels.More)
	}
	why.add(causes...)
	return result
}

func settles(labels Labels, key Value) bool {
	have, listed := labels.Get(key.Text)
	return listed && key.IsKnown() && have.Uncertain == nil && !hasWildcard(key.Text)
}

// unless is Yes, or Maybe if there is a doubt.
func unless(doubt *Doubt) Match {
	if doubt != nil {
		return Maybe
	}
	return Yes
}

// Match reports whether the selector takes a pod with this namespace and these labels.
func (s *Selector) Match(namespace Value, labels Labels) Match {
	return s.match(&namespace, labels, nil)
}

func (s *Selector) match(namespace *Value, labels Labels, why *unknowns) Match {
	result := matchValue(&s.Namespace, namespace)
	if result == No {
		return No
	}
	var causes unknowns
	if result == Maybe {
		causes.add(s.Namespace.Unknown, namespace.Unknown)
	}
	for i := range s.Labels.Items {
		result = min(result, matchLabel(&s.Labels.Items[i], labels, &causes))
		if result == No {
			return No
		}
	}
	why.add(causes...)
	why.add(s.Uncertain, s.Labels.More)
	return min(result, unless(s.Uncertain), unless(s.Labels.More))
}
