// Package tfresource gives meaning to Terraform resources, whether they were
// evaluated from configuration or read from a plan or state.
package tfresource

import (
	"slices"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// Read returns what a root declares: clusters and their profiles, other
// resources, and the Kubernetes objects and Helm releases to read next.
func Read(r input.Root) input.Result {
	b := builder{root: r, clusterNames: map[string]policy.Value{}}
	b.Add(r.Found)
	// Clusters go first, so that a profile can take the name of the one it refers to.
	for _, resource := range r.Resources {
		if IsCluster(resource) {
			b.addCluster(resource)
		}
	}
	hasProfile := slices.ContainsFunc(r.Resources, IsProfile)
	for _, resource := range r.Resources {
		if MakesNodes(resource.Type) && !resource.Data {
			b.addNodeSign(resource)
			if !hasProfile {
				continue // its roles and groups were not read, so no rule could judge it
			}
		}
		switch resource.Type {
		case "aws_eks_fargate_profile":
			b.addProfile(resource, "selector", "subnet_ids", input.SelectorKeys{Namespace: "namespace", Labels: "labels"})
		case "awscc_eks_fargate_profile":
			b.addProfile(resource, "selectors", "subnets", input.SelectorKeys{Namespace: "namespace", Labels: "labels", Key: "key", Value: "value"})
		case "kubernetes_manifest":
			b.addManifest(resource)
		case "kubernetes_annotations":
			b.addAccountRole(resource)
		case "kubectl_manifest":
			b.addKubectlManifest(resource)
		case "argocd_application":
			b.addArgoCD(resource, "Application")
		case "argocd_application_set":
			b.addArgoCD(resource, "ApplicationSet")
		case "helm_release":
			b.addRelease(resource)
		}
		if row := kinds.InTerraform(resource.Type); row != nil && row.Role >= kinds.EKS {
			b.addResource(resource, row)
		} else if row != nil {
			b.addTypedObject(resource, row)
		}
	}
	for _, body := range r.IdleReleases {
		b.claimChart(body)
	}
	b.MayHaveMore(r.MoreProfiles...)
	return b.Result
}

type builder struct {
	input.Result
	root         input.Root
	clusterNames map[string]policy.Value // by address
	unpacker     input.Unpacker
	// settingsUnpacker has a limit of its own, so that roles and the like cannot use up that of the workloads.
	settingsUnpacker input.Unpacker
}

// IsCluster reports whether a resource or data source is an EKS cluster.
func IsCluster(r input.Resource) bool {
	return r.Type == "aws_eks_cluster" || r.Type == "awscc_eks_cluster"
}

// name reads a name that AWS generates if the configuration gives none.
func (b *builder) name(resource input.Resource, argument string) policy.Value {
	node := resource.Body.Get(argument)
	if node.Is(doctree.Null) {
		return policy.Value{Origin: resource.Body, Unknown: &policy.Doubt{
			Kind: policy.AfterApply, Ref: resource.Address + "." + argument,
			Cause: resource.Address + " has no " + argument, Remedy: "set " + argument, Origin: resource.Body,
		}}
	}
	return b.Text(node, argument)
}

func (b *builder) addCluster(resource input.Resource) {
	name := b.name(resource, "name")
	b.clusterNames[resource.Address] = name
	b.Clusters = append(b.Clusters, input.Cluster{Name: name, Ref: resource.Address, Region: resource.Region, Creates: !resource.Data, Nodes: policy.Nodes{Declared: resource.Body}})
	if !resource.Data && resource.Body != nil {
		in := input.ClusterRef{Name: name, Ref: resource.Address, Region: resource.Region}
		b.Addons = append(b.Addons, input.DefaultAddons(resource.Uncertain, in, resource.Body.Get(bootstrapAddons), "false", resource.Body.Span)...)
	}
}

func (b *builder) addProfile(resource input.Resource, selectors, subnets string, keys input.SelectorKeys) {
	body, cluster := resource.Body, b.clusterOf(resource)
	b.Clusters = append(b.Clusters, input.Cluster{Name: cluster.Name, Ref: cluster.Ref, Region: resource.Region, Lifecycle: resource.Lifecycle, Profiles: []*policy.Profile{{
		Name:      b.name(resource, "fargate_profile_name"),
		Selectors: b.Selectors(body.Get(selectors), keys),
		Settings:  input.ProfileSettings(body.Get("pod_execution_role_arn"), body.Get(subnets)),
		Uncertain: resource.Uncertain, Supposed: b.root.Supposed, Address: resource.Address, Replaced: resource.Replaced, Form: formOf(resource), Origin: body,
	}}})
}

func (b *builder) clusterOf(resource input.Resource) input.ClusterRef {
	cluster := input.ClusterRef{Name: b.Text(resource.Body.Get("cluster_name"), "cluster_name"), Ref: resource.ClusterAddress, Region: resource.Region}
	if name, refers := b.clusterNames[cluster.Ref]; refers && !cluster.Name.IsKnown() {
		cluster.Name = name
	}
	return cluster
}

// context is where a resource's objects go. All three providers default to the
// namespace "default", whatever the kubeconfig says.
func (b *builder) context(resource input.Resource) input.Context {
	context := input.Context{Origin: b.root.Dir, Namespace: policy.Known("default"), Uncertain: resource.Uncertain, IsFinal: true}
	if resource.ClusterAddress+resource.ClusterName != "" {
		context.Target = input.Target{By: policy.ByProvider, Name: resource.ClusterName, Ref: resource.ClusterAddress}
	}
	return context
}

func formOf(profile input.Resource) policy.ProfileForm {
	if isCloudControl(profile.Type) {
		return 0
	}
	return policy.TerraformForm
}
