package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/cmd/fargatelint/internal/report"
	"github.com/fargatelint/fargatelint/policy"
)

// triedProfiles returns the profiles of --try. One with no selectors is to be removed.
func (e *evaluation) triedProfiles() ([]*policy.Profile, error) {
	switch {
	case len(e.tries) == 0:
		return nil, nil
	case e.base != "" || e.priorState:
		return nil, errors.New("--try compares with the input as it is, so it cannot go with --base or --prior-state")
	case e.live.GapsOnly:
		return nil, errors.New("--try cannot go with --gaps-only, which leaves out the pods that would move")
	}
	var removed, declared []string
	for _, argument := range e.tries {
		switch name, rest, found := strings.Cut(argument, ":"); {
		case !found:
			return nil, fmt.Errorf("--try %q: write NAME:NAMESPACE[:key=value,key=value] to give the profile a selector, or NAME: to remove it", argument)
		case name == "" || rest != "":
			declared = append(declared, argument)
		case !slices.Contains(removed, name):
			removed = append(removed, name)
		}
	}
	profiles, err := parseProfiles("--try", declared)
	for _, name := range removed {
		if slices.ContainsFunc(profiles, func(p *policy.Profile) bool { return p.Name.Is(name) }) {
			return nil, fmt.Errorf("--try both removes the profile %q and gives it a selector", name)
		}
		profiles = append(profiles, &policy.Profile{Name: policy.Known(name)})
	}
	return profiles, err
}

// try turns a report into a comparison of its inputs with those that have the tried profiles.
// A profile changes in the clusters that have it. One that none has is added to all.
func (a *App) try(r *report.Report, tried []*policy.Profile) error {
	isNew := map[*policy.Profile]bool{}
	var intents []string
	for _, profile := range tried {
		holders, err := clustersWith(r.Inventory, profile.Name.Text)
		isNew[profile] = len(holders) == 0
		if err == nil && isNew[profile] && len(profile.Selectors) == 0 {
			err = fmt.Errorf("there is no such profile to remove; %s", profileNames(r.Inventory))
		}
		if err != nil {
			return fmt.Errorf("--try %s: %w", profile.Name, err)
		}
		intents = append(intents, describeTry(profile, holders, r.Inventory))
	}
	a.say("trying %s", strings.Join(intents, "; "))
	r.Base, r.IsTry = "the input without --try", true
	r.Result = r.WithProfiles(func(cluster *policy.Cluster) []*policy.Profile {
		profiles := slices.Clone(cluster.Profiles)
		for _, profile := range tried {
			switch i := slices.IndexFunc(profiles, isCalled(profile.Name.Text)); {
			case isNew[profile]:
				profiles = append(profiles, profile)
			case i >= 0 && len(profile.Selectors) == 0:
				profiles = slices.Delete(profiles, i, i+1)
			case i >= 0:
				profiles[i] = withSelectors(profiles[i], profile.Selectors)
			}
		}
		return profiles
	})
	return nil
}

// isCalled takes a name that is not known as the reports print it, such as "shop-(unknown)".
func isCalled(name string) func(*policy.Profile) bool {
	return func(p *policy.Profile) bool { return p.Name.Is(name) || p.Name.String() == name }
}

// clustersWith returns the IDs of the clusters that have a profile.
func clustersWith(inventory *policy.Inventory, name string) (ids []string, err error) {
	for _, cluster := range inventory.Clusters {
		i := slices.IndexFunc(cluster.Profiles, isCalled(name))
		if i >= 0 && slices.ContainsFunc(cluster.Profiles[i+1:], isCalled(name)) {
			return nil, fmt.Errorf("cluster %s has several profiles of that name", cluster.ID)
		} else if i >= 0 {
			ids = append(ids, cluster.ID)
		}
	}
	return ids, nil
}

func profileNames(inventory *policy.Inventory) string {
	var names []string
	for _, cluster := range inventory.Clusters {
		for _, profile := range cluster.Profiles {
			names = append(names, strconv.Quote(profile.Name.String()))
		}
	}
	if len(names) == 0 {
		return "no profile was read"
	}
	slices.Sort(names)
	return "the profiles are " + someOf(slices.Compact(names))
}

// withSelectors keeps all else about a profile, so that findings point at it and only its selectors count as changed.
func withSelectors(profile *policy.Profile, selectors []policy.Selector) *policy.Profile {
	changed := *profile
	changed.Selectors = slices.Clone(selectors)
	for i, selector := range selectors {
		changed.Selectors[i].Origin = profile.Origin
		for _, old := range profile.Selectors {
			if policy.SameSelectors(&policy.Profile{Selectors: []policy.Selector{old}}, &policy.Profile{Selectors: []policy.Selector{selector}}) {
				changed.Selectors[i] = old
			}
		}
	}
	return &changed
}

// describeTry says what is tried, which shows a misspelled name for the new profile that it is.
func describeTry(profile *policy.Profile, holders []string, inventory *policy.Inventory) string {
	var selectors []string
	for _, selector := range profile.Selectors {
		text := "namespace " + selector.Namespace.String()
		if labels := selector.Labels.String(); labels != "" {
			text += " with " + labels
		}
		selectors = append(selectors, text)
	}
	text := fmt.Sprintf("profile %q with only these selectors: %s", profile.Name, strings.Join(selectors, ", "))
	switch {
	case len(selectors) == 0:
		text = fmt.Sprintf("without profile %q", profile.Name)
	case len(holders) == 0:
		text = fmt.Sprintf("a new profile %q for %s", profile.Name, strings.Join(selectors, ", "))
	}
	if n := len(inventory.Clusters); n > 1 {
		text += " (in " + cmp.Or(someOf(holders), fmt.Sprintf("each of the %d clusters; --cluster picks one", n)) + ")"
	}
	return text
}

// someOf lists the first few names, and counts the rest.
func someOf(names []string) string {
	const most = 8
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
