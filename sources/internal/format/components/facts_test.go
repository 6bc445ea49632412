package components

import (
	"fmt"
	"slices"
	"strings"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// A fact is one thing that the rules see of an object, such as "replicas 2".
type fact struct{ subject, text string }

type facts map[fact]bool

// A speaker adds the facts of one object.
type speaker struct {
	facts
	subject string
}

func (s speaker) say(words ...any) {
	s.facts[fact{s.subject, strings.Join(strings.Fields(fmt.Sprintln(words...)), " ")}] = true
}

func (s speaker) sayIf(condition bool, words ...any) {
	if condition {
		s.say(words...)
	}
}

// factsOf returns what the rules see of the documents of a chart at a version.
func factsOf(documents []input.Document, version string) facts {
	all := facts{}
	for _, document := range documents {
		document.Root = asAgentDaemonSet(document.Root)
		root := document.Root
		namespace := root.Scalar("metadata", "namespace")
		if namespace == "" {
			namespace = document.Namespace.Text
		}
		s := speaker{all, root.Scalar("kind") + "/" + namespace + "/" + root.Scalar("metadata", "name")}
		switch root.Scalar("kind") {
		case "Prometheus", "PrometheusAgent", "Alertmanager":
			s.customResource(root.Get("spec"))
		case "Service":
			s.service(root)
		case "PersistentVolumeClaim":
			s.claim("claim", root)
		case "Deployment", "StatefulSet", "DaemonSet", "Job", "CronJob", "Pod":
			found, _ := manifest.Read(document)
			for _, problem := range found.Problems {
				s.say("is malformed:", problem.Message)
			}
			for _, w := range found.Workloads {
				s.placement(w, root.Get("spec", "template"), version)
				if !w.IsDaemon() { // its pods never run on Fargate
					s.pod(w, root)
					s.awsAccess(w.Pod, documents)
				}
			}
		}
	}
	return all
}

// asAgentDaemonSet returns, for CloudWatch's agent on Linux, the DaemonSet that its operator makes.
func asAgentDaemonSet(root *doctree.Node) *doctree.Node {
	spec := root.Get("spec")
	if root.Scalar("kind") != "AmazonCloudWatchAgent" || spec.Scalar("mode") != "daemonset" || spec.Scalar("nodeSelector", "kubernetes.io/os") == "windows" {
		return root
	}
	text := func(s string) *doctree.Node { return doctree.NewString(s, root.Span) }
	set := (*doctree.Node)(nil).With(text("apps/v1"), "apiVersion").With(text("DaemonSet"), "kind").With(root.Get("metadata"), "metadata")
	for _, key := range []string{"serviceAccount", "nodeSelector", "affinity", "tolerations"} {
		set = with(set, spec.Get(key), "spec", "template", "spec", key)
	}
	container := (*doctree.Node)(nil).With(text("agent"), "name")
	return set.With(&doctree.Node{Kind: doctree.List, Children: []*doctree.Node{container}}, "spec", "template", "spec", "containers")
}

func (s speaker) placement(w *policy.Workload, template *doctree.Node, version string) {
	pod, spec := w.Pod, template.Get("spec")
	fits, _ := pod.FitsFargateNode()
	s.say("a Fargate node", map[policy.Match]string{policy.Yes: "fits", policy.Maybe: "may fit", policy.No: "does not fit"}[fits])
	s.sayIf(pod.ToleratesFargate != nil, "tolerates Fargate")
	s.sayIf(len(pod.Annotations.Items) > 0, "annotations", pod.Annotations)
	s.say("service account", pod.ServiceAccount)
	for _, label := range template.Get("metadata", "labels").Items() {
		value := strings.ReplaceAll(label.Text, version, "VERSION")
		// A description knows neither the program's version, nor exactly that of a subchart.
		switch label.Key {
		case "app.kubernetes.io/version":
			value = ""
		case "helm.sh/chart":
			value = strings.TrimRight(label.Text, "0123456789.")
		}
		s.say("label", label.Key+"="+value)
	}
	for _, requirement := range slices.Concat(append(pod.NodeAffinity, pod.NodeSelector)...) {
		s.sayIf(!w.IsDaemon(), "requires", requirement.Key, requirement.Operator, requirement.Values)
	}
	for _, toleration := range spec.Get("tolerations").Items() {
		s.sayIf(strings.HasPrefix(toleration.Scalar("key"), "taint-"), "tolerates", toleration.Scalar("key"))
	}
	// Only Karpenter must start before CoreDNS, so only its description has the field.
	isKarpenter := slices.ContainsFunc(pod.NodeAffinity, func(term []policy.NodeRequirement) bool { return strings.HasPrefix(term[0].Key.Text, "karpenter.sh/") })
	s.sayIf(isKarpenter && !w.IsDaemon(), "dnsPolicy", spec.Scalar("dnsPolicy"))
}

func (s speaker) pod(w *policy.Workload, root *doctree.Node) {
	pod := w.Pod
	s.say("replicas", w.Replicas)
	s.sayIf(w.HasTTL, "is deleted when done")
	s.sayIf(root.Scalar("metadata", "annotations", "helm.sh/hook") != "", "is a hook")
	s.sayIf(pod.HostNetwork, "host network")
	s.sayIf(pod.HasTopologySpread, "is spread")
	if class := pod.PriorityClass; class != nil {
		s.sayIf(!strings.HasPrefix(class.Text, "system-"), "priority class", class.Text)
	}
	for _, volume := range pod.Volumes {
		s.say("volume", volume.Name, volume.Type, volume.ClaimName.Text)
	}
	for _, template := range root.Get("spec", "volumeClaimTemplates").Items() {
		s.claim("claim template "+template.Scalar("metadata", "name"), template)
	}
	for _, c := range pod.Containers {
		title := "container " + c.Name.Text
		if c.Init {
			title = "init " + title
		}
		s.say(title, "requests", c.Requests)
		s.sayIf(c.OnKubeletPort != nil, title, "listens on the kubelet's port")
		s.sayIf(c.Privileged, title, "is privileged")
		s.sayIf(c.AllowsEscalation, title, "allows escalation")
		for _, field := range slices.Concat(c.Capabilities, c.HostPorts) {
			s.say(title, "asks for", field.Value)
		}
	}
}

func (s speaker) awsAccess(pod *policy.Pod, documents []input.Document) {
	if pod.AWS == nil {
		return
	}
	s.say("calls AWS")
	s.sayIf(pod.AWS.HasKeys, "has keys")
	s.sayIf(pod.AWS.LacksVPC != nil, "lacks its VPC")
	for _, document := range documents {
		if account := document.Root; account.Scalar("kind") == "ServiceAccount" && account.Scalar("metadata", "name") == pod.ServiceAccount.Text {
			s.say("the chart makes its account")
			s.sayIf(account.Get("metadata", "annotations", policy.RoleAnnotation) != nil, "has a role")
		}
	}
}

func (s speaker) claim(title string, claim *doctree.Node) {
	s.say(title)
	if class := claim.Get("spec", "storageClassName"); !class.Is(doctree.Null) {
		s.say(title, "of the class", fmt.Sprintf("%q", class.Text))
	}
	s.sayIf(claim.Scalar("spec", "volumeName") != "", title, "for the volume", claim.Scalar("spec", "volumeName"))
}

func (s speaker) service(root *doctree.Node) {
	if root.Scalar("spec", "type") != "LoadBalancer" {
		return
	}
	for _, label := range root.Get("spec", "selector").Items() {
		s.say("balances", label.Key+"="+label.Text)
	}
	for _, annotation := range root.Get("metadata", "annotations").Items() {
		s.sayIf(strings.HasPrefix(annotation.Key, "service.beta."), "annotation", annotation.Key+"="+annotation.Text)
	}
}

// customResource says the fields from which the Prometheus operator makes a pod.
func (s speaker) customResource(spec *doctree.Node) {
	for _, field := range strings.Fields(`replicas shards serviceAccountName podMetadata resources hostNetwork priorityClassName nodeSelector
		affinity.nodeAffinity tolerations topologySpreadConstraints volumes initContainers containers storage`) {
		var leaves []string
		spec.Get(strings.Split(field, ".")...).Walk(func(n *doctree.Node) {
			if n.Text != "" && n.Text != "false" && !n.Is(doctree.Null) {
				leaves = append(leaves, n.Text)
			}
		})
		slices.Sort(leaves)
		s.sayIf(leaves != nil, field, leaves)
	}
}
