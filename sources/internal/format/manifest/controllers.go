package manifest

import (
	"cmp"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fargatelint/fargatelint/policy"
)

// controllers knows the labels and replicas that each built-in workload gives its pods.
var controllers = map[string]func(*reader){
	"Pod": readPod, "ReplicationController": readReplicationController, "Deployment": readDeployment, "StatefulSet": readStatefulSet,
	"DaemonSet": readDaemonSet, "ReplicaSet": readReplicaSet, "Job": readJob, "CronJob": readCronJob,
}

var (
	templatePath     = path{"spec", "template"}
	cronTemplatePath = path{"spec", "jobTemplate", "spec", "template"}
)

func readPod(r *reader) {
	if pod, ok := decode[object[corev1.PodSpec]](r); ok {
		r.addPod(pod)
	}
}

func (r *reader) addPod(pod *object[corev1.PodSpec]) {
	r.FromCluster = r.FromCluster || pod.Metadata.UID != "" || pod.Status.Phase != ""
	if w := r.workload(&pod.Metadata, &corev1.PodTemplateSpec{ObjectMeta: pod.Metadata, Spec: pod.Spec}, nil); w != nil {
		w.Phase, w.Replicas = pod.Status.Phase, 1
		w.FromCluster = r.FromCluster
		if w.FromCluster {
			r.observed(w, pod.Metadata.Annotations, pod.Spec.SchedulerName)
		}
	}
}

func readDeployment(r *reader) {
	if o, ok := decode[object[appsv1.DeploymentSpec]](r); ok {
		r.replicated(&o.Metadata, &o.Spec.Template, o.Spec.Replicas, generated("pod-template-hash", policy.Value{}))
	}
}

func readReplicaSet(r *reader) {
	if o, ok := decode[object[appsv1.ReplicaSetSpec]](r); ok {
		r.replicated(&o.Metadata, &o.Spec.Template, o.Spec.Replicas)
	}
}

func readReplicationController(r *reader) {
	if o, ok := decode[object[corev1.ReplicationControllerSpec]](r); ok {
		r.replicated(&o.Metadata, cmp.Or(o.Spec.Template, &corev1.PodTemplateSpec{}), o.Spec.Replicas)
	}
}

func readDaemonSet(r *reader) {
	if o, ok := decode[object[appsv1.DaemonSetSpec]](r); ok {
		r.workload(&o.Metadata, &o.Spec.Template, templatePath)
	}
}

func readStatefulSet(r *reader) {
	o, ok := decode[object[appsv1.StatefulSetSpec]](r)
	if !ok {
		return
	}
	name := r.meta(&o.Metadata).Name
	w := r.replicated(&o.Metadata, &o.Spec.Template, o.Spec.Replicas,
		generated("controller-revision-hash", name), generated("statefulset.kubernetes.io/pod-name", name),
		generated("apps.kubernetes.io/pod-index", policy.Value{}))
	if w != nil {
		r.claimTemplates(w, o.Spec.VolumeClaimTemplates, path{"spec"})
	}
}

// claimTemplates gives the pod a volume for each of the volumeClaimTemplates of a spec.
func (r *reader) claimTemplates(w *policy.Workload, templates []corev1.PersistentVolumeClaim, specAt path) {
	for i := range templates {
		template, at := &templates[i], specAt.item("volumeClaimTemplates", i)
		if r.unknownAt(at, "spec", "accessModes") != nil && template.Name == "" {
			continue // the template itself may not be there
		}
		w.Pod.Volumes = append(w.Pod.Volumes, policy.Volume{
			Name: r.value(template.Name, at, "metadata", "name"), Type: "persistentVolumeClaim",
			Template: r.claim(&template.ObjectMeta, &template.Spec, at), Path: at,
		})
	}
}

func readJob(r *reader) {
	o, ok := decode[object[batchv1.JobSpec]](r)
	if !ok {
		return
	}
	name := r.meta(&o.Metadata).Name
	w := r.job(&o.Metadata, &o.Spec, templatePath, func(key string) policy.Label {
		return policy.Label{Key: policy.Known(key), Value: name}
	})
	for _, condition := range r.root.Get("status", "conditions").Items() {
		phase := map[string]string{"Complete": "Succeeded", "Failed": "Failed"}[condition.Scalar("type")]
		if w != nil && phase != "" && condition.Scalar("status") == "True" {
			w.Phase = phase
		}
	}
}

func readCronJob(r *reader) {
	o, ok := decode[object[batchv1.CronJobSpec]](r)
	if !ok {
		return
	}
	name := r.meta(&o.Metadata).Name
	w := r.job(&o.Metadata, &o.Spec.JobTemplate.Spec, cronTemplatePath, func(key string) policy.Label { return generated(key, name) })
	keepsNone := func(limit *int32) bool { return limit != nil && *limit == 0 }
	if w != nil && keepsNone(o.Spec.SuccessfulJobsHistoryLimit) && keepsNone(o.Spec.FailedJobsHistoryLimit) {
		w.HasTTL = true
	}
}

func (r *reader) job(metadata *metav1.ObjectMeta, spec *batchv1.JobSpec, at path, jobName func(key string) policy.Label) *policy.Workload {
	var added []policy.Label
	specPath := at[:len(at)-1]
	if spec.ManualSelector == nil || !*spec.ManualSelector {
		for _, prefix := range []string{"", "batch.kubernetes.io/"} {
			added = append(added, jobName(prefix+"job-name"), generated(prefix+"controller-uid", policy.Value{}))
		}
		for i := range added {
			added[i].Uncertain = r.unknownAt(specPath, "manualSelector")
		}
	}
	if spec.CompletionMode != nil && *spec.CompletionMode == batchv1.IndexedCompletion {
		added = append(added, generated("batch.kubernetes.io/job-completion-index", policy.Value{}))
	}
	w := r.workload(metadata, &spec.Template, at, added...)
	if w != nil {
		w.Replicas = r.count(spec.Parallelism, specPath, "parallelism")
		w.HasTTL = spec.TTLSecondsAfterFinished != nil || r.unknownAt(specPath, "ttlSecondsAfterFinished") != nil ||
			strings.Contains(metadata.Annotations["helm.sh/hook-delete-policy"], "hook-succeeded") ||
			strings.Contains(metadata.Annotations["argocd.argoproj.io/hook-delete-policy"], "HookSucceeded")
	}
	return w
}

func (r *reader) replicated(metadata *metav1.ObjectMeta, template *corev1.PodTemplateSpec, replicas *int32, added ...policy.Label) *policy.Workload {
	w := r.workload(metadata, template, templatePath, added...)
	if w != nil {
		w.Replicas = r.count(replicas, path{"spec"}, "replicas")
	}
	return w
}

func (r *reader) count(decoded *int32, at path, field string) int {
	switch {
	case r.unknownAt(at, field) != nil:
		return -1
	case decoded == nil:
		return 1
	}
	return int(*decoded)
}
