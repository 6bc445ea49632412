package terraform

import (
	"cmp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/published"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// provider returns the block that configures a provider such as "aws" or "aws.west"
// for this instance, and the instance that holds the block. It returns nil if there is none.
func (m *instance) provider(name string) (*instance, *config.Block) {
	if passed := m.passedProviders()[name]; passed != "" {
		return m.caller.provider(passed)
	}
	if block := m.module.Providers[name]; block != nil {
		return m, block
	}
	if m.caller == nil || strings.Contains(name, ".") {
		return nil, nil
	}
	return m.caller.provider(name)
}

// passedProviders maps the provider names of a module to those of its caller.
func (m *instance) passedProviders() map[string]string {
	if m.call == nil {
		return nil
	}
	passed := map[string]string{}
	if object, isObject := m.call.Arguments["providers"].Syntax.(*hclsyntax.ObjectConsExpr); isObject {
		for _, item := range object.Items {
			passed[config.Address(item.KeyExpr)] = config.Address(item.ValueExpr)
		}
	}
	return passed
}

// providerArgument evaluates an argument of the provider of a resource, or returns nil.
func (m *instance) providerArgument(resource *config.Declaration, argument string) *lang.Value {
	name, _, _ := strings.Cut(resource.Labels[0], "_")
	if chosen, set := resource.Arguments["provider"]; set {
		name = config.Address(chosen.Syntax)
	}
	owner, block := m.provider(name)
	if block == nil {
		return nil
	}
	path := owner.prefix + "provider." + block.Labels[0] + "." + cmp.Or(block.Literal("alias"), "default") + "." + argument
	return m.once(path, block.At, func() *lang.Value {
		// Helm's provider keeps its connection in a block, or since version 3 in an object.
		if connection, set := block.Arguments["kubernetes"]; set {
			return m.Attribute(m.Eval(connection, owner.scope(), path), argument)
		}
		return owner.member(cmp.Or(block.Block("kubernetes"), block), argument, owner.scope(), path)
	})
}

// region returns the AWS region of a resource, if it is known.
func (m *instance) region(d *config.Declaration, rep *repetition) string {
	region := m.member(d.Block, "region", rep.scope, rep.address)
	if region == nil || region.Kind == lang.Null {
		region = m.providerArgument(d, "region")
	}
	if region == nil || region.Kind != lang.String || region.IsSecret() {
		return ""
	}
	return region.Text
}

var (
	otherClusterTypes = []string{
		"azurerm_kubernetes_cluster", "google_container_cluster", "digitalocean_kubernetes_cluster", "linode_lke_cluster",
		"oci_containerengine_cluster", "scaleway_k8s_cluster", "civo_kubernetes_cluster", "kind_cluster",
	}
	otherClusterModules = []string{"azure/aks/", "terraform-azurerm-aks", "avm-res-containerservice-managedcluster", "/kubernetes-engine/google", "terraform-google-kubernetes-engine"}
)

// findOtherClusters returns the addresses, within their modules, of the Kubernetes clusters that are not EKS.
func (r *root) findOtherClusters() (addresses []string) {
	for module := range r.adopted {
		for _, resource := range module.Resources {
			if slices.Contains(otherClusterTypes, resource.Labels[0]) {
				addresses = append(addresses, resource.Address)
			}
		}
		for _, call := range module.Calls {
			source := published.Canonical(call.Literal("source"))
			if slices.ContainsFunc(otherClusterModules, func(name string) bool { return strings.Contains(source, name) }) {
				addresses = append(addresses, call.Address)
			}
		}
	}
	return addresses
}

// isForOtherCloud reports whether the provider of a Kubernetes resource takes its host from such a cluster.
func (m *instance) isForOtherCloud(resource *config.Declaration) bool {
	others := m.otherClusters()
	if len(others) == 0 {
		return false
	}
	attribute := "." + tfresource.BlockAddress(m.hostAttribute(resource))
	return slices.ContainsFunc(others, func(address string) bool { return strings.Contains(attribute, "."+address+".") })
}

// hostAttribute returns the attribute or output from which the provider of a resource takes its host,
// such as "aws_eks_cluster.a.endpoint", or "".
func (m *instance) hostAttribute(resource *config.Declaration) string {
	host := m.providerArgument(resource, "host")
	if host == nil || !host.Why.Is(policy.AfterApply, policy.Remote) {
		return ""
	}
	return host.Why.Ref
}

// addProvider gives a resource its region or its cluster, or clears one that goes to another cloud.
func (m *instance) addProvider(index int, d *config.Declaration, rep *repetition) {
	switch resource := &m.Resources[index]; {
	case strings.HasPrefix(resource.Type, "aws"):
		resource.Region = m.region(d, rep)
	case m.isForOtherCloud(d):
		m.addIdleRelease(d)
		*resource = input.Resource{}
	default:
		resource.ClusterAddress, resource.ClusterName = m.hostCluster(d), m.namedCluster(d)
	}
}

// hostCluster returns the address of the one cluster from which the provider of a resource takes its host, or "".
func (m *instance) hostCluster(d *config.Declaration) (found string) {
	attribute := m.hostAttribute(d)
	if attribute == "" {
		return ""
	}
	// The host is an attribute of the cluster, or an output of the module that makes it.
	owner := attribute[:max(strings.LastIndexByte(attribute, '.'), 0)]
	owner = cmp.Or(m.lookups[owner], owner)
	for _, cluster := range m.clusters() {
		if cluster == owner {
			return owner
		} else if strings.HasPrefix(cluster, owner+".") {
			if found != "" {
				return ""
			}
			found = cluster
		}
	}
	return found
}

func (r *root) findClusters() (addresses []string) {
	for _, resource := range r.Resources {
		if strings.HasSuffix(resource.Type, "_eks_cluster") {
			addresses = append(addresses, resource.Address)
		}
	}
	return addresses
}

// namedCluster returns the name for which the provider of a resource asks AWS for a token, or that its context has.
func (m *instance) namedCluster(d *config.Declaration) string {
	if context := m.providerArgument(d, "config_context"); context != nil && context.Kind == lang.String && !context.IsSecret() {
		if _, name, isARN := strings.Cut(context.Text, ":cluster/"); isARN {
			return name
		}
	}
	exec := m.providerArgument(d, "exec")
	if exec != nil && exec.IsSequence() && len(exec.Items()) > 0 {
		exec = exec.Items()[0].Value
	}
	if exec == nil {
		return ""
	}
	if args := m.Attribute(exec, "args"); args != nil && args.IsSequence() {
		items := args.Items()
		for i := 1; i < len(items); i++ {
			if flag := items[i-1].Value.Text; (flag == "--cluster-name" || flag == "-i") && items[i].Value.Kind == lang.String && !items[i].Value.IsSecret() {
				return items[i].Value.Text
			}
		}
	}
	return ""
}

// isOtherCloud reports whether the root has a Kubernetes cluster that is not EKS, and nothing of EKS.
func (r *root) isOtherCloud() bool {
	// A kind cluster stands in for the real one, and gets the same workloads.
	isCloud := func(address string) bool { return !strings.HasPrefix(address, "kind_cluster.") }
	return slices.ContainsFunc(r.otherClusters(), isCloud) && len(r.MoreProfiles) == 0 &&
		!slices.ContainsFunc(r.Resources, func(resource input.Resource) bool { return strings.Contains(resource.Type, "_eks_") })
}
