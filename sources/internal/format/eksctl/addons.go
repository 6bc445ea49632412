package eksctl

import (
	"cmp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

var madeRole = &policy.Doubt{
	Kind: policy.AfterApply, Ref: "the role of an add-on",
	Cause: "eksctl makes the role", Remedy: "name a role",
}

func addAddons(result *input.Result, config *doctree.Node, uncertain *policy.Doubt) {
	in := input.ClusterRef{Name: result.Clusters[0].Name, Region: result.Clusters[0].Region}
	off := config.Get("addonsConfig", "disableDefaultAddons")
	if auto := config.Get("autoModeConfig", "enabled"); auto.Scalar() == "true" {
		off = auto // there, DNS is no workload of the cluster
	}
	result.Addons = input.DefaultAddons(uncertain, in, off, "true", cmp.Or(config.Get("metadata", "name"), config).Span)
	for _, entry := range config.Get("addons").Items() {
		addPodIdentities(result, entry)
		addon := input.Addon{
			Context: input.Context{Uncertain: uncertain, Namespace: entry.Get("namespaceConfig", "namespace").Value()}, In: in,
			Name: entry.Get("name").Value(), At: cmp.Or(entry.Get("name"), entry).Span,
			Values: entry.Get("configurationValues"), Role: entry.Get("serviceAccountRoleARN"), Version: entry.Get("version").Value(),
		}
		// eksctl goes by the first of these. With the last two, it attaches the policies that EKS recommends.
		usual := firstOn(entry.Get("useDefaultPodIdentityAssociations"), config.Get("addonsConfig", "autoApplyPodIdentityAssociations"))
		switch {
		case addon.Role != nil, len(entry.Get("podIdentityAssociations").Items()) > 0:
		case firstOn(entry.Get("attachPolicyARNs"), entry.Get("attachPolicy"), entry.Get("wellKnownPolicies")) != nil:
			addon.Role = doctree.NewUnknown(madeRole, entry.Span)
		case usual.Scalar() == "true":
			addon.UsualPodIdentity = usual
		case firstOn(config.Get("iam", "withOIDC")) != nil:
			addon.Role = doctree.NewUnknown(madeRole, entry.Span)
		}
		result.Addons = append(result.Addons, addon)
	}
}

// firstOn returns the first setting that is written and is not false, or nil.
func firstOn(settings ...*doctree.Node) *doctree.Node {
	for _, setting := range settings {
		if !setting.Is(doctree.Null) && setting.Text != "false" {
			return setting
		}
	}
	return nil
}

// addServiceAccounts adds those that eksctl makes, or annotates with a role if they are there.
func addServiceAccounts(result *input.Result, iam *doctree.Node) {
	for _, entry := range iam.Get("serviceAccounts").Items() {
		if entry.Scalar("roleOnly") == "true" {
			continue
		}
		metadata := (*doctree.Node)(nil).With(doctree.NewUnknown(madeRole, entry.Span), "annotations", policy.RoleAnnotation)
		meta := policy.Meta{Name: entry.Get("metadata", "name").Value(), Namespace: entry.Get("metadata", "namespace").Value(), Source: entry}
		if meta.Namespace.Is("") {
			meta.Namespace = policy.Known("default")
		}
		account := kinds.InKubernetes("v1", "ServiceAccount").Object(meta, nil, func(string) *doctree.Node { return metadata })
		result.Objects = append(result.Objects, account)
	}
}
