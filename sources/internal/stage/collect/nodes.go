package collect

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/workspace"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
	"github.com/fargatelint/fargatelint/sources/internal/limits/lazy"
	"github.com/fargatelint/fargatelint/sources/internal/stage/assign"
	"github.com/fargatelint/fargatelint/sources/internal/stage/group"
)

// addNodeSigns gives a part's signs to each cluster that they may be for. A node group
// counts wherever it lies, if the name of its cluster is the same or is not known.
func (c *collector) addNodeSigns(d *assign.Deployment) {
	for _, sign := range d.NodeSigns {
		owners := d.Clusters
		if !sign.In.Name.Is("") || sign.In.Ref != "" {
			owners = c.mayBeMeant(d, sign.In)
		}
		for _, owner := range owners {
			c.signs[owner] = append(c.signs[owner], sign)
		}
	}
}

// mayBeMeant returns the cluster that a part both creates and refers to, or else all that the reference may be to.
func (c *collector) mayBeMeant(d *assign.Deployment, ref input.ClusterRef) []*group.Cluster {
	own := group.Filter(d.Clusters, func(owner *group.Cluster) bool {
		return owner.Created && slices.Contains(owner.Units, d.Unit) && owner.IsMeant(d.Unit, ref)
	})
	if len(own) > 0 && d.Unit.Kind == input.RootUnit {
		return own
	}
	return group.Filter(c.Grouping.Clusters, func(other *group.Cluster) bool { return other.MayBeMeant(ref) })
}

// evidence is all that the inputs show of one cluster's nodes.
type evidence struct {
	hasGroup, hasAutoMode, hasKarpenter, hasNodeRole bool
	unread                                           *policy.Doubt
}

// nodesOf works out what could run a pod that no profile takes. What the user says stands.
func (c *collector) nodesOf(from *group.Cluster, cluster *policy.Cluster) policy.Nodes {
	var seen evidence
	seen.addSigns(c.signs[from])
	seen.addObjects(cluster.Objects)
	seen.addWorkloads(cluster.Workloads)
	nodes := cluster.Nodes
	nodes.HasAutoMode = seen.hasAutoMode
	isPublished := nodes.Kind != "" // by the repository that creates it, which saw more than we do
	switch {
	case nodes.IsStated:
	case seen.hasGroup || seen.hasAutoMode || !cluster.Created && !isPublished || nodes.Kind == policy.SomeNodes:
		nodes.Kind = policy.SomeNodes
	case seen.hasKarpenter || nodes.Kind == policy.KarpenterNodes || c.speaksOfKarpenter(from):
		nodes.Kind = policy.KarpenterNodes
		if seen.unread != nil || c.unreadSource(cluster) != nil {
			nodes.Kind = policy.SomeNodes
		}
	case seen.hasNodeRole || slices.ContainsFunc(cluster.Objects, showsNodeRole):
		nodes.Kind = policy.SomeNodes // only now, since Karpenter's nodes have a role too
	default:
		nodes.Kind, nodes.Unread = policy.NoNodesInferred, cmp.Or(seen.unread, c.unreadSource(cluster))
		if nodes.Unread != nil || withoutScripted(cluster).TakesCoreDNS() != policy.Yes || cluster.Nodes.Kind == policy.MaybeNoNodes {
			nodes.Kind = policy.MaybeNoNodes
		}
	}
	return nodes
}

// withoutScripted returns a cluster less the profiles that only a command makes, since no error may rest on those.
func withoutScripted(cluster *policy.Cluster) *policy.Cluster {
	declared := *cluster
	declared.Profiles = slices.DeleteFunc(slices.Clone(cluster.Profiles), func(p *policy.Profile) bool { return p.Scripted != nil })
	return &declared
}

func (e *evidence) addSigns(signs []input.NodeSign) {
	for _, sign := range signs {
		e.hasGroup = e.hasGroup || sign.Kind == input.NodeGroupSign
		e.hasAutoMode = e.hasAutoMode || sign.Kind == input.AutoModeSign
		e.hasKarpenter = e.hasKarpenter || sign.Kind == input.KarpenterSign
		e.hasNodeRole = e.hasNodeRole || sign.Kind == input.NodeRoleSign
		e.unread = cmp.Or(e.unread, sign.Why)
	}
}

func (e *evidence) addObjects(objects []*policy.Object) {
	for _, o := range objects {
		switch o.Kind {
		case kinds.Cluster:
			e.hasAutoMode = e.hasAutoMode || mayBeOn(o.Data.Get("compute_config"))
		case "NodePool", "Provisioner":
			isAuto := o.Data.Scalar("spec", "template", "spec", "nodeClassRef", "group").Is("eks.amazonaws.com")
			e.hasAutoMode, e.hasKarpenter = e.hasAutoMode || isAuto, e.hasKarpenter || !isAuto
		case kinds.Module:
			// Terraform gives a sign for a module. These stand for a nested stack, or for what a fault kept from being read.
			isTerraformModule := strings.HasPrefix(o.Address, "module.")
			if !isTerraformModule && e.unread == nil {
				e.unread = &policy.Doubt{Kind: policy.Unreadable, Ref: o.Address, Cause: cmp.Or(o.Address, "part of its root") + " could not be read", Origin: o.Source}
			}
		}
	}
}

// mayBeOn reports whether a compute_config, written as a block or as a list of one, may turn Auto Mode on.
func mayBeOn(config *policy.Data) bool {
	return slices.ContainsFunc([]policy.Value{config.Scalar("enabled"), config.Scalar("0", "enabled")}, func(enabled policy.Value) bool {
		return !enabled.Is("") && !enabled.Is("false")
	})
}

// showsNodeRole looks through an object, unless it is of a kind that [evidence.addObjects] reads.
func showsNodeRole(o *policy.Object) bool {
	return !slices.Contains([]string{kinds.Cluster, kinds.Module, "NodePool", "Provisioner"}, o.Kind) && namesNodeRole(o.Data)
}

// namesNodeRole finds the policy that nodes need, or the user name under which aws-auth admits them.
func namesNodeRole(d *policy.Data) bool {
	if d == nil {
		return false
	}
	text := d.Value.Spelling() // the user name is written {{EC2PrivateDNSName}}, which reads as a placeholder
	return strings.Contains(text, "AmazonEKSWorkerNode") || strings.Contains(text, "EC2PrivateDNSName") || slices.ContainsFunc(d.Items, namesNodeRole)
}

func (e *evidence) addWorkloads(workloads []*policy.Workload) {
	for _, w := range workloads {
		e.hasGroup = e.hasGroup || w.Observed() && w.Phase == "Running" && !w.IsOnFargate()
		e.hasKarpenter = e.hasKarpenter || !w.FromCluster && strings.Contains(w.Name.Text, "karpenter") || w.IsKarpenter()
	}
}

var karpenterText = lazy.Regexp(`(?im)^[^#\n]*karpenter`)

// speaksOfKarpenter goes by the files that declare a cluster. A profile, a role or
// a discovery tag for Karpenter shows that it is installed, if only from another repository.
func (c *collector) speaksOfKarpenter(cluster *group.Cluster) bool {
	for _, u := range cluster.Units {
		dirs := workspace.SetOf(append([]string{u.Dir()}, u.Modules...))
		for _, name := range u.Used {
			if dirs[path.Dir(name)] && karpenterText().Match(c.Tree.KeptText(name)) {
				return true
			}
		}
	}
	return false
}

// unreadSource returns something unread that may make nodes: a source of the cluster's profiles, or a malformed file. It may be nil.
func (c *collector) unreadSource(cluster *policy.Cluster) *policy.Doubt {
	if len(cluster.MoreProfiles) > 0 {
		return cluster.MoreProfiles[0]
	}
	for _, unread := range c.inventory.Unread {
		if unread.Why.Is(policy.Unsupported) && slices.Contains(unread.Clusters, cluster) && slices.Contains(c.inventory.Unresolved, unread.Why) {
			return unread.Why
		}
	}
	for _, problem := range c.inventory.Problems {
		if file := policy.Locate(problem.Origin).File; nodeGroupText().Match(c.Tree.KeptText(file)) {
			return &policy.Doubt{Kind: policy.Invalid, Ref: file, Cause: file + " is malformed, and speaks of nodes", Origin: problem.Origin}
		}
	}
	return nil
}

var nodeGroupText = lazy.Regexp(`(?i)node.?group|auto.?scaling.?group`)
