package policy

// A Pod is the part of a pod or pod template that matters to Fargate.
type Pod struct {
	// Path leads from the workload's object to the template; empty for a Pod.
	Path []string
	// Labels include those that the controller adds.
	Labels Labels
	// Annotations holds only those that affect placement, sidecar injection or the findings.
	// An observed pod has Logging only if that reports a fault, and CapacityProvisioned as Provisioned.
	Annotations    Labels
	ServiceAccount Value

	HostNetwork, HostPID, HostIPC bool
	Windows                       bool // spec.os.name
	HasTopologySpread             bool
	// HasPodAffinity and HasPodAntiAffinity are set for a required or a preferred term.
	HasPodAffinity, HasPodAntiAffinity bool
	// UsesClusterDNS says whether a template resolves names through CoreDNS.
	UsesClusterDNS Match
	// PriorityClass is nil if a template names none, and for an observed pod.
	PriorityClass *Value

	Containers []Container
	// Volumes leaves out the types that Fargate is known to take, but for claims.
	Volumes []Volume
	// NodeSelector must hold, and so must one term of NodeAffinity if it has any.
	NodeSelector []NodeRequirement
	NodeAffinity [][]NodeRequirement
	// ToleratesFargate locates the toleration of the Fargate taint, if there is one.
	ToleratesFargate []string
	// AWS is set for a controller that is known to call AWS.
	AWS *AWSClient
	// Operated is set if a known operator makes it. Path then leads to the template as the operator builds it.
	Operated *Operated

	// Provisioned is the size that Fargate has given an observed pod, or zero.
	Provisioned Size
	// Unscheduled is the Fargate scheduler's reason why an observed pod is Pending, or nil.
	Unscheduled *Field
	// Waiting is why an observed pod is Pending, whichever scheduler or kubelet says so. It may be nil.
	Waiting *Field

	// UnknownSize is set if the requests, and so the size, cannot be known.
	UnknownSize *Doubt
	// UnknownNodes is set if there may be node constraints that are not listed.
	UnknownNodes *Doubt
	// UnknownSettings are the unknowns in fields for which Fargate may refuse a pod.
	UnknownSettings []*Doubt
}

// An AWSClient says what a pod is given in the place of instance metadata.
type AWSClient struct {
	// HasKeys is set if its environment may hold credentials.
	HasKeys bool
	// LacksVPC locates the arguments of a container that has to be told its VPC, and is not.
	LacksVPC []string
}

// KubeletPort is the port on which the kubelet listens.
const KubeletPort = 10250

// A Container is one container of a pod. Paths here and below are within the pod.
type Container struct {
	Name Value
	Path []string
	// Init is set if it ends before the others start; a native sidecar does not.
	Init bool
	// Requests takes each missing request from the limit. A limit that is missing or unknown is zero.
	Requests, Limits Resources
	// These are set if there is neither a request nor a limit, so that a LimitRange's default applies.
	OmitsCPU, OmitsMemory, OmitsStorage bool

	Privileged, AllowsEscalation, HasBlockDevices bool
	// Unprivilege is set if an operator makes the container privileged, and says how to stop that.
	Unprivilege string

	Capabilities []Field // those added
	HostPorts    []Field // each hostPort and hostIP
	Accelerators []Field // the names of GPU and similar resources

	// OnKubeletPort locates the container's TCP port [KubeletPort], if it has that.
	OnKubeletPort []string
}

// Resources is an amount of CPU, memory and ephemeral storage.
type Resources struct {
	MilliCPU, MemoryBytes, StorageBytes int64
}

// A Field is a value and where it is.
type Field struct {
	Value Value
	Path  []string
}

// A Volume is a pod's volume, or a claim template.
type Volume struct {
	Name Value
	// Type is the field that Kubernetes uses for it, such as "hostPath".
	Type string
	// ClaimName is set for the type "persistentVolumeClaim".
	ClaimName Value
	// Template is set for an ephemeral volume or a StatefulSet's claim template.
	Template *Claim
	// Path is within the workload's object, since claim templates lie outside the pod.
	Path []string
}

// A Claim is a PersistentVolumeClaim, or the template of one.
type Claim struct {
	Meta
	Class      *Value // nil asks for the default class
	VolumeName Value
}

// A NodeRequirement is one condition on a node's labels.
type NodeRequirement struct {
	Key      Value
	Operator string // In, NotIn, Exists, DoesNotExist, Gt or Lt
	Values   []Value
	Path     []string
}
