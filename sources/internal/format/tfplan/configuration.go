package tfplan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// A configuration holds a plan's outline of each resource, output and module block, by address. It has no locals.
type configuration map[string]*doctree.Node

func indexConfiguration(root *doctree.Node) configuration {
	config := configuration{}
	var index func(module *doctree.Node, prefix string)
	index = func(module *doctree.Node, prefix string) {
		for _, resource := range module.Get("resources").Items() {
			config[prefix+resource.Scalar("address")] = resource
		}
		for _, output := range module.Get("outputs").Items() {
			config[prefix+"output."+output.Key] = output
		}
		for _, call := range module.Get("module_calls").Items() {
			config[prefix+"module."+call.Key] = call
			index(call.Get("module"), prefix+"module."+call.Key+".")
		}
	}
	index(root, "")
	return config
}

func (c configuration) expressions(address string) *doctree.Node {
	return c.block(address).Get("expressions")
}

func (c configuration) block(address string) *doctree.Node {
	return c[tfresource.BlockAddress(address)]
}

// unmarkOmitted clears the unknowns of an AWS resource that stand for an argument which is left out.
// The provider fills those in after the apply, from AWS's defaults and from other resources.
func unmarkOmitted(unknown *mask, block *doctree.Node) {
	for _, key := range []string{
		"access_config", "compute_config", "enable_dns_hostnames", "ingress", "inline_policy", "managed_policy_arns", "route", "source_security_group_id",
	} {
		if block != nil && block.Get("expressions", key) == nil && unknown.at(key).isWhole() {
			delete(unknown.below, key)
		}
	}
}

// unmarkDefaults clears the unknowns that only stand for a default of the
// cluster: the Kubernetes provider plans these fields as unknown when the
// configuration leaves them out. The outline has no dynamic blocks, so other
// fields that it lacks may well be set.
func unmarkDefaults(unknown *mask, block *doctree.Node) {
	if !block.Is(doctree.Map) {
		return
	}
	defaulted := []string{
		"replicas", "labels", "resources", "limits", "requests", "restart_policy", "service_account_name", "node_name",
		"scheduler_name", "storage_class_name", "volume_name", "ingress_class_name", "host_network", "host_pid", "host_ipc",
	}
	for key, below := range unknown.below {
		written := block.Get(key)
		if written == nil && below.whole && slices.Contains(defaulted, key) {
			delete(unknown.below, key)
		}
		// With a dynamic block among the others, the indexes do not line up.
		if written.Is(doctree.List) && len(written.Children) == len(below.below) {
			for i, nested := range written.Children {
				if item := below.below[strconv.Itoa(i)]; item != nil {
					unmarkDefaults(item, nested)
				}
			}
		}
	}
}

// unmarkComputed clears the unknowns of the optional arguments that an AWS provider plans as unknown when they
// are null. An argument that is made of constants and variables alone has no other reason to be unknown.
func (c configuration) unmarkComputed(unknown *mask, address string) {
	for _, key := range []string{"configuration_values", "namespace_config", "bootstrap_self_managed_addons"} {
		argument := c.expressions(address).Get(key)
		if unknown.at(key) != nil && !argument.Is(doctree.List) && !c.mayWaitForApply(address, argument, map[*doctree.Node]bool{}) {
			delete(unknown.below, key)
		}
	}
}

// mayWaitForApply follows an expression of a block up through for_each and module variables.
func (c configuration) mayWaitForApply(address string, expression *doctree.Node, seen map[*doctree.Node]bool) bool {
	if seen[expression] {
		return false
	}
	seen[expression] = true
	call := strings.TrimSuffix(moduleOf.FindString(address), ".")
	return slices.ContainsFunc(references(expression), func(reference string) bool {
		parts := append(steps(reference), "")
		name, _ := splitKey(parts[1])
		switch parts[0] {
		case "each":
			return c.mayWaitForApply(address, c.block(address).Get("for_each_expression"), seen)
		case "var":
			return call != "" && c.mayWaitForApply(call, c.expressions(call).Get(name), seen)
		case "local": // a plan has no locals, but these only switch the resources of terraform-aws-modules on and off
			return name != "create" && name != "create_outposts_local_cluster"
		}
		return true
	})
}

// linkClusters works out which cluster a resource means by an unknown name.
func (c configuration) linkClusters(resources []input.Resource) {
	// onlyCluster maps each cluster, its block and the modules around it to the one
	// cluster that they hold, or to "" if they hold several.
	onlyCluster := map[string]string{}
	for _, resource := range resources {
		if !strings.HasSuffix(resource.Type, "_eks_cluster") {
			continue
		}
		for end, next := range resource.Address + "." {
			if next == '.' || next == '[' {
				if _, taken := onlyCluster[resource.Address[:end]]; taken {
					onlyCluster[resource.Address[:end]] = ""
				} else {
					onlyCluster[resource.Address[:end]] = resource.Address
				}
			}
		}
	}
	for i, resource := range resources {
		if resource.Body.Get("cluster_name").Is(doctree.Unknown) {
			resources[i].ClusterAddress = c.referredCluster(resource.Address, "cluster_name", onlyCluster)
		}
	}
}

var moduleOf = regexp.MustCompile(`^(?:module\.[^.\[]+(?:\[(?:"(?:[^"\\]|\\.)*"|\d+)\])?\.)*`)

// referredCluster follows an argument of a block up through module variables.
func (c configuration) referredCluster(address, argument string, onlyCluster map[string]string) string {
	prefix := moduleOf.FindString(address)
	module := strings.TrimSuffix(prefix, ".")
	found, variable := "", ""
	for _, reference := range c.expressions(address).Get(argument, "references").Items() {
		cluster := onlyCluster[prefix+reference.Text]
		if found != "" && cluster != "" && cluster != found {
			return ""
		}
		if cluster != "" {
			found = cluster
		}
		if name, isVariable := strings.CutPrefix(reference.Text, "var."); isVariable {
			variable = name // each reference is followed by its shorter forms
		}
	}
	switch {
	case found != "" || module == "":
		return found
	case variable != "":
		return c.referredCluster(module, variable, onlyCluster)
	}
	// The name comes through a local or another resource, which a plan does not show. The module makes only one cluster.
	return onlyCluster[module]
}
