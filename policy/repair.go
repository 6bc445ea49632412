package policy

// A Repair is a change to one object that removes a finding. It does not depend on how the object is written.
type Repair struct {
	// Summary says what it does, such as "add the pod label tier: web".
	Summary string
	// Unsafe is set if it may change where a pod runs, or what works today.
	Unsafe bool
	// RestsOn is the workload whose placement the repair takes for granted, as a pin does. It may be nil.
	RestsOn *Workload
	Object  Meta
	Target  RepairTarget
	// Set is merged into the target.
	Set []Setting
}

// A RepairTarget is the part of the inputs that a [Repair] changes.
type RepairTarget int

// The targets.
const (
	// ObjectFields are those of the Kubernetes object.
	ObjectFields RepairTarget = iota
	// ChartValues are those of the release that makes the object.
	ChartValues
	// UnquotedValue is the scalar at the object's Source, which is to be quoted.
	UnquotedValue
)

// A Setting is a map if it has Fields, a list if it has Items, and otherwise a scalar.
type Setting struct {
	// Key is a field's name. An item whose Key is an index is merged into that item, and one with none is added.
	Key           string
	Text          string
	IsNumber      bool
	Fields, Items []Setting
}

// A Patch is a [Repair] as edits to the text of one file.
type Patch struct {
	// At is where the object is written.
	At Location
	// Refusal says why there are no edits, such as "it is a Helm template".
	Refusal string
	Edits   []Edit
}

// An Edit replaces a part of one line. Lines and columns are as in [Location], and the part may be empty.
type Edit struct {
	Line, Column, EndColumn int
	// Text has the line endings of the file.
	Text string
}
