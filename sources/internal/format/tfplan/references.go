package tfplan

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// mostSources is the number of resources beyond which an unknown is not traced.
const mostSources = 64

// references returns what an expression, or the expressions within a block, refer to.
func references(expression *doctree.Node) (found []string) {
	for _, member := range expression.Items() {
		if member.Key != "references" {
			if member.Key != "constant_value" {
				found = append(found, references(member)...)
			}
			continue
		}
		// A plan follows each reference, such as aws_vpc.a.id, with its shorter forms, such as aws_vpc.a.
		last := ""
		for _, reference := range member.Children {
			if !strings.HasPrefix(last, reference.Text+".") && !strings.HasPrefix(last, reference.Text+"[") {
				found = append(found, reference.Text)
			}
			last = reference.Text
		}
	}
	return found
}

// steps splits a reference at the dots that are not within an index.
func steps(reference string) (parts []string) {
	start, isQuoted := 0, false
	for i := 0; i < len(reference); i++ {
		switch c := reference[i]; {
		case c == '\\':
			i++
		case c == '"':
			isQuoted = !isQuoted
		case c == '.' && !isQuoted:
			parts, start = append(parts, reference[start:i]), i+1
		}
	}
	return append(parts, reference[min(start, len(reference)):])
}

// splitKey cuts the index, if any, from the end of an address or of one of its steps.
func splitKey(address string) (block, key string) {
	parts := steps(address)
	last := parts[len(parts)-1]
	if i := strings.Index(last, "["); i >= 0 {
		return address[:len(address)-len(last)+i], last[i:]
	}
	return address, ""
}

// sources are the resources whose ids an unknown is made of, in one group for each block. A plan lists what an
// expression refers to, and not how: a reference to aws_subnet.a may take one of its instances, or all of them.
type sources struct {
	groups [][]string
	// isChosen is set if the expression also uses something known, which may choose among the groups or add to them.
	isChosen bool
}

// A tracer follows unknowns through variables and outputs, to the resources that they come from.
type tracer struct {
	config configuration
	// instances holds the addresses of the resources that were read, by their own and by that of their block.
	instances map[string][]string
	// traced holds the sources of each variable and output. They are nil if those cannot be told.
	traced map[string]*sources
}

// linkUnknowns makes references of the unknowns that are taken from resources which were read.
func (c configuration) linkUnknowns(resources []input.Resource) {
	t := tracer{config: c, instances: map[string][]string{}, traced: map[string]*sources{}}
	for _, resource := range resources {
		t.instances[resource.Address] = []string{resource.Address}
		if block, key := splitKey(resource.Address); key != "" {
			t.instances[block] = append(t.instances[block], resource.Address)
		}
	}
	for _, resource := range resources {
		for _, argument := range resource.Body.Children {
			if strings.HasPrefix(resource.Type, "aws") && argument.Key != "cluster_name" {
				t.link(resource.Address, argument, c.expressions(resource.Address).Get(argument.Key))
			}
		}
	}
}

func (t *tracer) link(address string, value, expression *doctree.Node) {
	for i, child := range value.Children {
		// The outline has the arguments of some nested blocks, and treats the others as one expression.
		inner := expression
		if expression.Is(doctree.List) && len(expression.Children) == len(value.Children) {
			inner = expression.Children[i]
		} else if expression.Is(doctree.Map) && expression.Get("references") == nil && child.Key != "" {
			inner = expression.Get(child.Key)
		}
		t.link(address, child, inner)
	}
	if !value.Is(doctree.Unknown) {
		return
	}
	found := t.trace(address, moduleOf.FindString(address), references(expression))
	if found == nil || len(found.groups) == 0 {
		return
	}
	isList := slices.Contains([]string{"subnet_ids", "subnets", "vpc_security_group_ids", "security_groups", "roles"}, value.Key)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(found.groups...))))
	if !isList {
		if len(all) == 1 {
			value.Refers = &all[0]
		}
		return
	}
	unknown, groups := *value.Keyed(""), found.groups
	value.Kind = doctree.List
	if found.isChosen {
		groups = [][]string{all}
	} else {
		value.Unknown = nil
	}
	for _, group := range groups {
		some := &doctree.Node{Kind: doctree.List, Span: value.Span}
		for _, instance := range group {
			item := unknown
			item.Refers = &instance
			if len(group) > 1 {
				item.Uncertain = item.Unknown
			}
			some.Children = append(some.Children, &item)
		}
		value.Children = append(value.Children, some)
	}
}

// trace returns the sources of some references, which the block at an address makes in a module.
func (t *tracer) trace(address, module string, all []string) *sources {
	var found sources
	isIndexed := false
	for _, reference := range all {
		var more *sources
		switch parts := append(steps(reference), "", ""); {
		case parts[0] == "count", parts[0] == "each" && parts[1] == "key":
			isIndexed = true
			continue
		case parts[0] == "each":
			isIndexed = true
			more = t.once(address+".for_each", func() *sources {
				return t.trace("", module, references(t.config.block(address).Get("for_each_expression")))
			})
			more = t.withAttribute(more, parts[2])
		default:
			more = t.traceReference(module, parts)
		}
		if more == nil || len(found.groups) > mostSources {
			return nil
		}
		found.groups, found.isChosen = append(found.groups, more.groups...), found.isChosen || more.isChosen
	}
	if isIndexed {
		found = t.paired(address, found)
	}
	size := 0
	for _, group := range found.groups {
		size += len(group)
	}
	if size > mostSources {
		return nil
	}
	return &found
}

// paired decides which instance a reference with count.index or each.key means. If the two blocks have as many instances,
// aws_route.a["x"] is taken to refer to aws_route_table.b["x"]. Otherwise it may refer to any of them.
func (t *tracer) paired(address string, found sources) sources {
	block, key := splitKey(address)
	if len(found.groups) == 1 && !found.isChosen && len(found.groups[0]) == len(t.instances[block]) {
		if other, _ := splitKey(found.groups[0][0]); slices.Contains(found.groups[0], other+key) {
			return sources{groups: [][]string{{other + key}}}
		}
	}
	found.isChosen = true
	return found
}

// withAttribute returns the sources of one part of a value, such as var.network.subnets. A plan lists
// references only for the whole of var.network, so the part may come from any of those.
func (t *tracer) withAttribute(whole *sources, attribute string) *sources {
	if whole == nil || attribute == "" || attribute == "id" {
		return whole
	}
	return &sources{groups: whole.groups, isChosen: true}
}

func (t *tracer) traceReference(module string, parts []string) *sources {
	name, key := splitKey(parts[1])
	switch parts[0] {
	case "path", "terraform":
		return &sources{isChosen: true}
	case "var":
		call := strings.TrimSuffix(module, ".")
		whole := t.once(module+"var."+name, func() *sources {
			given := references(t.config.expressions(call).Get(name))
			if len(given) == 0 {
				return &sources{isChosen: true} // it is a constant, a default or an input of the root
			}
			above := steps(call)
			return t.trace(call, strings.TrimSuffix(call, strings.Join(above[max(len(above)-2, 0):], ".")), given)
		})
		return t.withAttribute(whole, key+parts[2])
	case "module":
		child := module + "module." + parts[1] + "."
		output, index := splitKey(parts[2])
		whole := t.once(child+"output."+output, func() *sources {
			block := t.config.block(child + "output." + output)
			if block == nil {
				return nil
			}
			return t.trace("", child, references(block.Get("expression")))
		})
		return t.withAttribute(whole, index+parts[3])
	case "data":
		parts = append([]string{"data." + parts[1]}, parts[2:]...)
	}
	instances := t.instances[module+parts[0]+"."+parts[1]]
	if instances == nil || !slices.Contains([]string{"", "id", "arn", "name", "default_route_table_id", "main_route_table_id"}, parts[2]) {
		return nil
	}
	return &sources{groups: [][]string{instances}}
}

// once traces a named value at most once. One that leads to itself cannot be told.
func (t *tracer) once(name string, trace func() *sources) *sources {
	if _, seen := t.traced[name]; !seen {
		t.traced[name] = nil
		t.traced[name] = trace()
	}
	return t.traced[name]
}

// blockOf returns the address of the block that a reference in a module names, which
// for a module's output is that output's. It takes and gives addresses with no keys.
func (c configuration) blockOf(module, reference string) string {
	parts := append(strings.Split(tfresource.BlockAddress(reference), "."), "", "")
	block := module + parts[0] + "." + parts[1]
	switch {
	case parts[0] == "data":
		return block + "." + parts[2]
	case parts[0] == "module" && c[block+".output."+parts[2]] != nil:
		return block + ".output." + parts[2]
	}
	return block
}
