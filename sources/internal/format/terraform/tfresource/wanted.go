package tfresource

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

const bootstrapAddons = "bootstrap_self_managed_addons"

// wantedArguments is for the types that are more than an object of package kinds.
var wantedArguments = map[string][]string{
	"argocd_application":        {"metadata", "spec"},
	"argocd_application_set":    {"metadata", "spec"},
	"aws_eks_cluster":           {"name", bootstrapAddons},
	"data.aws_eks_cluster":      {"name"},
	"awscc_eks_cluster":         {"name", bootstrapAddons},
	"aws_eks_addon":             kinds.AddonArguments,
	"awscc_eks_addon":           kinds.AddonArguments,
	"data.aws_internet_gateway": {"internet_gateway_id"},
	"aws_eks_fargate_profile":   {"fargate_profile_name", "selector"},
	"awscc_eks_fargate_profile": {"fargate_profile_name", "selectors"},
	"kubernetes_manifest":       {"manifest"},
	"kubernetes_annotations":    {"kind", "metadata", "annotations"},
	"kubectl_manifest":          {"yaml_body", "override_namespace"},
	"helm_release":              {"name", "namespace", "chart", "repository", "version", "devel", "disable_webhooks", "values", "reuse_values", "reset_values", "set", "set_list", "set_sensitive", "set_wo", "set_wo_revision", "postrender", "wait"},
}

// Wanted returns the arguments and blocks that matter in a resource of the given
// type, or nil if the type does not matter.
func Wanted(resourceType string, data bool) []string {
	if data {
		return wantedArguments["data."+resourceType]
	}
	wanted, row := slices.Clip(wantedArguments[resourceType]), kinds.InTerraform(resourceType)
	switch {
	case slices.Contains(otherNodeMakers, resourceType):
		return []string{}
	case row == nil:
		return wanted
	case row.Role == kinds.EKS:
		wanted = append([]string{"cluster_name"}, wanted...)
	case row.Role != kinds.Infrastructure:
		wanted = append(wanted, "metadata", "spec")
	}
	for _, field := range row.Fields {
		if isCloudControl(resourceType) {
			field = kinds.SnakeCase(row.Property(field)[0])
		}
		field, _, _ = strings.Cut(field, ".")
		field = cmp.Or(renamedArguments[field], kinds.SnakeCase(field))
		if !slices.Contains(wanted, field) {
			wanted = append(wanted, field)
		}
	}
	return wanted
}

// Keeps reports whether a resource with the given metadata blocks matters. If it does not, its other arguments need no evaluating.
func Keeps(resourceType string, metadata *doctree.Node) bool {
	row := kinds.InTerraform(resourceType)
	return row == nil || row.Keeps(metadata.Scalar("0", "name"))
}

// renamedArguments holds the fields for which the Kubernetes provider has a name of its own.
var renamedArguments = map[string]string{"provisioner": "storage_provisioner"}

// NeedsProfile reports whether resources of a type matter only in a root that has a profile.
func NeedsProfile(resourceType string) bool {
	row := kinds.InTerraform(resourceType)
	return row != nil && row.Role == kinds.Infrastructure
}

// IsProfile reports whether a resource is a Fargate profile.
func IsProfile(r input.Resource) bool { return strings.HasSuffix(r.Type, "_fargate_profile") }

// HasOrder reports whether it matters which profiles a resource waits for.
func HasOrder(r input.Resource) bool {
	return !r.Data && (IsProfile(r) || r.Type == "helm_release" || strings.HasSuffix(r.Type, "_eks_addon"))
}

// AddsTo returns the argument that names the resource to which one of this type adds something, or "".
func AddsTo(resourceType string) string {
	row := kinds.InTerraform(resourceType)
	switch {
	case row == nil || row.AddsTo == "":
		return ""
	case isCloudControl(resourceType):
		return kinds.SnakeCase(row.Property(row.AddsTo)[0])
	}
	return row.AddsTo
}

// isCloudControl reports whether a type is of the provider awscc, whose arguments are CloudFormation's properties.
func isCloudControl(resourceType string) bool { return strings.HasPrefix(resourceType, "awscc_") }
