package kinds

import (
	"cmp"
	"slices"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// Addon is the kind of an EKS add-on.
const Addon = "aws_eks_addon"

// AddonArguments are those that [ReadAddon] reads besides the row's fields. The two providers spell the associations differently.
var AddonArguments = []string{"addon_version", "configuration_values", "namespace_config", "pod_identity_association", "pod_identity_associations"}

// ReadAddon returns the request for an add-on's workloads. spell gives a tool's name for
// one of Terraform's, and field the resource's argument of that name, or nil.
func ReadAddon(object input.Object, spell func(string) string, field func(string) *doctree.Node, at *doctree.Node) input.Addon {
	addon := input.Addon{
		Context: input.Context{Uncertain: object.Uncertain, Installer: &object.Object}, In: object.In, Name: object.Data.Scalar("addon_name"), At: at.Span,
		Values: field(spell("configuration_values")), Role: field(spell("service_account_role_arn")), Version: field(spell("addon_version")).Value(),
	}
	// It is a block in one provider, and an object everywhere else.
	namespace := field(spell("namespace_config"))
	addon.Namespace = cmp.Or(namespace.Get(spell("namespace")), namespace.Get("0", spell("namespace"))).Value()
	for _, association := range slices.Concat(field(spell("pod_identity_association")).Items(), field(spell("pod_identity_associations")).Items()) {
		if account := association.Get(spell("service_account")); account != nil && association.Uncertain == nil {
			addon.PodIdentities = append(addon.PodIdentities, account)
		}
	}
	return addon
}
