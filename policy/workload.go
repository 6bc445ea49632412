package policy

import "slices"

const (
	// ProfileLabel pins a pod to a profile. EKS adds it to each pod that it admits to Fargate.
	ProfileLabel = "eks.amazonaws.com/fargate-profile"
	// ComputeType is the annotation whose value "ec2" keeps a pod off Fargate.
	// It is also the key of a Fargate node's label and taint.
	ComputeType = "eks.amazonaws.com/compute-type"
	// RoleAnnotation gives a service account its IAM role (IRSA).
	RoleAnnotation = "eks.amazonaws.com/role-arn"
	// IgnoreAnnotation lists the rules that a workload silences.
	IgnoreAnnotation = "fargatelint/ignore"
)

// A Workload is a pod, or an object with a pod template. It is never changed once it has been
// read: a cluster holds a copy that has its namespace and its [Deployment].
type Workload struct {
	Kind            string
	Name, Namespace Value
	// Origin is the overlay, release or root that tells apart two of one name.
	Origin string
	// Pod is the pod or the template. Replicas may share one.
	Pod *Pod
	// ObjectLabels are the labels of the controller itself, which no selector sees.
	ObjectLabels Labels
	// Controller is the topmost known owner, or zero.
	Controller Controller
	// Replicas is the number of pods, or negative if that is not known.
	Replicas int
	// UID and Phase are set for what came from a cluster.
	UID, Phase string
	Deployment
	// Assumed is set for a workload of an add-on or a well-known chart, which was not read.
	Assumed *Assumption
	// Installer is the add-on or release that deploys it, if that is a resource.
	Installer *Object

	FromCluster bool // it is from a dump or a live list
	HasTTL      bool // a Job that is deleted some time after it ends

	// Digest is that of its object, or of the release that it stands for. It is zero for what came from a cluster.
	Digest Digest
	// Source locates fields by their path in the Kubernetes object.
	Source Locator
}

// A Controller names the owner of a pod, in the pod's namespace. It is safe to print.
type Controller struct{ Kind, Name string }

// Subject returns Kind/namespace/name, safe to print.
func (w *Workload) Subject() string {
	return w.Kind + "/" + w.Namespace.String() + "/" + w.Name.String()
}

// Observed reports whether w is a pod that exists in a cluster.
func (w *Workload) Observed() bool { return w.FromCluster && w.Kind == "Pod" }

// Unread says why the pods of w could not be read, if w only stands for a release or an application. Otherwise it is nil.
func (w *Workload) Unread() *Doubt {
	if w.Pod.Containers != nil || w.Pod.Path != nil || w.Kind == "Pod" {
		return nil
	}
	return w.Pod.Labels.More
}

// Finished reports whether w is a pod or Job that has run to its end.
func (w *Workload) Finished() bool { return w.Phase == "Succeeded" || w.Phase == "Failed" }

// Owner returns the topmost controller of w's pods, which may be w itself.
func (w *Workload) Owner() Controller {
	if w.Controller != (Controller{}) {
		return w.Controller
	}
	return Controller{Kind: w.Kind, Name: w.Name.Text}
}

// OwnerSubject is Subject for the topmost controller.
func (w *Workload) OwnerSubject() string {
	if w.Controller == (Controller{}) {
		return w.Subject()
	}
	return w.Controller.Kind + "/" + w.Namespace.String() + "/" + w.Controller.Name
}

// IsDaemon reports whether w belongs to a node: it is a DaemonSet, a pod of one, or a static pod.
func (w *Workload) IsDaemon() bool {
	return w.Kind == "DaemonSet" || w.Controller.Kind == "DaemonSet" || w.Controller.Kind == "Node" || w.Operator().IsDaemon
}

// Locate returns the place of the workload's name.
func (w *Workload) Locate() Location {
	if at := Locate(w.Name.Origin); at.Line > 0 {
		return at
	}
	return Locate(w.Source, "metadata", "name")
}

// LocateInPod returns the place of a field, given by its path within the pod.
func (w *Workload) LocateInPod(path ...string) Location {
	return Locate(w.Source, slices.Concat(w.Pod.Path, path)...)
}
