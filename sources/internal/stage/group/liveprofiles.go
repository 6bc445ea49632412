package group

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
)

// addLiveProfiles joins the API's profiles to the cluster of that name. A
// declared profile replaces its live one, and so does one that the change deletes.
func addLiveProfiles(clusters []*Cluster, name string, live []*policy.Profile, base []*Cluster) []*Cluster {
	targets := Named(clusters, name)
	if targets == nil {
		targets = []*Cluster{{Cluster: &policy.Cluster{}}}
		clusters = append(clusters, targets[0])
	}
	for _, c := range targets {
		c.Name = policy.Known(name)
		declared := slices.DeleteFunc(slices.Clone(c.Profiles), func(p *policy.Profile) bool { return p.Status != "" })
		if len(declared) > 0 {
			c.Drift = &policy.Drift{Declared: declared, Live: live}
		}
		c.Profiles = slices.Clone(declared)
		for _, earlier := range Named(base, name) {
			declared = append(slices.Clip(declared), slices.DeleteFunc(slices.Clone(earlier.Profiles), func(p *policy.Profile) bool { return p.Status != "" })...)
		}
		for _, profile := range live {
			replaced := policy.No
			for _, own := range declared {
				replaced = max(replaced, policy.Equal(own.Name, profile.Name))
				if replaced == policy.Maybe && policy.SameSelectors(own, profile) {
					replaced = policy.Yes // or a generated name would make a profile conflict with itself
				}
			}
			if replaced == policy.Yes || profile.Status != "ACTIVE" && profile.Status != "CREATING" {
				continue
			}
			if replaced == policy.Maybe {
				doubted := *profile
				doubted.Uncertain = &policy.Doubt{
					Kind: policy.MayNotExist, Ref: profile.Subject(),
					Cause:  "the live profile " + profile.Name.String() + " may be a declared one whose name is not known",
					Remedy: "name a plan among the paths, which has the names",
				}
				profile = &doubted
			}
			c.Profiles = append(c.Profiles, profile)
		}
	}
	return clusters
}
