package cloudformation

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// rowOf returns the kind of a resource, or nil.
func rowOf(resource *doctree.Node) *kinds.Kind {
	switch kind := resource.Scalar("Type"); kind {
	case cdkClusterType:
		return kinds.InCloudFormation(clusterType)
	case cdkProfileType:
		return kinds.InCloudFormation(profileType)
	default:
		return kinds.InCloudFormation(kind)
	}
}

// origin names the outermost template, within which addresses are unique.
func (t *template) origin() string {
	if t.parent != nil {
		return t.parent.origin()
	}
	return t.context(nil).Origin
}

func (t *template) object(resource *doctree.Node, row *kinds.Kind, doubt *policy.Doubt) input.Object {
	object := row.Object(policy.Meta{Origin: t.origin(), Source: resource}, doubt, func(field string) *doctree.Node {
		path := row.Property(field)
		value := t.property(resource, keyIn(resource, path[0])).Get(path[1:]...)
		if kinds.IsPolicy(field) {
			value = t.unpacker.Unpack(&input.Result{}, value, field)
		}
		return row.FromProperty(field, value)
	})
	object.Address = t.prefix + resource.Key
	return object
}

// addObject adds a resource that belongs to one cluster.
func (t *template) addObject(resource *doctree.Node, row *kinds.Kind, doubt *policy.Doubt, in input.ClusterRef) input.Object {
	problems := len(t.Problems)
	object := t.object(resource, row, doubt)
	if !t.pastLimit && (row.Name == kinds.Profile || row.Name == kinds.Cluster) {
		t.Problems = t.Problems[:problems] // these are read again as profiles and clusters
	}
	object.In = in
	if row.Name == kinds.Profile || row.Name == kinds.Addon {
		object.Order = &policy.Order{Unqueued: row.Name == kinds.Profile}
		t.ordered = append(t.ordered, orderedResource{vertex{t, resource.Key}, object.Order, row.Name == kinds.Profile})
	}
	t.Objects = append(t.Objects, object)
	return object
}

// addInfrastructure adds the subnets, roles and the like of this template and those nested in it.
// What is malformed in those alone is only unknown: no placement depends on it.
func (t *template) addInfrastructure() {
	problems := len(t.Problems)
	t.Objects = append(t.Objects, t.infrastructure()...)
	if t.pastLimit {
		t.Objects = append(t.Objects, t.unread(t.root, doctree.NewUnknown(policy.Malformed, t.root.Span)))
	}
	t.Problems = t.Problems[:problems]
}

func (t *template) infrastructure() (objects []input.Object) {
	for _, resource := range t.root.Get("Resources").Children {
		row, kind := rowOf(resource), resource.Scalar("Type")
		isUnread := slices.Contains(StackMarkers, kind) || strings.HasSuffix(kind, "::MODULE")
		switch {
		case t.stacks[resource.Key] != nil:
			objects = append(objects, t.stacks[resource.Key].infrastructure()...)
		case strings.HasPrefix(resource.Key, "Fn::"):
			objects = append(objects, t.unread(resource, t.unknown(policy.NotEvaluated, resource.Key, resource, resource.Key+" is expanded by CloudFormation", passProcessed)))
		case isUnread:
			uses := &doctree.Node{Kind: doctree.List, Span: resource.Span}
			t.eval(resource.Get("Properties")).Walk(func(n *doctree.Node) {
				if n.Refers != nil || n.Is(doctree.String) {
					uses.Children = append(uses.Children, n.Keyed(""))
				}
			})
			objects = append(objects, t.unread(resource, uses))
		case row != nil && row.Role == kinds.Infrastructure:
			if exists, doubt := t.exists(resource); exists {
				object := t.object(resource, row, doubt)
				if row.Name == kinds.NodeGroup {
					object.In = t.clusterOf(resource, "ClusterName")
				}
				objects = append(objects, object)
			}
		}
	}
	return objects
}

// unread stands for the resources that something makes out of sight, from what it uses.
func (t *template) unread(resource, uses *doctree.Node) input.Object {
	object := kinds.InTerraform(kinds.Module).Object(policy.Meta{Origin: t.origin(), Source: resource}, nil, func(string) *doctree.Node { return uses })
	object.Address = t.prefix + resource.Key
	return object
}

// referring returns a value as a reference to a resource, if the attribute is one that stands for it. Ref has none.
func (t *template) referring(value *doctree.Node, id, attribute string) *doctree.Node {
	kind := t.resources[id].Scalar("Type")
	own := kind[strings.LastIndex(kind, ":")+1:] + "Id"
	if kind == "" || !slices.Contains([]string{"", "Arn", "Id", "GroupId"}, attribute) && !strings.EqualFold(attribute, own) {
		return value
	}
	referring := *value
	referring.Refers = new(t.prefix + id)
	return &referring
}
