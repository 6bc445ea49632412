package components

import (
	"cmp"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// A record holds the facts of each trial at some versions of a chart. As text:
//
//	versions 3.8.0 3.9.0 3.10.0 3.13.1
//	trial defaults
//	  Deployment/apps/metrics-server
//	    replicas 1
//	    listens on the kubelet's port @ 3.10.0..3.13.1
//
// A fact with no "@" holds at every version.
type record struct {
	versions []string
	// facts holds the versions at which each is true.
	facts map[trialFact]map[string]bool
}

type trialFact struct {
	trial string
	fact
}

func newRecord(versions []string) *record {
	return &record{versions, map[trialFact]map[string]bool{}}
}

func (r *record) add(version, trial string, f fact) {
	key := trialFact{trial, f}
	if r.facts[key] == nil {
		r.facts[key] = map[string]bool{}
	}
	r.facts[key][version] = true
}

func (r *record) of(version, trial string) facts {
	found := facts{}
	for key, versions := range r.facts {
		if key.trial == trial && versions[version] {
			found[key.fact] = true
		}
	}
	return found
}

// dropRepeats keeps only the first and the last of the versions in a row that have the same facts.
func (r *record) dropRepeats() {
	last := len(r.versions) - 1
	kept := map[string]bool{r.versions[0]: true, r.versions[last]: true}
	for _, holdsAt := range r.facts {
		for i, version := range r.versions[:last] {
			if next := r.versions[i+1]; holdsAt[version] != holdsAt[next] {
				kept[version], kept[next] = true, true
			}
		}
	}
	r.versions = slices.DeleteFunc(slices.Clone(r.versions), func(version string) bool { return !kept[version] })
}

func (r *record) String() string {
	lines := []string{"versions " + strings.Join(r.versions, " ")}
	var previous trialFact
	for _, key := range slices.SortedFunc(maps.Keys(r.facts), func(a, b trialFact) int {
		return cmp.Or(cmp.Compare(a.trial, b.trial), cmp.Compare(a.subject, b.subject), cmp.Compare(a.text, b.text))
	}) {
		if key.trial != previous.trial {
			lines = append(lines, "trial "+key.trial)
		}
		if key.trial != previous.trial || key.subject != previous.subject {
			lines = append(lines, "  "+key.subject)
		}
		lines = append(lines, "    "+key.text+r.ranges(r.facts[key]))
		previous = key
	}
	return strings.Join(lines, "\n") + "\n"
}

// ranges returns the end of a fact's line.
func (r *record) ranges(holdsAt map[string]bool) string {
	if !slices.ContainsFunc(r.versions, func(version string) bool { return !holdsAt[version] }) {
		return ""
	}
	text := " @"
	for i, version := range r.versions {
		if holdsAt[version] && (i == 0 || !holdsAt[r.versions[i-1]]) {
			text += " " + version
		}
		if holdsAt[version] && (i == len(r.versions)-1 || !holdsAt[r.versions[i+1]]) {
			text += ".." + version
		}
	}
	return text
}

func (r *record) write(t *testing.T, file string) {
	if err := os.WriteFile(file, []byte(r.String()), 0o600); err != nil {
		t.Fatal(err)
	}
}

func readRecord(t *testing.T, file string) *record {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(text), "\r", "")), "\n")
	r := newRecord(strings.Fields(lines[0])[1:])
	var trial, subject string
	for _, line := range lines[1:] {
		switch {
		case strings.HasPrefix(line, "trial "):
			trial = strings.TrimPrefix(line, "trial ")
		case !strings.HasPrefix(line, "    "):
			subject = strings.TrimSpace(line)
		default:
			said, ranges, _ := strings.Cut(strings.TrimSpace(line), " @ ")
			for _, version := range r.within(ranges) {
				r.add(version, trial, fact{subject, said})
			}
		}
	}
	return r
}

// within returns the versions in some ranges, or all if there are none.
func (r *record) within(ranges string) (versions []string) {
	if ranges == "" {
		return r.versions
	}
	for written := range strings.FieldsSeq(ranges) {
		first, last, _ := strings.Cut(written, "..")
		versions = append(versions, r.versions[slices.Index(r.versions, first):slices.Index(r.versions, last)+1]...)
	}
	return versions
}
