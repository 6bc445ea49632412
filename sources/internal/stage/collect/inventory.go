// Package collect is the last stage. It gives each cluster the workloads and objects that are deployed to it.
package collect

import (
	"cmp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/stage/assign"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
	"github.com/fargatelint/fargatelint/sources/internal/stage/read"
)

// Sources are what an inventory is made of.
type Sources struct {
	Grouping    *group.Grouping
	Assigner    *assign.Assigner
	Deployments []assign.Deployment
	// Live is what was listed from a cluster.
	Live input.Result
	Tree *filetext.Tree
	// ProfilesOf gives each cluster other profiles than were read, unless it is nil.
	ProfilesOf func(*policy.Cluster) []*policy.Profile
}

// A collector fills an inventory, part by part.
type collector struct {
	Sources
	inventory *policy.Inventory
	// filled holds the new value of each cluster that the user asks about.
	filled map[*group.Cluster]*policy.Cluster
	// problems holds the index of each, since a module or a base that many share is reported once.
	problems map[[2]string]int
	// signs holds the signs of nodes that count for each cluster.
	signs map[*group.Cluster][]input.NodeSign
	// unparsed are the malformed files that something deploys to Fargate.
	unparsed []string
	// byCommand holds the workloads that a command deploys.
	byCommand map[*policy.Workload]bool
}

// Inventory returns the clusters with their workloads and objects.
func Inventory(from Sources) *policy.Inventory {
	g := from.Grouping
	c := collector{
		Sources: from, filled: map[*group.Cluster]*policy.Cluster{}, problems: map[[2]string]int{}, byCommand: map[*policy.Workload]bool{},
		signs:     map[*group.Cluster][]input.NodeSign{},
		inventory: &policy.Inventory{Ignores: from.Tree.Ignores(), Problems: slices.Clone(g.Problems)},
	}
	for _, cluster := range g.Chosen() {
		c.filled[cluster] = c.start(cluster)
		c.inventory.Clusters = append(c.inventory.Clusters, c.filled[cluster])
	}
	for _, why := range g.Unchecked {
		at := policy.Locate(why.Origin)
		c.inventory.Unread = append(c.inventory.Unread, policy.Unread{Why: why, At: at, Digest: policy.Digest(0).With(from.Tree.Digest(at.File))})
	}
	for i := range from.Deployments {
		c.add(&from.Deployments[i])
	}
	c.add(&assign.Deployment{
		Part: &read.Part{Result: from.Live}, Unit: &read.Unit{BearsOnFargate: true}, Scope: g.Scopes[len(g.Scopes)-1], Clusters: g.LiveCandidates(),
	})
	c.relateUnparsed()
	for _, cluster := range c.inventory.Clusters {
		cluster.Workloads = withoutRedeployed(cluster.Workloads, c.byCommand)
		cluster.Workloads, cluster.WorkloadsIn = distinct(cluster.Workloads), slices.Compact(cluster.WorkloadsIn)
	}
	for from, cluster := range c.filled {
		cluster.Nodes = c.nodesOf(from, cluster)
	}
	return c.inventory
}

// start returns a copy of a cluster, to be filled.
func (c *collector) start(from *group.Cluster) *policy.Cluster {
	cluster := *from.Cluster
	if c.ProfilesOf != nil {
		cluster.Profiles = slices.Clone(c.ProfilesOf(from.Cluster))
		policy.SortProfiles(cluster.Profiles)
	}
	for _, u := range from.Units {
		cluster.Digest += u.Digest
		cluster.DeclaredIn = append(cluster.DeclaredIn, c.Grouping.Options.Title(u.Name))
	}
	return &cluster
}

func (c *collector) add(d *assign.Deployment) {
	if d.DisplacedBy != nil && !leavesFargate(d) {
		return
	}
	isSetAside := d.Doubts.Has(policy.SetAside)
	// Its faults count if they could change what its clusters run on Fargate.
	matters := d.IsNamed() || !isSetAside && c.mayTake(d)
	c.addProblems(d, matters)
	c.addNodeSigns(d)
	if !isSetAside {
		c.addObjects(d)
	}
	workloads, ignores := deploy(d)
	for i := 0; d.IsByCommand && i < len(workloads); i++ {
		c.byCommand[workloads[i]] = true
	}
	isWanted := false
	for _, owner := range d.Clusters {
		cluster := c.filled[owner]
		if cluster == nil {
			continue
		}
		isWanted = true
		cluster.Workloads = append(cluster.Workloads, workloads...)
		if d.Unit.Name != "" && slices.ContainsFunc(workloads, isDeclared) {
			cluster.WorkloadsIn = append(cluster.WorkloadsIn, d.Unit.Name)
		}
	}
	if len(d.Clusters) == 0 {
		c.addStray(d)
	}
	if !isWanted {
		return
	}
	c.addUnread(d, isSetAside)
	c.inventory.Ignores = append(c.inventory.Ignores, ignores...)
	for _, why := range d.Unresolved {
		if d.Namespaces != nil && !c.mayTake(d) {
			why = why.Harmless()
		}
		if matters || why.IsFailedFetch() {
			c.inventory.Unresolved = append(c.inventory.Unresolved, why)
		}
	}
}

func isDeclared(w *policy.Workload) bool { return w.Assumed == nil || !w.Assumed.Default }

// deploy returns copies of a part's workloads that have their namespace and their doubts, and its ignores for those copies.
func deploy(d *assign.Deployment) ([]*policy.Workload, []policy.Ignore) {
	workloads := make([]*policy.Workload, len(d.Workloads))
	copies := map[*policy.Workload]*policy.Workload{}
	for i, read := range d.Workloads {
		w := *read
		w.By = d.By
		if w.FromCluster {
			w.Doubts = w.Doubts.With(d.Doubts.Find(policy.GuessedCluster)) // it exists, wherever its dump lies
		} else {
			w.Doubts = w.Doubts.With(d.Doubts...)
		}
		if w.Namespace.Is("") {
			w.Namespace = policy.Known(d.Scope.Namespace)
			w.Doubts = w.Doubts.With(policy.AssumedNamespace(d.Scope.Namespace))
		}
		if !w.FromCluster {
			w.Namespace = orPlaceholder(w.Namespace, w.Source)
		}
		workloads[i] = &w
		if len(d.Ignores) > 0 {
			copies[read] = &w
		}
	}
	ignores := slices.Clone(d.Ignores)
	for i, ignore := range ignores {
		ignores[i].Workload = cmp.Or(copies[ignore.Workload], ignore.Workload)
	}
	return workloads, ignores
}

// addObjects gives each cluster its own copy of the objects that belong to it.
func (c *collector) addObjects(d *assign.Deployment) {
	for _, found := range d.Objects {
		for _, owner := range c.Assigner.ReferredTo(d.Unit, found.In, d.Clusters) {
			cluster, object := c.filled[owner], found.Object
			if cluster == nil {
				continue
			}
			if found.Namespaced && object.Namespace.Is("") {
				object.Namespace = policy.Known(d.Scope.Namespace)
			}
			// A ConfigMap has errors of its own. Other objects only explain the workloads, and a doubt would hide them from the rules.
			if object.Kind == "ConfigMap" && object.Uncertain == nil {
				object.Uncertain = d.Doubts.Find(policy.MayNotExist)
			}
			cluster.Objects = append(cluster.Objects, &object)
		}
	}
}

// namespacesOf returns those of a part's unread workloads, as in [policy.Unread].
func namespacesOf(d *assign.Deployment) []policy.Value {
	namespaces := slices.Clone(d.Namespaces)
	for i, namespace := range namespaces {
		if namespace.Is("") {
			namespace = policy.Known(d.Scope.Namespace)
		}
		namespaces[i] = orPlaceholder(namespace, nil)
	}
	return namespaces
}

// orPlaceholder makes an unknown of a text that cannot name a namespace, such as SET_AT_DEPLOY.
func orPlaceholder(namespace policy.Value, object policy.Locator) policy.Value {
	text := namespace.Text
	if text != strings.ToUpper(text) {
		text = strings.ToLower(text) // Shop is a slip, which near-miss reports
	}
	if !namespace.IsKnown() || len(validation.IsDNS1123Label(text)) == 0 {
		return namespace
	}
	origin := cmp.Or(namespace.Origin, object)
	return policy.Value{Origin: namespace.Origin, Unknown: &policy.Doubt{
		Kind: policy.Placeholder, Ref: namespace.String(),
		Cause:  namespace.String() + " cannot be a namespace, so it is taken to be filled in later",
		Remedy: "correct it, or fill it in first and pipe the result in: ... | fargatelint check . -", Origin: origin,
	}}
}

// mayTake reports whether the unread workloads of a part could matter to Fargate in its clusters.
func (c *collector) mayTake(d *assign.Deployment) bool {
	namespaces := namespacesOf(d)
	return slices.ContainsFunc(d.Clusters, func(owner *group.Cluster) bool {
		tried := c.filled[owner]
		return owner.MayTake(namespaces) || tried != nil && c.ProfilesOf != nil && tried.MayTake(namespaces)
	})
}
