package eksctl

import (
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// addInfrastructure adds the subnets and roles of the profiles, and what those
// are held against. entries holds the entry of each of the cluster's profiles.
func addInfrastructure(result *input.Result, config *doctree.Node, entries []*doctree.Node) {
	if len(entries) == 0 {
		return
	}
	cluster := result.Clusters[0]
	add := func(kind, address string, entry *doctree.Node, fields map[string]*doctree.Node) {
		meta := policy.Meta{Source: entry}
		if entry.Span.Source != nil {
			meta.Origin = entry.Span.Source.File
		}
		object := kinds.InTerraform(kind).Object(meta, nil, func(name string) *doctree.Node { return fields[name] })
		object.Address, object.In = address, input.ClusterRef{Name: cluster.Name, Region: cluster.Region}
		result.Objects = append(result.Objects, object)
	}

	public := map[string]*string{}
	for _, subnet := range config.Get("vpc", "subnets", "public").Items() {
		if id := subnet.Scalar("id"); id != "" {
			public[id] = new("vpc.subnets.public." + subnet.Key)
			add(kinds.Subnet, *public[id], subnet.Get("id"), map[string]*doctree.Node{"public": {Kind: doctree.Bool, Text: "true", Span: subnet.Get("id").Span}})
		}
	}
	name := config.Get("metadata", "name")
	for i, entry := range entries {
		add(kinds.Profile, cluster.Profiles[i].Address, entry, map[string]*doctree.Node{
			"cluster_name":           name,
			"pod_execution_role_arn": cmp.Or(entry.Get("podExecutionRoleARN"), config.Get("iam", "fargatePodExecutionRoleARN")),
			"subnet_ids":             entry.Get("subnets").Rewrite(func(n *doctree.Node) { n.Refers = public[n.Scalar()] }),
		})
	}
	for _, group := range slices.Concat(config.Get("nodeGroups").Items(), config.Get("managedNodeGroups").Items()) {
		add(kinds.NodeGroup, "node group "+group.Scalar("name"), group, map[string]*doctree.Node{
			"cluster_name": name, "node_role_arn": group.Get("iam", "instanceRoleARN"),
		})
	}
}
