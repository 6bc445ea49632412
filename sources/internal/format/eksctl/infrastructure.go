package eksctl

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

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

	// subnets holds the address of each, by its id and by its key.
	subnets := map[string]*string{}
	for _, topology := range []string{"private", "public"} {
		for _, subnet := range config.Get("vpc", "subnets", topology).Items() {
			address, id := "vpc.subnets."+topology+"."+subnet.Key, subnet.Get("id")
			place := cmp.Or(id, subnet)
			public := &doctree.Node{Kind: doctree.Bool, Text: strconv.FormatBool(topology == "public"), Span: place.Span}
			add(kinds.Subnet, address, place, map[string]*doctree.Node{"public": public, "subnet_id": id})
			subnets[subnet.Key], subnets[id.Scalar()] = &address, &address
		}
	}
	delete(subnets, "")
	name := config.Get("metadata", "name")
	if mode := config.Get("accessConfig", "authenticationMode"); strings.HasPrefix(mode.Scalar(), "API") {
		access := &doctree.Node{Kind: doctree.Map, Children: []*doctree.Node{mode.Keyed("authentication_mode")}, Span: mode.Span}
		add(kinds.Cluster, "accessConfig", mode, map[string]*doctree.Node{"access_config": access})
	}
	for i, entry := range entries {
		add(kinds.Profile, cluster.Profiles[i].Address, entry, map[string]*doctree.Node{
			"cluster_name":           name,
			"pod_execution_role_arn": cmp.Or(entry.Get("podExecutionRoleARN"), config.Get("iam", "fargatePodExecutionRoleARN")),
			"subnet_ids":             entry.Get("subnets").Rewrite(func(n *doctree.Node) { n.Refers = subnets[n.Scalar()] }),
		})
	}
	for _, group := range slices.Concat(config.Get("nodeGroups").Items(), config.Get("managedNodeGroups").Items()) {
		add(kinds.NodeGroup, "node group "+group.Scalar("name"), group, map[string]*doctree.Node{
			"cluster_name": name, "node_role_arn": group.Get("iam", "instanceRoleARN"),
		})
	}
}
