package policy

import (
	"slices"
	"strings"
)

// A Replacement is a profile that a change deletes, with its pods. EKS cannot
// change a profile in place, but for its tags.
type Replacement struct {
	Before *Profile
	After  *Profile // nil if nothing takes its place
	// What names the part that changed, such as "selectors".
	What string
	// Certain is unset if what changed is an unknown, which may come out the same.
	Certain bool
	Cause   Location
}

func (c *Change) pairProfiles() (pairs [][2]*Profile, gone []*Profile) {
	pairs, gone, _ = pair(c.Before.Profiles, c.After.Profiles,
		pairing[*Profile]{key: (*Profile).identity},
		pairing[*Profile]{key: func(p *Profile) string { return p.Address }, onlyIfUnique: true})
	return pairs, gone
}

func (c *Change) findReplacements() []Replacement {
	pairs, gone := c.pairProfiles()
	var found []Replacement
	for _, sides := range pairs {
		if replacement, replaced := c.replacement(sides[0], sides[1]); replaced {
			found = append(found, replacement)
		}
	}
	if len(c.After.MoreProfiles) == 0 {
		for _, profile := range gone {
			found = append(found, Replacement{Before: profile, Certain: profile.Uncertain == nil, Cause: Locate(profile.Origin)})
		}
	}
	// An edit to a command does nothing to the profile that it once made, and a profile that EKS refused never had pods.
	return slices.DeleteFunc(found, func(r Replacement) bool { return r.Before.Scripted != nil || r.Before.IsRefused() })
}

func (c *Change) replacement(before, after *Profile) (Replacement, bool) {
	r := Replacement{Before: before, After: after, Certain: true, Cause: Locate(after.Origin)}
	changed := func(what string, was, is Value) (Replacement, bool) {
		r.What, r.Certain = what, after.Replaced || was.IsKnown() && is.IsKnown() || what == "name" && Equal(was, is) == No
		if is.Origin != nil {
			r.Cause = is.Origin.Locate()
		}
		return r, true
	}
	if !sameValue(before.Name, after.Name) {
		return changed("name", before.Name, after.Name)
	}
	added, removed := selectorsOnlyIn(after, before), selectorsOnlyIn(before, after)
	if len(added)+len(removed) > 0 {
		r.What, r.Certain = "selectors", after.Replaced || len(before.Unknowns())+len(after.Unknowns()) == 0
		if len(added) > 0 {
			r.Cause = changedPart(added[0], removed)
		}
		return r, true
	}
	// An unknown is compared by where it comes from, which changes when its module is renamed.
	isRelocated := before.Address != after.Address
	for _, setting := range []string{SettingRole, SettingSubnets} {
		was, had := before.Settings[setting]
		if is, has := after.Settings[setting]; had && has && was.Text != is.Text && (!isRelocated || was.IsKnown() || is.IsKnown()) {
			return changed(setting, was, is)
		}
	}
	// A name with no origin is only what the user's flags or configuration call the cluster.
	if was, is := c.Before.Name, c.After.Name; was.Origin != nil && is.Origin != nil && Equal(was, is) == No {
		return changed("cluster", was, is)
	}
	r.What = "configuration"
	if isRelocated {
		r.What = "address, with no moved block"
	}
	return r, after.Replaced && !before.Replaced
}

// sameValue takes two holes with one doubt to be the same.
func sameValue(a, b Value) bool { return a.Spelling() == b.Spelling() }

func (s *Selector) spelling() string {
	parts := []string{s.Namespace.Spelling(), s.Uncertain.spelling(), s.Labels.More.spelling()}
	for _, label := range s.Labels.Items {
		parts = append(parts, label.Key.Spelling()+"="+label.Value.Spelling())
	}
	return strings.Join(parts, ",")
}

// SameSelectors reports whether two profiles have the same set of selectors.
func SameSelectors(a, b *Profile) bool {
	return len(selectorsOnlyIn(a, b))+len(selectorsOnlyIn(b, a)) == 0
}

func selectorsOnlyIn(p, other *Profile) []*Selector {
	theirs := map[string]bool{}
	for i := range other.Selectors {
		theirs[other.Selectors[i].spelling()] = true
	}
	var only []*Selector
	for i := range p.Selectors {
		if !theirs[p.Selectors[i].spelling()] {
			only = append(only, &p.Selectors[i])
		}
	}
	return only
}
