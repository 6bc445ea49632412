package manifest

import (
	"cmp"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fargatelint/fargatelint/policy"
)

// podAnnotations are the annotations of a pod template that rules read. For a pod from a cluster
// the last, CapacityProvisioned, is left out: [reader.observed] parses it into a size.
var podAnnotations = []string{
	policy.ComputeType, policy.IgnoreAnnotation, "sidecar.istio.io/inject", "kuma.io/sidecar-injection", "linkerd.io/inject", capacityAnnotation,
}

// pod keeps what the rules need of the template at the given path.
func (r *reader) pod(template *corev1.PodTemplateSpec, at path) *policy.Pod {
	spec, specAt := &template.Spec, at.to("spec")
	isObserved, annotations := r.kind == "Pod" && r.FromCluster, podAnnotations
	if isObserved {
		annotations = annotations[:len(annotations)-1]
	}
	pod := &policy.Pod{
		Path:           at,
		Labels:         r.labels(template.Labels, at.to("metadata", "labels")),
		Annotations:    r.labels(template.Annotations, at.to("metadata", "annotations"), annotations...),
		ServiceAccount: r.value(spec.ServiceAccountName, specAt, "serviceAccountName"),
		HostNetwork:    spec.HostNetwork, HostPID: spec.HostPID, HostIPC: spec.HostIPC,
		Windows: spec.OS != nil && spec.OS.Name == corev1.Windows,
	}
	if pod.ServiceAccount.Is("") {
		pod.ServiceAccount = r.value(cmp.Or(spec.DeprecatedServiceAccount, "default"), specAt, "serviceAccount")
	}
	for _, field := range []string{"hostNetwork", "hostPID", "hostIPC"} {
		noteUnknown(pod, r.unknownAt(specAt, field))
	}
	pod.HasTopologySpread = len(spec.TopologySpreadConstraints) > 0 && r.isThere(specAt, "topologySpreadConstraints", "0")
	if !isObserved && spec.PriorityClassName != "" && r.isThere(specAt, "priorityClassName") {
		pod.PriorityClass = new(r.value(spec.PriorityClassName, specAt, "priorityClassName"))
	}
	pod.UsesClusterDNS = r.usesClusterDNS(spec, specAt)
	r.containers(pod, spec.InitContainers, "initContainers")
	r.containers(pod, spec.Containers, "containers")
	if spec.Resources != nil {
		pod.UnknownSize = &policy.Doubt{
			Kind: policy.NotEvaluated, Ref: "spec.resources",
			Cause: "AWS does not say how Fargate sizes a pod that has pod-level resources",
		}
	}
	r.volumes(pod, spec.Volumes, specAt)
	r.scheduling(pod, spec, specAt)
	for _, unknown := range r.UnknownSettings {
		noteUnknown(pod, unknown)
	}
	return pod
}

func noteUnknown(pod *policy.Pod, unknown *policy.Doubt) {
	if unknown != nil && !slices.Contains(pod.UnknownSettings, unknown) {
		pod.UnknownSettings = append(pod.UnknownSettings, unknown)
	}
}

func (r *reader) containers(pod *policy.Pod, containers []corev1.Container, list string) {
	if node := r.root.Get(pod.Path...).Get("spec", list); node != nil && node.Unknown != nil {
		pod.UnknownSize = node.Unknown
		noteUnknown(pod, node.Unknown)
	}
	for i := range containers {
		from := &containers[i]
		inPod := path{"spec", list, strconv.Itoa(i)}
		at := path(pod.Path).to(inPod...)
		isSidecar := from.RestartPolicy != nil && *from.RestartPolicy == corev1.ContainerRestartPolicyAlways
		container := policy.Container{
			Name: r.value(from.Name, at, "name"), Path: inPod, Init: list == "initContainers" && !isSidecar,
			HasBlockDevices: len(from.VolumeDevices) > 0,
		}
		r.resources(pod, &container, &from.Resources, at)
		r.security(pod, &container, from.SecurityContext, at)
		r.awsClient(pod, &container, from)
		for j, port := range from.Ports {
			index := strconv.Itoa(j)
			noteUnknown(pod, r.unknownAt(at, "ports", index, "hostPort"))
			if port.ContainerPort == policy.KubeletPort && cmp.Or(port.Protocol, corev1.ProtocolTCP) == corev1.ProtocolTCP {
				container.OnKubeletPort = inPod.to("ports", index, "containerPort")
			}
			if port.HostPort != 0 {
				container.HostPorts = append(container.HostPorts, r.field(strconv.Itoa(int(port.HostPort)), pod, inPod.to("ports", index, "hostPort")))
			}
			if port.HostIP != "" {
				container.HostPorts = append(container.HostPorts, r.field(port.HostIP, pod, inPod.to("ports", index, "hostIP")))
			}
		}
		pod.Containers = append(pod.Containers, container)
	}
}

func (r *reader) field(text string, pod *policy.Pod, inPod path) policy.Field {
	return policy.Field{Value: r.value(text, pod.Path, inPod...), Path: inPod}
}

func (r *reader) security(pod *policy.Pod, container *policy.Container, from *corev1.SecurityContext, at path) {
	noteUnknown(pod, r.unknownAt(at, "securityContext", "privileged"))
	noteUnknown(pod, r.unknownAt(at, "securityContext", "allowPrivilegeEscalation"))
	noteUnknown(pod, r.unknownAt(at, "securityContext", "capabilities", "add"))
	if from == nil {
		return
	}
	container.Privileged = from.Privileged != nil && *from.Privileged
	container.AllowsEscalation = from.AllowPrivilegeEscalation != nil && *from.AllowPrivilegeEscalation
	for i := 0; from.Capabilities != nil && i < len(from.Capabilities.Add); i++ {
		if added := string(from.Capabilities.Add[i]); added != "" {
			inPod := path(container.Path).to("securityContext", "capabilities").item("add", i)
			container.Capabilities = append(container.Capabilities, r.field(added, pod, inPod))
		}
	}
}

// maxAmount is far past any Fargate size, and keeps sums from overflowing.
const maxAmount = 1 << 44

var acceleratorPrefixes = []string{"nvidia.com/", "amd.com/gpu", "gpu.intel.com/", "aws.amazon.com/neuron", "habana.ai/", "vpc.amazonaws.com/efa"}

func (r *reader) resources(pod *policy.Pod, container *policy.Container, from *corev1.ResourceRequirements, at path) {
	amounts := func(name corev1.ResourceName, scale float64) (request, limit int64, omits bool) {
		scaled := func(amount resource.Quantity) int64 {
			return int64(min(max(math.Round(amount.AsApproximateFloat64()*scale), 0), maxAmount))
		}
		requested, hasRequest := from.Requests[name]
		limited, hasLimit := from.Limits[name]
		unknown, unknownLimit := r.unknownAt(at, "resources", "requests", string(name)), r.unknownAt(at, "resources", "limits", string(name))
		if hasLimit && unknownLimit == nil {
			limit = scaled(limited)
		}
		if unknown == nil && hasRequest {
			return scaled(requested), limit, false
		}
		unknown = cmp.Or(unknown, unknownLimit)
		if unknown != nil {
			pod.UnknownSize = unknown
			return 0, limit, false
		}
		return limit, limit, !hasLimit
	}
	container.Requests.MilliCPU, container.Limits.MilliCPU, container.OmitsCPU = amounts(corev1.ResourceCPU, 1000)
	container.Requests.MemoryBytes, container.Limits.MemoryBytes, container.OmitsMemory = amounts(corev1.ResourceMemory, 1)
	container.Requests.StorageBytes, container.Limits.StorageBytes, container.OmitsStorage = amounts(corev1.ResourceEphemeralStorage, 1)
	// Kubernetes requires a limit for every such resource.
	for name, amount := range from.Limits {
		if !amount.IsZero() && slices.ContainsFunc(acceleratorPrefixes, func(prefix string) bool { return strings.HasPrefix(string(name), prefix) }) {
			container.Accelerators = append(container.Accelerators, policy.Field{
				Value: policy.Value{Text: string(name), Sensitive: r.value("", at, "resources", "limits").Sensitive},
				Path:  path(container.Path).to("resources", "limits", string(name)),
			})
		}
	}
	slices.SortFunc(container.Accelerators, func(a, b policy.Field) int { return strings.Compare(a.Value.Text, b.Value.Text) })
}

func (r *reader) volumes(pod *policy.Pod, volumes []corev1.Volume, specAt path) {
	if node := r.root.Get(specAt...).Get("volumes"); node != nil {
		noteUnknown(pod, node.Unknown)
	}
	for i := range volumes {
		from := &volumes[i]
		if from.Projected != nil || from.ConfigMap != nil || from.Secret != nil || from.EmptyDir != nil || from.DownwardAPI != nil || from.NFS != nil {
			continue
		}
		at := specAt.item("volumes", i)
		volume := policy.Volume{Name: r.value(from.Name, at, "name"), Type: sourceType(reflect.ValueOf(from.VolumeSource))}
		volume.Path = at.to(volume.Type)
		switch {
		case volume.Type == "":
			noteUnknown(pod, r.unknownAt(at))
			continue
		case from.PersistentVolumeClaim != nil:
			volume.ClaimName = r.value(from.PersistentVolumeClaim.ClaimName, volume.Path, "claimName")
		case from.Ephemeral != nil && from.Ephemeral.VolumeClaimTemplate != nil:
			template := from.Ephemeral.VolumeClaimTemplate
			volume.Template = r.claim(&template.ObjectMeta, &template.Spec, path(volume.Path).to("volumeClaimTemplate"))
		}
		pod.Volumes = append(pod.Volumes, volume)
	}
}

// sourceType returns the JSON name of the field that is set in a union of volume sources.
func sourceType(union reflect.Value) string {
	for field, value := range union.Fields() {
		if !value.IsNil() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			return name
		}
	}
	return ""
}

// claim reads the template of a claim.
func (r *reader) claim(metadata *metav1.ObjectMeta, spec *corev1.PersistentVolumeClaimSpec, at path) *policy.Claim {
	claim := &policy.Claim{VolumeName: r.value(spec.VolumeName, at, "spec", "volumeName")}
	if _, legacy := metadata.Annotations[corev1.BetaStorageClassAnnotation]; legacy {
		claim.Class = new(r.value(metadata.Annotations[corev1.BetaStorageClassAnnotation], at, "metadata", "annotations", corev1.BetaStorageClassAnnotation))
	} else if spec.StorageClassName != nil {
		claim.Class = new(r.value(*spec.StorageClassName, at, "spec", "storageClassName"))
	} else if unknown := r.unknownAt(at, "spec", "storageClassName"); unknown != nil {
		claim.Class = &policy.Value{Unknown: unknown}
	}
	return claim
}

// usesClusterDNS applies dnsPolicy. Its default is ClusterFirst, which a pod on the host's network does not get.
func (r *reader) usesClusterDNS(spec *corev1.PodSpec, at path) policy.Match {
	switch {
	case r.unknownAt(at, "dnsPolicy") != nil:
		return policy.Maybe
	case spec.DNSPolicy == corev1.DNSClusterFirstWithHostNet, !spec.HostNetwork && (spec.DNSPolicy == "" || spec.DNSPolicy == corev1.DNSClusterFirst):
		return policy.Yes
	}
	return policy.No
}
