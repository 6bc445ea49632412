package group

import (
	"maps"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// applyLifecycles makes each profile what Terraform would leave of the base's, which is not always what its block says.
func (g *Grouping) applyLifecycles(base *Grouping) {
	for _, c := range g.Clusters {
		i := slices.IndexFunc(base.Clusters, func(earlier *Cluster) bool { return earlier.ID == c.ID })
		for j := 0; i >= 0 && j < len(c.Profiles); j++ {
			if lifecycle := c.lifecycles[c.Profiles[j]]; lifecycle != nil {
				c.Profiles[j] = applied(*c.Profiles[j], lifecycle, base.Clusters[i])
			}
		}
		policy.SortProfiles(c.Profiles)
	}
}

func applied(profile policy.Profile, lifecycle *input.Lifecycle, base *Cluster) *policy.Profile {
	// Terraform itself moves a resource that gains or loses a count.
	plain := func(address string) string { return strings.TrimSuffix(address, "[0]") }
	var namesake *policy.Profile
	for _, earlier := range base.Profiles {
		isSameName := policy.Equal(earlier.Name, profile.Name) == policy.Yes
		switch {
		case base.lifecycles[earlier] == nil:
		case lifecycle.Addresses == nil && isSameName, slices.ContainsFunc(lifecycle.Addresses, func(address string) bool { return plain(address) == plain(earlier.Address) }):
			return withIgnored(profile, earlier, lifecycle.Ignored)
		case isSameName:
			namesake = earlier
		}
	}
	// A key that is not known may be the one that the base had.
	profile.Replaced = namesake != nil && !strings.Contains(namesake.Address+profile.Address, "[*")
	return &profile
}

// withIgnored keeps the ignored arguments as they were, unless another one replaces the profile.
func withIgnored(written policy.Profile, earlier *policy.Profile, ignored []string) *policy.Profile {
	if len(ignored) == 0 {
		return &written
	}
	ignores := func(arguments ...string) bool {
		return slices.ContainsFunc(ignored, func(name string) bool { return name == "all" || slices.Contains(arguments, name) })
	}
	kept := written
	kept.Settings = maps.Clone(written.Settings)
	if ignores("fargate_profile_name") {
		kept.Name = earlier.Name
	}
	if ignores("selector", "selectors") {
		kept.Selectors = earlier.Selectors
	}
	for setting, arguments := range map[string][]string{policy.SettingRole: {"pod_execution_role_arn"}, policy.SettingSubnets: {"subnet_ids", "subnets"}} {
		if ignores(arguments...) {
			kept.Settings[setting] = earlier.Settings[setting]
		} else if was, had := earlier.Settings[setting]; had && was.Text != kept.Settings[setting].Text {
			return &written
		}
	}
	if kept.Name.Text != earlier.Name.Text || !policy.SameSelectors(&kept, earlier) {
		return &written
	}
	return &kept
}
