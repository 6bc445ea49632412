package lang

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
)

// A Reference names an unknown, so that what is taken from it gets a doubt of its own.
type Reference struct {
	Kind      policy.DoubtKind
	Path      string // "aws_subnet.a"
	Predicate string // "is known only after apply"
	Remedy    string
	At        filetext.Span
	// Resource is set if Path is the address of a resource that values may refer to.
	Resource bool
	// Attribute evaluates an attribute on demand. It returns nil for one that is unknown.
	Attribute func(name string) *Value
}

// Refer returns the unknown that r names.
func (e *Evaluator) Refer(r Reference) *Value {
	v := NewUnknown(e.Doubt(r.Kind, r.Path, r.Path+" "+r.Predicate, r.Remedy, r.At))
	v.reference = &r
	if r.Attribute != nil {
		v.Shape, v.Nullable = Object, false
	}
	return v
}

// longestPath keeps a cause readable.
const longestPath = 300

// below returns the unknown that lies one step, such as ".id", below v.
func (e *Evaluator) below(v *Value, step string) *Value {
	if v.reference == nil || len(v.reference.Path)+len(step) > longestPath {
		return NewUnknown(v.Why)
	}
	r := *v.reference
	r.Path, r.Attribute, r.Resource = r.Path+step, nil, false
	below := e.Refer(r)
	below.Nullable = step != ".id" && step != ".arn"
	if v.reference.Resource && Identifies(step[1:]) {
		below.Refers = v.reference.Path
	}
	return below
}

// Workspace is [Value.Refers] for terraform.workspace while that is unknown.
const Workspace = "terraform.workspace"

// Identifies reports whether other resources refer to one by this attribute. A VPC stands for its main route table too.
func Identifies(attribute string) bool {
	return slices.Contains([]string{"id", "arn", "name", "default_route_table_id", "main_route_table_id"}, attribute)
}

// isID reports whether v is certainly the id or ARN of a resource, and so is not empty.
func (v *Value) isID() bool {
	return v.Refers != "" && v.Refers != Workspace && !v.MayNotRefer && !v.Nullable
}

// HasAttributes reports whether v is a whole resource, or all the outputs of a module.
func (v *Value) HasAttributes() bool { return v.reference != nil && v.reference.Attribute != nil }

func stepText(key *Value) string {
	switch {
	case key.IsSecret() || key.Kind == Unknown || len(key.Text) > longestPath:
		return "[*]"
	case key.Kind != String:
		return "[" + key.Text + "]"
	case hclsyntax.ValidIdentifier(key.Text):
		return "." + key.Text
	}
	return "[" + strconv.Quote(key.Text) + "]"
}

// quoted is a key for a message.
func quoted(key *Value) string {
	const longest = 80
	if key.IsSecret() || key.Kind == Unknown || len(key.Text) > longest {
		return "with that key"
	}
	return strconv.Quote(key.Text)
}

// find returns the member of v at a key, or nil if there is none. If it may or
// may not be there, it returns what it would be, and the reason.
func (e *Evaluator) find(v, key *Value) (*Value, *policy.Doubt) {
	var found *Value
	var doubt *policy.Doubt
	switch {
	case v.isOpaque() && v.reference != nil && v.reference.Attribute != nil && key.Kind == String:
		found = v.reference.Attribute(key.Text)
		if found == nil {
			// A resource has the attribute that identifies it, so try has no need of its fallback.
			found = e.below(v, stepText(key))
			if found.Refers == "" || v.Nullable {
				doubt = found.Why
			}
		} else if v.Nullable {
			doubt = v.Why
		}
	case v.isOpaque():
		found = e.below(v, stepText(key))
		doubt = found.Why
	case v.IsMapping():
		found, doubt = e.findMember(v, key)
		for i := 0; key.Refers == Workspace && !v.IsSecret() && i < len(v.items); i++ {
			if name := v.items[i].Key; name.Kind == String && !name.IsSecret() {
				e.Workspaces = append(e.Workspaces, name.Text)
			}
		}
	default:
		found, doubt = e.findElement(v, key)
	}
	if found == nil {
		return nil, nil
	}
	return found.within(v).With(key.Secrecy), doubt
}

func (e *Evaluator) findMember(v, key *Value) (found *Value, doubt *policy.Doubt) {
	if key.Kind == String {
		i, listed := slices.BinarySearchFunc(v.items, Item{Key: key}, compareKeys)
		if listed && v.items[i].Doubt == nil {
			return v.items[i].Value, nil
		}
		if !v.partial {
			return nil, nil
		}
	}
	e.Spend(len(v.items))
	for _, item := range v.items {
		if mayEqual(item.Key, key) {
			doubt = cmp.Or(doubt, key.Why, item.Doubt, item.Key.Why)
			found = e.either(found, item.Value, doubt)
		}
	}
	return found, doubt
}

func (e *Evaluator) findElement(v, key *Value) (found *Value, doubt *policy.Doubt) {
	index, whole := key.Int()
	if key.Kind != Unknown && (!whole || index < 0) {
		return nil, nil
	}
	if whole && index < len(v.items) && v.items[index].unknownIndex == nil {
		return v.items[index].Value, nil
	}
	e.Spend(len(v.items))
	for _, item := range v.items {
		if key.Kind == Unknown || item.unknownIndex != nil {
			doubt = cmp.Or(doubt, key.Why, item.unknownIndex)
			found = e.either(found, item.Value, doubt)
		}
	}
	return found, doubt
}

// Attribute returns a member of an object or map, or nil if it has none.
func (e *Evaluator) Attribute(v *Value, name string) *Value {
	if !v.maybeMapping() {
		return nil
	}
	found, doubt := e.find(v, NewString(name))
	if found != nil && doubt != nil {
		return e.either(found, NewNull(), doubt)
	}
	return found
}

// index is v[key], and v.key.
func (f *frame) index(v, key *Value) *Value {
	f.read = f.read.And(v.Secrecy.OfEnv())
	switch {
	case v.IsMapping():
		key = f.need(key, String)
	case v.IsSequence() && v.Shape != Set:
		key = f.need(key, Number)
	case !v.isUntyped():
		return f.failf("%s has no element %s", v.kind(), quoted(key))
	case key.Kind != Unknown && !key.Kind.isScalar():
		return f.failf("%s cannot be a key", key.kind())
	}
	found, doubt := f.find(v, key)
	switch {
	case found != nil:
		f.mayFailOn(doubt)
		return found
	case key.Kind == Unknown:
		// The collection may be empty only because of the same missing input.
		f.mayFailOn(key.Why)
		return NewUnknown(key.Why)
	}
	return f.failf("%s has no element %s", v.kind(), quoted(key))
}
