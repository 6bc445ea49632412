// Package eksctl reads eksctl's ClusterConfig.
package eksctl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// Markers are substrings of which every ClusterConfig holds one.
var Markers = []string{"eksctl.io/v1alpha", `eksctl.io\/v1alpha`}

// Format reads eksctl files.
var Format = input.Format{Read: Read, Markers: Markers, HoldsProfiles: true}

// Read is an [input.Reader].
func Read(doc input.Document) (input.Result, bool) {
	var result input.Result
	if doc.Root.Scalar("kind") != "ClusterConfig" || !strings.HasPrefix(doc.Root.Scalar("apiVersion"), "eksctl.io/") {
		return result, false
	}
	config := doctree.Placeholders(doc.Root)
	cluster := input.Cluster{Name: result.Text(config.Get("metadata", "name"), "the cluster's name"), Region: config.Scalar("metadata", "region"), Nodes: policy.Nodes{Declared: config.Get("metadata", "name")}}
	cluster.Creates = !onlyAddsProfiles(config)

	profiles := result.Expect(config.Get("fargateProfiles"), "fargateProfiles", doctree.List)
	if profiles.Is(doctree.Unknown) {
		cluster.MoreProfiles = append(cluster.MoreProfiles, profiles.Unknown)
	}
	var entries []*doctree.Node
	for i, entry := range profiles.Items() {
		switch entry = result.Expect(entry, "a Fargate profile", doctree.Map); entry.Kind {
		case doctree.Unknown:
			cluster.MoreProfiles = append(cluster.MoreProfiles, entry.Unknown)
		case doctree.Map:
			profile := &policy.Profile{
				Name:      result.Text(entry.Get("name"), "a profile's name"),
				Selectors: result.Selectors(entry.Get("selectors"), input.SelectorKeys{Namespace: "namespace", Labels: "labels"}),
				Settings:  input.ProfileSettings(entry.Get("podExecutionRoleARN"), entry.Get("subnets")),
				Uncertain: doc.Uncertain, Form: policy.EksctlForm, Origin: entry,
			}
			// A known name is the better identity, since entries may be reordered.
			profile.Address = profile.Name.String()
			if !profile.Name.IsKnown() {
				profile.Address = fmt.Sprintf("fargateProfiles[%d]", i)
			}
			cluster.Profiles, entries = append(cluster.Profiles, profile), append(entries, entry)
		}
	}
	result.Clusters = []input.Cluster{cluster}

	addNodeSigns(&result, config)
	addInfrastructure(&result, config, entries)
	addPodIdentities(&result, config.Get("iam"))
	addAddons(&result, config, doc.Uncertain)
	addServiceAccounts(&result, config.Get("iam"))
	return result, true
}

func addPodIdentities(result *input.Result, owner *doctree.Node) {
	for _, entry := range owner.Get("podIdentityAssociations").Items() {
		object := kinds.InTerraform(kinds.PodIdentity).Object(policy.Meta{Source: entry}, nil, func(name string) *doctree.Node {
			return entry.Get(strings.Replace(name, "service_account", "serviceAccountName", 1))
		})
		object.In = input.ClusterRef{Name: result.Clusters[0].Name, Region: result.Clusters[0].Region}
		result.Objects = append(result.Objects, object)
	}
}

// onlyAddsProfiles reports whether a file has nothing but metadata and profiles.
// Such a file is most often for "eksctl create fargateprofile", on a cluster that exists.
func onlyAddsProfiles(config *doctree.Node) bool {
	return config.Get("fargateProfiles") != nil && !slices.ContainsFunc(config.Children, func(member *doctree.Node) bool {
		return !slices.Contains([]string{"apiVersion", "kind", "metadata", "fargateProfiles"}, member.Key)
	})
}

func addNodeSigns(result *input.Result, config *doctree.Node) {
	add := func(kind input.SignKind, isShown bool) {
		if isShown {
			in := input.ClusterRef{Name: result.Clusters[0].Name, Region: result.Clusters[0].Region}
			result.NodeSigns = append(result.NodeSigns, input.NodeSign{Kind: kind, In: in})
		}
	}
	mayHave := func(list *doctree.Node) bool { return len(list.Items()) > 0 || list.Is(doctree.Unknown) }
	auto := config.Get("autoModeConfig", "enabled")
	add(input.NodeGroupSign, mayHave(config.Get("nodeGroups")) || mayHave(config.Get("managedNodeGroups")) || config.Get("remoteNetworkConfig") != nil)
	add(input.AutoModeSign, auto != nil && auto.Scalar() != "false")
	add(input.KarpenterSign, config.Get("karpenter") != nil)
}
