package policy

// Operated is what is particular to the pods that an operator makes for a custom resource.
// A resource is one [Workload] for each sort of pod that it has, all with its kind, namespace and name.
type Operated struct {
	// Part tells these pods from the others of the resource: "driver", "template main". It is safe to print, and may be empty.
	Part string
	// Completes is set if they run to completion, as a Job's do, and IsDaemon if there is one on each node.
	Completes, IsDaemon bool

	// IsScaled is set if the operator holds their number between Least and Most. An end that is not known is negative.
	IsScaled    bool
	Least, Most int

	// Needs is set if their containers are written in another resource.
	Needs *Need
	// Helpers are the other pods that come with these, and that are not checked.
	Helpers []Helper

	// LabelsAt and AnnotationsAt lead from the resource to the maps that only these pods get. They are nil if there is none.
	LabelsAt, AnnotationsAt []string
	// UnsafeEdits is set if a change to those maps does more than replace the pods.
	UnsafeEdits bool

	// KeepsFinished says how to have finished pods deleted. It is empty if they are, or if the resource has no say.
	KeepsFinished string
	// TTLAt leads to the field that takes the seconds until then, or is nil.
	TTLAt []string
}

// A Helper is a sort of pod that an operator makes besides those that a resource describes, such as the listener of some runners.
type Helper struct {
	Why *Doubt
	// IsElsewhere is set if it runs in the operator's namespace, which is not known, and not in the resource's.
	IsElsewhere bool
}

// A Need is a resource that another one refers to, as a TaskRun does to its Task.
type Need struct {
	Kind, Name Value
	// IfMissing applies if it is not in the inputs. If it is, its containers are checked there.
	IfMissing *Doubt
}

// Operator returns what is particular to w's pods, which is zero if no known operator makes them.
func (w *Workload) Operator() Operated {
	if w.Pod == nil || w.Pod.Operated == nil {
		return Operated{}
	}
	return *w.Pod.Operated
}

// Part tells apart the workloads of one custom resource. It is empty for any other.
func (w *Workload) Part() string { return w.Operator().Part }

// WithPart returns a name for w, followed by its part if it has one: "SparkApplication/etl/pi [driver]".
func (w *Workload) WithPart(name string) string {
	if w.Part() == "" {
		return name
	}
	return name + " [" + w.Part() + "]"
}
