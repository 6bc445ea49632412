package tfplan

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input/order"
)

// addOrder tells each profile, add-on and release that the plan creates which profiles it waits for.
// A block is its address with no keys, and "module.a." is what everything in that module waits for.
func (r *reader) addOrder(config configuration, providers *doctree.Node) {
	var resources []order.Resource[string]
	for _, resource := range r.Resources {
		if tfresource.HasOrder(resource) && r.created[resource.Address] && config.block(resource.Address) != nil {
			resources = append(resources, order.Resource[string]{
				Block: tfresource.BlockAddress(resource.Address), Address: resource.Address, IsProfile: tfresource.IsProfile(resource),
			})
		}
	}
	orders := order.Graph[string]{
		Uses:     func(block string) []string { return config.uses(block, providers) },
		IsHidden: func(block string) bool { return strings.HasPrefix(block[len(moduleOf.FindString(block)):], "local.") },
	}.Of(resources)
	for i := range r.Resources {
		r.Resources[i].Order = orders[r.Resources[i].Address]
	}
}

func (c configuration) uses(block string, providers *doctree.Node) (used []string) {
	module := moduleOf.FindString(block)
	call := strings.TrimSuffix(module, ".")
	caller := moduleOf.FindString(call)
	add := func(module string, expressions ...*doctree.Node) {
		for _, expression := range expressions {
			for _, reference := range references(expression) {
				used = append(used, c.blockOf(module, reference))
			}
		}
	}
	addMeta := func(module string, outline *doctree.Node) {
		used = append(used, module)
		add(module, outline.Get("count_expression"), outline.Get("for_each_expression"))
		for _, named := range outline.Get("depends_on").Items() {
			used = append(used, c.blockOf(module, named.Text))
		}
	}
	switch own := block[len(module):]; {
	case block == "":
	case own == "":
		addMeta(caller, c[call])
	case strings.HasPrefix(own, "var."):
		add(caller, c[call].Get("expressions", own[len("var."):]))
	default:
		outline := c[block]
		addMeta(module, outline)
		add(module, outline.Get("expressions"), outline.Get("expression"))
		for _, resource := range outline.Get("module", "resources").Items() {
			used = append(used, block+"."+resource.Scalar("address"))
		}
		for _, inner := range outline.Get("module", "module_calls").Items() {
			used = append(used, block+".module."+inner.Key)
		}
		// Older versions name an inherited provider after the module that uses it.
		key := strings.Split(outline.Scalar("provider_config_key"), ":")
		provider := cmp.Or(providers.Get(strings.Join(key, ":")), providers.Get(key[len(key)-1]))
		if in := provider.Scalar("module_address"); in != "" {
			add(in+".", provider.Get("expressions"))
		} else {
			add("", provider.Get("expressions"))
		}
	}
	return slices.Compact(used)
}
