package manifest

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	corev1 "k8s.io/api/core/v1"

	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// A podDecoder is the quick way for the well-formed pods of a list. All else takes the general one.
type podDecoder struct {
	pruned []byte
	// containers are those of the last pod, with their text. Once it is pruned, replicas have the same.
	containers     []corev1.Container
	containersText jsontext.Value
}

// listedSpec leaves the containers to be decoded afterward.
type listedSpec struct {
	corev1.PodSpec
	Containers jsontext.Value `json:"containers"`
}

// tryPruned is for a pod that the API server has validated, and that calls for nothing in [unreadInPod].
func (d *podDecoder) tryPruned(r *reader, listKind string) bool {
	d.pruned, _ = appendPruned(d.pruned[:0], r.json, unreadInPod)
	if d.try(r, d.pruned, listKind) && r.result.Workloads[0].UID != "" && r.result.Workloads[0].Pod.AWS == nil {
		return true
	}
	r.result = input.Result{}
	return false
}

func (d *podDecoder) try(r *reader, text []byte, listKind string) bool {
	var listed object[listedSpec]
	if json.Unmarshal(text, &listed, decodeOptions) != nil {
		return false
	}
	if !bytes.Equal(listed.Spec.Containers, d.containersText) {
		var containers []corev1.Container
		if listed.Spec.Containers != nil && json.Unmarshal(listed.Spec.Containers, &containers, decodeOptions) != nil {
			return false
		}
		d.containers, d.containersText = containers, listed.Spec.Containers
	}
	pod := object[corev1.PodSpec]{Metadata: listed.Metadata, Spec: listed.Spec.PodSpec, Status: listed.Status}
	pod.Spec.Containers = d.containers
	if listed.Kind != "Pod" && (listed.Kind != "" || listKind != "PodList" && len(d.containers) == 0) {
		return false
	}
	if pod.Metadata.UID == "" && bytes.Contains(r.json, []byte("${")) {
		return false // it was written by hand, and has unknowns
	}
	r.addPod(&pod)
	return len(r.result.Workloads) == 1
}
