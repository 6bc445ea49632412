package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/config"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/lang"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/order"
)

// An orderedResource is one whose order of creation matters.
type orderedResource struct {
	in          *instance
	declaration *config.Declaration
	address     string
}

// A vertex is a block of a module. Terraform orders blocks, and not their instances.
// With no block, it is what everything in the module waits for.
type vertex struct {
	site  *site
	block *config.Block
}

// A graph follows references as they are written, and evaluates none of them.
type graph struct {
	// instances holds one instance of each module, which leads to its caller and its providers.
	instances map[*site]*instance
}

// addOrder tells each profile, add-on and release which profiles it waits for.
func (r *root) addOrder() {
	if !slices.ContainsFunc(r.ordered, func(o orderedResource) bool { return o.declaration.Labels[0] != "aws_eks_fargate_profile" }) {
		return // those profiles queue by themselves, and nothing else could wait for them
	}
	g := graph{instances: map[*site]*instance{}}
	var resources []order.Resource[vertex]
	for _, o := range r.ordered {
		resources = append(resources, order.Resource[vertex]{
			Block: g.vertex(o.in, o.declaration.Block), Address: o.address, IsProfile: tfresource.IsProfile(input.Resource{Type: o.declaration.Labels[0]}),
		})
	}
	orders := order.Graph[vertex]{Uses: g.uses}.Of(resources)
	for i := 0; i < len(r.Resources) && !r.Stopped(); i++ {
		r.Resources[i].Order = orders[r.Resources[i].Address]
	}
}

func (g graph) vertex(m *instance, block *config.Block) vertex {
	if g.instances[m.site] == nil {
		g.instances[m.site] = m
	}
	return vertex{m.site, block}
}

func (g graph) uses(v vertex) []vertex {
	m := g.instances[v.site]
	if !m.Spend(1) {
		return nil
	}
	if v.block == nil {
		return g.usedByCall(m, func(argument string) bool {
			// What a stand-in does with an argument that it does not declare is not known.
			return argument == "depends_on" || argument == "count" || argument == "for_each" || m.standIn && m.module.Declared["var."+argument] == nil
		})
	}
	used := []vertex{g.vertex(m, nil)}
	if v.block.Type == "variable" {
		return append(used, g.usedByCall(m, func(argument string) bool { return argument == v.block.Labels[0] })...)
	}
	used = g.appendBlock(used, m, v.block)
	switch v.block.Type {
	case "resource", "data":
		name, _, _ := strings.Cut(v.block.Labels[0], "_")
		if chosen, set := v.block.Arguments["provider"]; set {
			name = config.Address(chosen.Syntax)
		}
		if owner, block := m.provider(name); block != nil {
			used = append(used, g.vertex(owner, block))
		}
	case "module":
		if child := m.anyChild(m.module.Declared["module."+v.block.Labels[0]]); child != nil {
			for _, d := range slices.Concat(child.module.Resources, child.module.Calls) {
				used = append(used, g.vertex(child, d.Block))
			}
		}
	}
	return used
}

// usedByCall returns what some arguments of the call that makes m refer to.
func (g graph) usedByCall(m *instance, counts func(argument string) bool) []vertex {
	if m.call == nil || !m.Spend(len(m.call.Arguments)/8) {
		return nil
	}
	used := []vertex{g.vertex(m.caller, nil)}
	for name, argument := range m.call.Arguments {
		if counts(name) {
			used = g.appendArgument(used, m.caller, name, argument)
		}
	}
	return used
}

func (g graph) appendBlock(used []vertex, m *instance, block *config.Block) []vertex {
	for name, argument := range block.Arguments {
		used = g.appendArgument(used, m, name, argument)
	}
	for _, nested := range block.Blocks {
		used = g.appendBlock(used, m, nested)
	}
	return used
}

func (g graph) appendArgument(used []vertex, m *instance, name string, argument lang.Expr) []vertex {
	all := references(argument)
	if list, isList := argument.Syntax.(*hclsyntax.TupleConsExpr); isList && name == "depends_on" {
		for _, item := range list.Exprs { // the JSON syntax writes these as strings
			all = append(all, strings.Split(tfresource.BlockAddress(config.Address(item)), "."))
		}
	}
	m.Spend(len(all))
	for _, names := range all {
		d, rest := m.declared(names)
		if d == nil {
			continue
		}
		to := g.vertex(m, d.Block)
		// An output waits only for what it uses. One that a stand-in leaves out may use anything.
		if d.Type == "module" && len(rest) > 0 && name != "depends_on" {
			if child := m.anyChild(d); child != nil && child.module.Declared["output."+rest[0]] != nil {
				to = g.vertex(child, child.module.Declared["output."+rest[0]].Block)
			}
		}
		used = append(used, to)
	}
	return used
}

// anyChild returns an instance of the module that a call names, or nil if that is not on disk.
func (m *instance) anyChild(call *config.Declaration) *instance {
	if reps := m.instancesOrBlank(call); len(reps) > 0 {
		if child := m.child(call, reps[0]); child.module != nil {
			return child
		}
	}
	return nil
}

// references returns the names in each reference of an expression, without the indexes.
func references(expression lang.Expr) (all [][]string) {
	for _, traversal := range expression.Syntax.Variables() {
		names := []string{traversal.RootName()}
		for _, step := range traversal {
			if attribute, isAttribute := step.(hcl.TraverseAttr); isAttribute {
				names = append(names, attribute.Name)
			}
		}
		all = append(all, names)
	}
	return all
}

// declared returns the declaration with which a reference starts, or nil, and the rest of its names.
func (m *instance) declared(names []string) (*config.Declaration, []string) {
	used := 2
	switch names[0] {
	case "resource":
		names = names[1:]
	case "data":
		used = 3
	}
	if len(names) < used {
		return nil, nil
	}
	return m.module.Declared[strings.Join(names[:used], ".")], names[used:]
}
