package cloudformation

import (
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input/order"
)

// A vertex is a resource by its logical ID. With no ID, it is what a whole nested stack waits for.
type vertex struct {
	in *template
	id string
}

// An orderedResource is a profile or an add-on, whose order is filled in once all stacks have been read.
type orderedResource struct {
	vertex
	order     *policy.Order
	isProfile bool
}

func (t *template) addOrder() {
	var resources []order.Resource[vertex]
	for _, o := range t.ordered {
		resources = append(resources, order.Resource[vertex]{Block: o.vertex, Address: o.in.prefix + o.id, IsProfile: o.isProfile})
	}
	orders := order.Graph[vertex]{Uses: vertex.uses}.Of(resources)
	for _, o := range t.ordered {
		o.order.WaitsFor = orders[o.in.prefix+o.id].WaitsFor
	}
}

func (v vertex) uses() []vertex {
	t := v.in
	switch {
	case v.id != "":
	case t.parent == nil:
		return nil
	default:
		return t.parent.usedBy(strings.TrimSuffix(t.prefix[len(t.parent.prefix):], "/"))
	}
	used := t.usedBy(v.id)
	if stack := t.stacks[v.id]; stack != nil {
		for id := range stack.resources {
			used = append(used, vertex{stack, id})
		}
	}
	return used
}

// usedBy returns the resources that one refers to or depends on, whatever the conditions say.
func (t *template) usedBy(id string) []vertex {
	used := []vertex{{in: t}}
	add := func(name string) {
		if id, _, _ := strings.Cut(strings.TrimSpace(name), "."); t.resources[id] != nil {
			used = append(used, vertex{t, id})
		}
	}
	t.resources[id].Get("DependsOn").Walk(func(n *doctree.Node) { add(n.Text) })
	t.resources[id].Get("Properties").Walk(func(n *doctree.Node) {
		name, argument := function(n)
		if argument.Is(doctree.List) {
			argument = argument.Get("0")
		}
		switch name {
		case "Ref", "GetAtt":
			add(argument.Scalar())
		case "Sub":
			for _, part := range strings.Split(argument.Scalar(), "${")[1:] {
				variable, _, _ := strings.Cut(part, "}")
				add(variable)
			}
		}
	})
	return used
}
