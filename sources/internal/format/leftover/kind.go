package leftover

import (
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input/kinds"
)

// podlessGroups are the API groups whose objects speak of containers, images or resources, and make no pods.
var podlessGroups = []string{"k8s.io", "kyverno.io", "gatekeeper.sh", "karpenter.sh", "k8s.aws", "toolkit.fluxcd.io", "eksctl.io"}

// Kind says so if an object that no reader made anything of is a custom resource that may make pods.
// Otherwise it returns nil. isWrapper is set if it holds whole objects, which may be for any namespace.
func Kind(object *doctree.Node, namespace policy.Value) (why *policy.Doubt, isWrapper bool) {
	group, _, hasGroup := strings.Cut(object.Scalar("apiVersion"), "/")
	isPodless := slices.ContainsFunc(podlessGroups, func(podless string) bool { return strings.HasSuffix("."+group, "."+podless) })
	if !hasGroup || !strings.Contains(group, ".") || isPodless {
		return nil, false
	}
	mayMakePods := false
	for _, member := range object.Children {
		if member.Key == "metadata" || member.Key == "status" {
			continue
		}
		member.Walk(func(n *doctree.Node) {
			isWrapper = isWrapper || deploysPods(n)
			mayMakePods = mayMakePods || isPodSetting(n)
		})
	}
	if !mayMakePods && !isWrapper {
		return nil, false
	}
	kind := object.Get("kind")
	name := namespace.String() + "/" + doctree.Placeholders(object.Get("metadata", "name")).Value().String()
	return &policy.Doubt{
		Kind: policy.UnknownKind, Ref: kind.Value().String() + "/" + name,
		Cause:  kind.Value().String() + " " + name + " may make pods, and its kind is not known",
		Remedy: "check the pods that it makes in a cluster: fargatelint check . --live",
		Origin: kind.Span,
	}, isWrapper
}

func isPodSetting(n *doctree.Node) bool {
	switch n.Key {
	case "containers":
		return len(n.Items()) > 0
	case "image", "imageName":
		return !n.Is(doctree.Null)
	case "replicas", "instances":
		return n.Is(doctree.Number) || n.Is(doctree.Unknown) || n.Is(doctree.String) || n.Key == "instances" && n.Is(doctree.List)
	case "resources":
		return n.Is(doctree.Map) && (n.Get("requests") != nil || n.Get("limits") != nil)
	}
	return false
}

// deploysPods reports whether a value is a whole workload or release, as in a ResourceSet of Flux.
// A reference to one, such as a scaleTargetRef, has no spec.
func deploysPods(n *doctree.Node) bool {
	if !n.Is(doctree.Map) || n.Scalar("apiVersion") == "" || n.Get("spec") == nil {
		return false
	}
	kind := n.Scalar("kind")
	row := kinds.InKubernetes(n.Scalar("apiVersion"), kind)
	return row != nil && row.Role == kinds.Workload || slices.Contains([]string{"HelmRelease", "Kustomization", "Application"}, kind)
}

// MakesNodes reports whether an object is a node group of Crossplane, ACK or Cluster API, or a node other than Fargate's.
func MakesNodes(object *doctree.Node) bool {
	kind := object.Scalar("kind")
	if kind == "Node" && object.Scalar("apiVersion") == "v1" {
		return object.Scalar("metadata", "labels", policy.ComputeType) != "fargate"
	}
	return slices.Contains([]string{"NodeGroup", "Nodegroup", "AWSManagedMachinePool", "AWSMachinePool", "AWSMachineTemplate"}, kind)
}
