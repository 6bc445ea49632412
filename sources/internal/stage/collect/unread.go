package collect

import (
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/assign"
)

// addUnread records all that a part could not read. Of a part that is set aside, it records only that.
func (c *collector) addUnread(d *assign.Deployment, isSetAside bool) {
	doubts := slices.Concat(d.Unresolved, d.Unchecked)
	if len(d.Unit.Parts) > 0 && d.Part == d.Unit.Parts[0] {
		doubts = append(doubts, d.Unit.Unfetched...)
	}
	unread := policy.Unread{Namespaces: namespacesOf(d)}
	for _, owner := range d.Clusters {
		if cluster := c.filled[owner]; cluster != nil {
			unread.Clusters = append(unread.Clusters, cluster)
		}
	}
	for _, why := range doubts {
		if why == policy.Malformed || why.Is(policy.StaleDigest) {
			continue // the first has a problem to stand for it, and the second was read
		}
		unread.Why, unread.At, unread.Digest = why, policy.Locate(why.Origin), d.Unit.DigestOf(why)
		if isSetAside {
			unread.Why = d.Doubts.Find(policy.SetAside)
		}
		c.inventory.Unread = append(c.inventory.Unread, unread)
	}
}

// addStray records the workloads that go to no cluster: those of another cloud, or of an environment that has no cluster here.
func (c *collector) addStray(d *assign.Deployment) {
	isDefaults := d.Unit.Kind == input.ChartUnit && d.Unit.Environment == nil && c.Assigner.HasOwnValues(d.Unit)
	if len(d.Workloads) == 0 || isDefaults || c.Grouping.Options.Cluster != "" {
		return
	}
	what := cmp.Or(d.Workloads[0].Origin, d.Unit.Name)
	title := what
	if what == "." {
		title = "what the top directory deploys"
	}
	why := &policy.Doubt{
		Kind: policy.SetAside, Ref: what,
		Cause: title + " seems meant for none of the clusters that were read", Remedy: "name its cluster in .fargatelint.yaml",
		Origin: policy.Location{File: d.Unit.Name},
	}
	for _, w := range d.Workloads {
		c.inventory.Unread = append(c.inventory.Unread, policy.Unread{Why: why, At: w.Locate(), Digest: w.Digest})
	}
}
