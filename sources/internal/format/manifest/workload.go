package manifest

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// workload records the workload, with the labels that its controller adds to the template.
func (r *reader) workload(metadata *metav1.ObjectMeta, template *corev1.PodTemplateSpec, at path, added ...policy.Label) *policy.Workload {
	meta := r.meta(metadata)
	isIncomplete := meta.Name.Is("") || len(template.Spec.Containers) == 0 && strings.Contains(r.root.Locate().File, "template")
	if isIncomplete && r.kind == "Pod" && !r.FromCluster && r.Origin == "" {
		r.result.Unresolved = append(r.result.Unresolved, &policy.Doubt{
			Kind: policy.Placeholder, Ref: "a Pod template",
			Cause:  "a Pod with no name or no containers is a template that another program fills in, such as Spark",
			Remedy: "check its running pods, or leave it out with --exclude",
			Origin: policy.Locate(r.source, "kind"),
		})
		return nil
	}
	if meta.Name.Is("") {
		r.result.Invalidf(policy.Locate(r.source, "metadata"), "set metadata.name", "a %s has no name", r.kind)
		return nil
	}
	if at != nil && len(template.Spec.Containers)+len(template.Labels) == 0 && r.unknownAt(at) == nil {
		r.addPatch(meta.Name)
		return nil
	}
	w := &policy.Workload{
		Kind: r.kind, Name: meta.Name, Namespace: meta.Namespace, Origin: r.Origin, Source: r.source,
		Pod: r.pod(template, at), Replicas: -1, Controller: controller(metadata),
		UID: string(metadata.UID), FromCluster: metadata.UID != "", Deployment: r.Deployment(), Assumed: r.Assumed, Installer: r.Installer,
	}
	if owners := r.root.Get("metadata", "ownerReferences"); w.Controller.Kind != "" && isSensitive(owners) {
		w.Controller.Name = policy.Value{Sensitive: true}.String()
	}
	if at != nil {
		w.ObjectLabels = r.labels(metadata.Labels, path{"metadata", "labels"})
		r.ignoreAnnotation(w, metadata, nil)
	}
	r.ignoreAnnotation(w, &template.ObjectMeta, at)

	labels := &w.Pod.Labels
	for _, label := range added {
		if _, written := labels.Get(label.Key.Text); !written {
			labels.Items = append(labels.Items, label)
		}
	}
	input.SortLabels(labels.Items)
	r.result.Workloads = append(r.result.Workloads, w)
	return w
}

// addPatch records a workload that has no pods to check.
func (r *reader) addPatch(name policy.Value) {
	r.result.Unresolved = append(r.result.Unresolved, &policy.Doubt{
		Kind: policy.Placeholder, Ref: r.kind + " " + name.String(),
		Cause:  r.kind + " " + name.String() + " has no pod template, as if it were a patch",
		Remedy: "pipe in the patched manifest, or leave this file out with --exclude",
		Origin: policy.Locate(r.source, "metadata", "name"),
	})
}

var generatedValue = &policy.Doubt{
	Kind: policy.AfterApply, Ref: "a label of the controller",
	Cause:  "a selector depends on a label whose value the controller generates",
	Remedy: "match that label with *, or select by a label that you set",
}

// generated returns a label that is certain to be there, whose value starts with the owner's name if one is given.
func generated(key string, owner policy.Value) policy.Label {
	value := policy.Value{Text: owner.Text, Unknown: generatedValue, Sensitive: owner.Sensitive}
	if owner.IsKnown() && owner.Text != "" {
		value.Text += "-"
	}
	return policy.Label{Key: policy.Known(key), Value: value}
}

func controller(metadata *metav1.ObjectMeta) policy.Controller {
	i := slices.IndexFunc(metadata.OwnerReferences, func(o metav1.OwnerReference) bool { return o.Controller != nil && *o.Controller })
	if i < 0 {
		if len(metadata.OwnerReferences) != 1 {
			return policy.Controller{}
		}
		i = 0
	}
	owner := metadata.OwnerReferences[i]
	// A ReplicaSet's name is that of its owner and the hash, so the owner is known even if it was not dumped.
	for _, parent := range [...]struct{ label, kind string }{{"pod-template-hash", "Deployment"}, {"rollouts-pod-template-hash", "Rollout"}} {
		hash := metadata.Labels[parent.label]
		if name, found := strings.CutSuffix(owner.Name, "-"+hash); found && hash != "" && owner.Kind == "ReplicaSet" {
			return policy.Controller{Kind: parent.kind, Name: name}
		}
	}
	return policy.Controller{Kind: owner.Kind, Name: owner.Name}
}

func (r *reader) ignoreAnnotation(w *policy.Workload, metadata *metav1.ObjectMeta, at path) {
	for rule := range strings.FieldsFuncSeq(metadata.Annotations[policy.IgnoreAnnotation], func(c rune) bool { return c == ',' || c <= ' ' }) {
		written := r.value("", at, "metadata", "annotations", policy.IgnoreAnnotation)
		r.result.Ignores = append(r.result.Ignores, policy.Ignore{Rule: rule, Workload: w, Sensitive: written.Sensitive, Origin: cmp.Or(written.Origin, r.source)})
	}
}
