package manifest

import (
	"bytes"

	corev1 "k8s.io/api/core/v1"
)

// addListedPod reads a pod of a JSON list straight from its text, without building a document tree.
// It reports false for an item that needs a tree: another kind, a malformed pod, or one with placeholders.
func (r *reader) addListedPod(listKind string) bool {
	var pod object[corev1.PodSpec]
	if r.unmarshal(&pod) != nil {
		return false
	}
	// The API server leaves the kind out of the items of a list.
	isImpliedPod := pod.Kind == "" && (listKind == "PodList" || len(pod.Spec.Containers) > 0)
	if pod.Kind != "Pod" && !isImpliedPod {
		return false
	}
	if pod.Metadata.UID == "" && bytes.Contains(r.json, []byte("${")) {
		return false // it was written by hand, and a script fills it in
	}
	r.addPod(&pod)
	return len(r.result.Workloads) == 1
}
