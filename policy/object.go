package policy

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// An Object is a Kubernetes object or an AWS resource that is no workload.
type Object struct {
	// Kind is a Kubernetes kind, or a resource's type in Terraform's AWS provider,
	// whichever tool declares it: "ConfigMap", "aws_subnet".
	// A "module" stands for resources that could not be read, and "uses" lists what it is given.
	Kind string
	// Meta has no name or namespace for a resource.
	Meta
	// Address names a resource within its Origin, as in [Profile.Address].
	Address string
	// Uncertain is set if the object may not exist.
	Uncertain *Doubt
	// IsFinal is set if it is applied as it was read, so that no value that the inputs lack could fill it in.
	IsFinal bool
	// Data holds the fields that some rule reads, spelled as Kubernetes or Terraform spells them.
	Data *Data
	// Order is set for a profile, add-on or release that is yet to be created, if its input tells what it waits for.
	Order *Order
}

// Meta says which object something is, and where it is written.
type Meta struct {
	Name, Namespace Value
	Origin          string // as in [Workload]
	Source          Locator
}

// An Order says when a resource is created.
type Order struct {
	// WaitsFor holds the addresses of the profiles of the same Origin that it may wait for, by any chain of references.
	WaitsFor []string
	// Unqueued is set for a profile whose tool does not make it wait its turn among the others.
	Unqueued bool
}

// Data is a scalar, list or map within an [Object]. Methods take nil as an absent field.
type Data struct {
	// Key is set for a member of a map.
	Key string
	// Value is the text of a scalar. If it is unknown, there may be Items besides those listed.
	Value Value
	Items []*Data
	// Uncertain is set if the field may not be there at all.
	Uncertain *Doubt
	// Refers is the address of the resource whose id, ARN or name the value is, if that is certain.
	Refers string
}

// Get returns the field at path, or nil. List indexes are written in decimal.
// What lies below an unknown is unknown too.
func (d *Data) Get(path ...string) *Data {
	for _, step := range path {
		if d == nil {
			return nil
		}
		i := listIndex(step)
		if i < 0 || i >= len(d.Items) || d.Items[i].Key != "" {
			i = slices.IndexFunc(d.Items, func(item *Data) bool { return item.Key == step })
		}
		switch why := d.Value.Unknown; {
		case i >= 0:
			d = d.Items[i]
		case why != nil:
			d = &Data{Key: step, Value: Value{Unknown: why, Sensitive: d.Value.Sensitive, FromEnv: d.Value.FromEnv, Origin: d.Value.Origin}, Uncertain: why}
		default:
			return nil
		}
	}
	return d
}

// listIndex returns the number that a step of a path is, or -1.
func listIndex(step string) int {
	if step == "" || step[0] > '9' {
		return -1 // most steps are names, and an error from Atoi is allocated
	}
	if i, err := strconv.Atoi(step); err == nil {
		return i
	}
	return -1
}

// Scalar returns the value at path, which is empty if there is none.
func (d *Data) Scalar(path ...string) Value {
	d = d.Get(path...)
	if d == nil {
		return Value{}
	}
	return d.Value
}

// List returns the items of the list or map at path.
func (d *Data) List(path ...string) []*Data {
	d = d.Get(path...)
	if d == nil {
		return nil
	}
	return d.Items
}

// Labels returns the map of strings at path.
func (d *Data) Labels(path ...string) (labels Labels) {
	d = d.Get(path...)
	if d == nil {
		return labels
	}
	labels.More = d.Value.Unknown
	for _, item := range d.Items {
		key := Value{Text: item.Key, Sensitive: d.Value.Sensitive, FromEnv: d.Value.FromEnv, Origin: item.Value.Origin}
		labels.Items = append(labels.Items, Label{Key: key, Value: item.Value, Uncertain: cmp.Or(item.Uncertain, d.Uncertain)})
	}
	slices.SortStableFunc(labels.Items, func(a, b Label) int { return strings.Compare(a.Key.Text, b.Key.Text) })
	return labels
}
