package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// nameOfProfile returns a profile's name in quotes. If another profile of the cluster is printed
// alike, as two unknown names are, it adds the address, or else the place.
func (s *scope) nameOfProfile(profile *policy.Profile) string {
	if s.namesakes == nil {
		s.namesakes = map[string][]*policy.Profile{}
		for _, other := range s.cluster.Profiles {
			s.namesakes[other.Name.String()] = append(s.namesakes[other.Name.String()], other)
		}
	}
	name, namesakes := strconv.Quote(profile.Name.String()), s.namesakes[profile.Name.String()]
	sharesAddress := func(other *policy.Profile) bool { return other != profile && other.Address == profile.Address }
	switch {
	case len(namesakes) < 2:
		return name
	case profile.Address != "" && !slices.ContainsFunc(namesakes, sharesAddress):
		return name + " (" + profile.Address + ")"
	case profile.LocateName().File != "":
		return name + " (" + profile.LocateName().String() + ")"
	}
	return name
}

// twinOf returns the first of some profiles if they are equal ones, as for each zone, and otherwise nil. Such
// profiles have the same selectors, and either one line gives them those, or each has other subnets.
func (s *scope) twinOf(profiles ...*policy.Profile) *policy.Profile {
	if s.twins == nil {
		s.twins = findTwins(s.cluster.Profiles)
	}
	first := s.twins[profiles[0]]
	if slices.ContainsFunc(profiles, func(other *policy.Profile) bool { return s.twins[other] != first }) {
		return nil
	}
	return first
}

func findTwins(profiles []*policy.Profile) map[*policy.Profile]*policy.Profile {
	twins, firsts := map[*policy.Profile]*policy.Profile{}, map[string]*policy.Profile{}
	for _, profile := range profiles {
		twins[profile] = profile
		if len(profile.Selectors) == 0 {
			continue
		}
		selects := selectorSpelling(profile)
		first := firsts[selects]
		if first == nil {
			firsts[selects] = profile
			continue
		}
		at := profile.Selectors[0].Locate()
		isOneLine := at.Line > 0 && at.String() == first.Selectors[0].Locate().String()
		if isOneLine || profile.Settings[policy.SettingSubnets].Text != first.Settings[policy.SettingSubnets].Text {
			twins[profile] = first
		}
	}
	return twins
}

// selectorSpelling returns a text that is equal for profiles that select alike. It may hold a secret.
func selectorSpelling(profile *policy.Profile) string {
	var selectors []string
	for _, selector := range profile.Selectors {
		text := selector.Namespace.Spelling()
		for _, label := range selector.Labels.Items {
			text += label.Key.Spelling() + label.Value.Spelling()
		}
		selectors = append(selectors, text)
	}
	slices.Sort(selectors)
	return strings.Join(selectors, "\x00")
}
