package group

import "slices"

// joinByName makes one cluster of all that use a name in one region, unless two of them create
// it or share a profile name: then they are different clusters, and stay apart.
func joinByName(clusters []*Cluster) []*Cluster {
	regions := map[string][]string{}
	for _, c := range clusters {
		if known := regions[c.Name.Text]; c.IsNamed() && c.region != "" && !slices.Contains(known, c.region) {
			regions[c.Name.Text] = append(known, c.region)
		}
	}
	// The environments of one root are in different accounts if they use one name.
	environments, isReused := map[[2]string]*Cluster{}, map[string]bool{}
	for _, c := range clusters {
		if c.Environment != nil && len(c.Units) > 0 {
			key := [2]string{c.Name.Text, c.Units[0].Name}
			isReused[c.Name.Text] = isReused[c.Name.Text] || environments[key] != nil && environments[key].Environment.Name != c.Environment.Name
			environments[key] = c
		}
	}
	namesakes := map[[3]string][]*Cluster{}
	for _, c := range clusters {
		key := [3]string{c.Name.Text}
		if isReused[c.Name.Text] && c.Environment != nil {
			key[2] = c.Environment.Name
		}
		if len(regions[c.Name.Text]) > 1 {
			key[1] = c.region // so one whose region is not known joins neither
		}
		if c.IsNamed() {
			namesakes[key] = append(namesakes[key], c)
		}
	}
	joined := map[*Cluster]bool{}
	for _, group := range namesakes {
		if clash(group) {
			// A root that only looks the name up is for one of the others, and is no cluster itself.
			others := Filter(group, func(c *Cluster) bool { return !c.isOnlyLookedUp() })
			for _, lookup := range Filter(group, (*Cluster).isOnlyLookedUp) {
				for _, c := range others {
					c.absorb(lookup)
					joined[lookup] = true
				}
			}
			continue
		}
		for _, other := range group[1:] {
			group[0].absorb(other)
			joined[other] = true
		}
	}
	return slices.DeleteFunc(clusters, func(c *Cluster) bool { return joined[c] })
}

func clash(group []*Cluster) bool {
	creators, declaredBy := 0, map[string]*Cluster{}
	for _, c := range group {
		if c.isApart && slices.ContainsFunc(group, func(other *Cluster) bool { return other != c && other.isApart && other.Units[0] == c.Units[0] }) {
			return true
		}
		if c.Created {
			creators++
		}
		for _, profile := range c.Profiles {
			if other := declaredBy[profile.Name.Text]; profile.Name.IsKnown() && other != nil && other != c {
				return true
			} else if profile.Name.IsKnown() {
				declaredBy[profile.Name.Text] = c
			}
		}
	}
	return creators > 1
}
