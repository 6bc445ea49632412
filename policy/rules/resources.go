package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
)

// A resourceIndex finds the AWS resources of a cluster.
type resourceIndex struct {
	byKind    map[string][]*policy.Object
	byAddress map[reference]*policy.Object
	// profiles are those of the cluster that a resource declares, in the order of their names.
	profiles []profileResource
}

// A reference is a resource by its address within its origin. With no origin, it is an id that the input spells out.
type reference struct{ origin, address string }

// A profileResource is a profile with the resource that holds its subnets and role.
type profileResource struct {
	*policy.Object
	profile *policy.Profile
}

func indexResources(cluster *policy.Cluster) *resourceIndex {
	x := &resourceIndex{byKind: map[string][]*policy.Object{}, byAddress: map[reference]*policy.Object{}}
	profiles := map[string][]*policy.Object{}
	for _, o := range cluster.Objects {
		if o.Address == "" && o.Kind != "module" && o.Kind != "ConfigMap" {
			continue
		}
		x.byKind[o.Kind], x.byAddress[addressOf(o)] = append(x.byKind[o.Kind], o), o
		if o.Kind == "aws_eks_fargate_profile" {
			profiles[o.Address] = append(profiles[o.Address], o)
		}
	}
	for _, profile := range cluster.Profiles {
		for _, o := range profiles[profile.Address] {
			if o.Source == profile.Origin {
				x.profiles = append(x.profiles, profileResource{o, profile})
			}
		}
	}
	return x
}

func addressOf(o *policy.Object) reference { return reference{o.Origin, o.Address} }

// referenceIn returns what a field of o names. It is zero if that is not certain.
func referenceIn(o *policy.Object, field *policy.Data) reference {
	switch {
	case field == nil:
	case field.Refers != "":
		return reference{o.Origin, field.Refers}
	case field.Value.IsKnown():
		return reference{address: field.Value.Text}
	}
	return reference{}
}

// target returns the resource of a kind that a field of o certainly names, or nil.
func (x *resourceIndex) target(o *policy.Object, field *policy.Data, kind string) *policy.Object {
	if field == nil || field.Refers == "" {
		return nil
	}
	if found := x.byAddress[referenceIn(o, field)]; found != nil && found.Kind == kind {
		return found
	}
	return nil
}

// launchTemplateOf returns the one that some nodes are certain to have, or nil.
func (x *resourceIndex) launchTemplateOf(nodes *policy.Object) *policy.Object {
	blocks := oneOrMany(nodes.Data.Get("launch_template"))
	if len(blocks) != 1 || blocks[0].Uncertain != nil {
		return nil
	}
	return cmp.Or(x.target(nodes, blocks[0].Get("id"), "aws_launch_template"), x.target(nodes, blocks[0].Get("name"), "aws_launch_template"))
}

// mayBeUsedUnseen reports whether something that could not be read is given a resource, and so may add to it.
func (x *resourceIndex) mayBeUsedUnseen(o *policy.Object, name policy.Value) bool {
	return slices.ContainsFunc(x.byKind["module"], func(module *policy.Object) bool {
		return module.Origin == o.Origin && (!module.Data.Scalar("uses").IsKnown() || slices.ContainsFunc(module.Data.List("uses"), func(used *policy.Data) bool {
			return used.Refers == o.Address || name.Text != "" && policy.Equal(used.Value, name) == policy.Yes
		}))
	})
}

// oneOrMany returns the items of a list, or else the one value or block. What is not
// known of a list is one more item. Each tool has its own way to write a single item.
func oneOrMany(d *policy.Data) []*policy.Data {
	switch {
	case d == nil, len(d.Items) == 0 && d.Value.Is(""):
		return nil
	case len(d.Items) == 0, d.Items[0].Key != "":
		return []*policy.Data{d}
	case d.Value.Unknown != nil:
		return append(slices.Clip(d.Items), &policy.Data{Value: d.Value, Uncertain: d.Value.Unknown})
	}
	return d.Items
}

// scalars returns the values within some fields of d, at any depth, that are not empty.
func scalars(d *policy.Data, fields ...string) (found []*policy.Data) {
	var add func(*policy.Data)
	add = func(d *policy.Data) {
		if d == nil {
			return
		}
		if !d.Value.Is("") {
			found = append(found, d)
		}
		for _, item := range d.Items {
			add(item)
		}
	}
	for _, field := range fields {
		add(d.Get(field))
	}
	return found
}

// isSameCluster reports whether two resources of one cluster's objects are certain to name the same one.
func isSameCluster(a, b *policy.Object) bool {
	x, y := a.Data.Get("cluster_name"), b.Data.Get("cluster_name")
	if x == nil || y == nil {
		return false
	}
	if x.Refers != "" && y.Refers != "" && a.Origin == b.Origin {
		return x.Refers == y.Refers
	}
	return isWrittenAlike(x.Value, y.Value) && (x.Value.IsKnown() || a.Origin == b.Origin)
}

// isWrittenAlike reports whether two names are equal, or lack the same values in the same places.
func isWrittenAlike(a, b policy.Value) bool { return a.Spelling() == b.Spelling() }

// placeOf returns the line of a field of o, or else of o.
func placeOf(o *policy.Object, field *policy.Data, message string) Place {
	var at policy.Location
	if field != nil {
		at = policy.Locate(field.Value.Origin)
	}
	return Place{cmp.Or(at, policy.Locate(o.Source)), message}
}

// A role is an IAM role as a field names it.
type role struct {
	// declared is nil unless the field is certain to name a role of the input.
	declared *policy.Object
	// name has no path.
	name policy.Value
}

// roleIn returns the role whose name or ARN is in a field of o.
func (x *resourceIndex) roleIn(o *policy.Object, field *policy.Data) role {
	r := role{declared: x.target(o, field, "aws_iam_role"), name: field.Value}
	switch {
	case r.name.IsKnown():
		r.name.Text = r.name.Text[strings.LastIndex(r.name.Text, "/")+1:]
	case r.declared != nil && !r.declared.Data.Scalar("name").Is(""):
		if name := r.declared.Data.Scalar("name"); name.IsKnown() || name.Text != "" {
			r.name = name
			break
		}
		fallthrough
	case r.declared != nil:
		r.name.Text, r.name.Rest = r.declared.Data.Scalar("name_prefix").Text, nil
	case strings.HasPrefix(r.name.Text, "arn"):
		r.name.Text, r.name.Rest = "", nil // what is known may be a path
	default:
		r.name.Rest = nil // the hole may be the start of an ARN
	}
	return r
}

func (r role) mayBe(other role) bool {
	if r.declared != nil && other.declared != nil && r.declared.Origin == other.declared.Origin {
		return r.declared == other.declared
	}
	return policy.Equal(r.name, other.name) != policy.No
}
