package manifest

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

const capacityAnnotation = "CapacityProvisioned"

// observed adds what Fargate has written on a pod that exists.
func (r *reader) observed(w *policy.Workload, annotations map[string]string, scheduler string) {
	pod := w.Pod
	if _, isOnFargate := pod.Labels.Get(policy.ProfileLabel); isOnFargate {
		pod.Provisioned = parseCapacity(annotations[capacityAnnotation])
	}
	// Every pod of a cluster that never set logging up says that the ConfigMap is not found.
	if state := annotations["Logging"]; strings.HasPrefix(state, "LoggingDisabled") && !strings.Contains(state, "LOGGING_CONFIGMAP_NOT_FOUND") {
		pod.Annotations.Items = append(pod.Annotations.Items, policy.Label{Key: policy.Known("Logging"), Value: r.value(state, nil, "metadata", "annotations", "Logging")})
		input.SortLabels(pod.Annotations.Items)
	}
	if w.Phase != "Pending" {
		return
	}
	reason := r.unscheduled(pod)
	pod.Waiting = cmp.Or(reason, r.waiting(pod))
	if scheduler == "fargate-scheduler" {
		pod.Unscheduled = reason
	}
}

// parseCapacity reads a text such as "0.25vCPU 0.5GB". Any other gives the zero size.
func parseCapacity(text string) policy.Size {
	cpuText, memoryText, _ := strings.Cut(text, "vCPU ")
	memoryText, inGB := strings.CutSuffix(memoryText, "GB")
	if !inGB {
		return policy.Size{}
	}
	cpu, cpuErr := strconv.ParseFloat(cpuText, 64)
	memory, memoryErr := strconv.ParseFloat(memoryText, 64)
	const most = 1 << 12 // far past any size
	if cpuErr == nil && memoryErr == nil && min(cpu, memory) > 0 && max(cpu, memory) < most {
		return policy.Size{VCPU: cpu, MemoryGiB: memory}
	}
	return policy.Size{}
}

// unscheduled decodes the pod a second time, which costs less than the conditions of every pod that runs.
func (r *reader) unscheduled(pod *policy.Pod) *policy.Field {
	type condition struct {
		Type    string `json:"type"`
		Status  string `json:"status"`
		Message string `json:"message"`
	}
	var decoded struct {
		Status struct {
			Conditions []condition `json:"conditions"`
		} `json:"status"`
	}
	_ = r.unmarshal(&decoded) // a malformed status gives no reason
	conditions := decoded.Status.Conditions
	i := slices.IndexFunc(conditions, func(c condition) bool { return c.Type == "PodScheduled" && c.Status == "False" && c.Message != "" })
	if i < 0 {
		return nil
	}
	return new(r.field(conditions[i].Message, pod, path{"status"}.item("conditions", i).to("message")))
}

// waiting returns why the first container of a scheduled pod has not started, such as ImagePullBackOff, or nil.
func (r *reader) waiting(pod *policy.Pod) *policy.Field {
	var decoded struct {
		Status struct {
			ContainerStatuses []corev1.ContainerStatus `json:"containerStatuses"`
		} `json:"status"`
	}
	_ = r.unmarshal(&decoded) // a malformed status gives no reason
	for i, container := range decoded.Status.ContainerStatuses {
		if waiting := container.State.Waiting; waiting != nil && waiting.Reason != "" {
			return new(r.field(waiting.Reason, pod, path{"status"}.item("containerStatuses", i).to("state", "waiting", "reason")))
		}
	}
	return nil
}
