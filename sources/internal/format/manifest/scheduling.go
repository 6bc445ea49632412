package manifest

import (
	"cmp"
	"strconv"

	corev1 "k8s.io/api/core/v1"

	"github.com/fargatelint/fargatelint/policy"
)

var requiredTerms = path{"spec", "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution", "nodeSelectorTerms"}

// scheduling reads what decides whether the pod fits a Fargate node.
func (r *reader) scheduling(pod *policy.Pod, spec *corev1.PodSpec, specAt path) {
	if len(spec.NodeSelector) > 0 || r.root != nil {
		selector := r.labels(spec.NodeSelector, specAt.to("nodeSelector"))
		pod.UnknownNodes = selector.More
		for _, label := range selector.Items {
			if label.Uncertain != nil {
				pod.UnknownNodes = label.Uncertain
				continue
			}
			pod.NodeSelector = append(pod.NodeSelector, policy.NodeRequirement{
				Key: label.Key, Operator: "In", Values: []policy.Value{label.Value}, Path: path{"spec", "nodeSelector", label.Key.Text},
			})
		}
	}

	unknownAffinity := r.unknownAt(pod.Path, requiredTerms...)
	pod.UnknownNodes = cmp.Or(pod.UnknownNodes, unknownAffinity)
	if affinity := spec.Affinity; unknownAffinity == nil && affinity != nil && affinity.NodeAffinity != nil {
		if required := affinity.NodeAffinity.RequiredDuringSchedulingIgnoredDuringExecution; required != nil {
			for i, term := range required.NodeSelectorTerms {
				if len(term.MatchExpressions)+len(term.MatchFields) > 0 { // an empty term matches no node
					pod.NodeAffinity = append(pod.NodeAffinity, r.nodeTerm(pod, term, requiredTerms.to(strconv.Itoa(i))))
				}
			}
		}
	}

	if affinity := spec.Affinity; affinity != nil {
		pod.HasPodAffinity = r.hasTerm(affinity.PodAffinity, specAt, "podAffinity")
		pod.HasPodAntiAffinity = r.hasTerm((*corev1.PodAffinity)(affinity.PodAntiAffinity), specAt, "podAntiAffinity")
	}

	for i, toleration := range spec.Tolerations {
		if toleratesFargate(toleration) && r.unknownAt(specAt.item("tolerations", i)) == nil {
			pod.ToleratesFargate = path{"spec"}.item("tolerations", i)
			return
		}
	}
}

// hasTerm reports whether a pod affinity or anti-affinity is certain to have one.
func (r *reader) hasTerm(affinity *corev1.PodAffinity, specAt path, field string) bool {
	if affinity == nil {
		return false
	}
	isThere := func(list string) bool { return r.isThere(specAt, "affinity", field, list, "0") }
	return len(affinity.RequiredDuringSchedulingIgnoredDuringExecution) > 0 && isThere("requiredDuringSchedulingIgnoredDuringExecution") ||
		len(affinity.PreferredDuringSchedulingIgnoredDuringExecution) > 0 && isThere("preferredDuringSchedulingIgnoredDuringExecution")
}

func (r *reader) nodeTerm(pod *policy.Pod, term corev1.NodeSelectorTerm, inPod path) []policy.NodeRequirement {
	var requirements []policy.NodeRequirement
	for i, expression := range term.MatchExpressions {
		at := inPod.item("matchExpressions", i)
		requirement := policy.NodeRequirement{Key: r.field(expression.Key, pod, at.to("key")).Value, Operator: string(expression.Operator), Path: at}
		for j, text := range expression.Values {
			requirement.Values = append(requirement.Values, r.field(text, pod, at.item("values", j)).Value)
		}
		requirements = append(requirements, requirement)
	}
	if len(term.MatchFields) > 0 {
		// The only field is the node's name, which cannot be known.
		requirements = append(requirements, policy.NodeRequirement{Key: policy.Value{Unknown: generatedName}, Path: inPod.to("matchFields")})
	}
	return requirements
}

func toleratesFargate(t corev1.Toleration) bool {
	if t.Effect != "" && t.Effect != corev1.TaintEffectNoSchedule {
		return false
	}
	if t.Operator == corev1.TolerationOpExists {
		return t.Key == "" || t.Key == policy.ComputeType
	}
	return t.Key == policy.ComputeType && t.Value == "fargate"
}
