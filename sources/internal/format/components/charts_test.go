package components

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

// TestAgainstCharts compares each description with what Helm renders from the real
// chart. FARGATELINT_CHARTS is a folder that holds the charts as NAME/VERSION.
func TestAgainstCharts(t *testing.T) {
	folder := os.Getenv("FARGATELINT_CHARTS")
	if folder == "" {
		t.Skip("FARGATELINT_CHARTS is not set")
	}
	text, err := os.ReadFile("testdata/values.yaml")
	if err != nil {
		t.Fatal(err)
	}
	inputs := readertest.Parse(t, string(text))
	for _, name := range names(t) {
		description := find(name)
		if description.Get("publishers") == nil {
			continue
		}
		t.Run(name, func(t *testing.T) {
			entries, _ := os.ReadDir(filepath.Join(folder, name))
			missing := []string{description.Scalar("versions", "0"), description.Scalar("versions", "1")}
			for _, entry := range entries {
				version, doubt := chooseVersion(description, policy.Known(entry.Name()))
				if doubt != "" {
					continue
				}
				missing = slices.DeleteFunc(missing, func(end string) bool { return end == version.String() })
				t.Run(entry.Name(), func(t *testing.T) {
					t.Parallel()
					for i, release := range releases(t, name, inputs.Get(name)) {
						release.Version = policy.Known(entry.Name())
						compare(t, fmt.Sprint("case ", i), filepath.Join(folder, name, entry.Name()), release)
					}
				})
			}
			if len(missing) > 0 {
				t.Errorf("the folder lacks %v, which the description says that it holds for", missing)
			}
		})
	}
}

// everyValue holds what many charts let one set for a pod. It is set whether or not
// the description reads it, so that a value which the description lacks is noticed.
const everyValue = `
podLabels: {pod-@: a}
labels: {labels-@: a}
podAnnotations: {sidecar.istio.io/inject: "@"}
replicas: 3
replicaCount: 4
enabled: true
resources: {requests: {cpu: "#00m"}, limits: {memory: "#Gi"}}
nodeSelector: {node-@: a}
affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: affinity-@, operator: Exists}]}]}}}
securityContext: {capabilities: {add: [PLAIN_@]}}
containerSecurityContext: {privileged: true, capabilities: {add: [CONTAINER_@]}}
extraContainers: [{name: extra-@, resources: {requests: {cpu: 1}}}]
initContainers: [{name: init-@}]
extraInitContainers: [{name: extra-init-@}]
volumes: [{name: volume-@, hostPath: {path: /a}}]
extraVolumes: [{name: extra-volume-@, hostPath: {path: /a}}]
envFrom: [{secretRef: {name: keys}}]
serviceAccount: {name: account-@, annotations: {eks.amazonaws.com/role-arn: role}}
`

func releases(t *testing.T, name string, inputs *doctree.Node) (all []input.Release) {
	description := find(name)
	add := func(release string, layers ...*doctree.Node) {
		values := readertest.Parse(t, "{}")
		for _, layer := range append(layers, inputs.Get("always")) {
			if layer != nil {
				values = doctree.Overlay(values, layer)
			}
		}
		all = append(all, input.Release{
			Context: input.Context{Namespace: policy.Known("apps")}, Name: policy.Known(release), Values: []*doctree.Node{values},
			Address: input.ChartAddress(description.Get("publishers", "0").Value(), policy.Known(name)),
		})
	}
	under := func(prefix, text string) *doctree.Node {
		return (*doctree.Node)(nil).With(readertest.Parse(t, text), strings.FieldsFunc(prefix, isDot)...)
	}
	var prefixes []string
	for _, workload := range description.Get("workloads").Items() {
		prefixes = append(prefixes, workload.Scalar("prefix"))
	}
	var every, without []*doctree.Node
	for _, prefix := range prefixes {
		without = append(without, under(prefix, "serviceAccount: {create: false}"))
		if name != "metrics-server" { // there it is a map
			every = append(every, under(prefix, "hostNetwork: true"))
		}
	}
	for _, prefix := range inputs.Get("prefixes").Items() {
		prefixes = append(prefixes, prefix.Text)
	}
	for i, prefix := range prefixes {
		every = append(every, under(prefix, strings.NewReplacer("@", "p"+fmt.Sprint(i), "#", fmt.Sprint(i+1)).Replace(everyValue)))
	}
	add(name)
	add("a-release-with-a-long-name-for-cuts", append(without, under("", `
global: {podLabels: {global: a}, podAnnotations: {kuma.io/sidecar-injection: enabled}, nodeSelector: {global: a}, extraVolumes: [{name: global, hostPath: {path: /a}}]}
namespaceOverride: other`))...)
	add("edge", append(every, under("", "nameOverride: short"))...)
	for _, values := range inputs.Get("cases").Items() {
		add("edge", values, under("", "fullnameOverride: full"))
	}
	return all
}

func compare(t *testing.T, title, chart string, release input.Release) {
	helm := exec.Command("helm", "template", release.Name.Text, chart, "--namespace", release.Namespace.Text,
		"--kube-version", "1.34.0", "--skip-schema-validation", "--values", "-")
	var stderr bytes.Buffer
	helm.Stdin, helm.Stderr = bytes.NewReader(release.Values[0].AppendJSON(nil)), &stderr
	rendered, err := helm.Output()
	if err != nil {
		// Helm refuses some values in some versions, so that there is nothing to compare. It must take the defaults.
		if t.Logf("%s: Helm refuses it: %s", title, &stderr); release.Name.Is(filepath.Base(filepath.Dir(chart))) {
			t.Fail()
		}
		return
	}
	var documents []input.Document
	for _, text := range regexp.MustCompile(`(?m)^---`).Split(string(rendered), -1) {
		roots, _ := yamljson.ParseYAML(filetext.NewSource("rendered", []byte(text)))
		for _, root := range roots {
			documents = append(documents, input.Document{Root: root, Context: release.Context})
		}
	}
	described, _ := Chart(release)
	want, got := facts(documents), facts(described.Documents)
	for _, key := range slices.Sorted(maps.Keys(got)) {
		if _, both := want[key]; !both {
			t.Errorf("%s: only described: %s = %s", title, key, got[key])
		}
	}
	for _, key := range slices.Sorted(maps.Keys(want)) {
		// A description leaves out the ports that no value is likely to move.
		isOptional := strings.Contains(key, " port ") && !strings.HasSuffix(key, " 10250")
		if fact, both := got[key]; !both && !isOptional {
			t.Errorf("%s: only rendered: %s = %s", title, key, want[key])
		} else if both && fact != want[key] {
			t.Errorf("%s: %s is described as %s, and rendered as %s", title, key, fact, want[key])
		}
	}
}

// facts returns what the rules see of some documents.
func facts(documents []input.Document) map[string]string {
	all := map[string]string{}
	roles := map[string]bool{}
	var workloads []*policy.Workload
	for _, document := range documents {
		found, _ := manifest.Read(document)
		for _, problem := range found.Problems {
			all["problem "+problem.Message] = ""
		}
		for _, w := range found.Workloads {
			workloads = append(workloads, w)
			for _, container := range document.Root.Get("spec", "template", "spec", "containers").Items() {
				for _, port := range container.Get("ports").Items() {
					all[w.Subject()+" port "+port.Scalar("containerPort")] = ""
				}
			}
		}
		for _, o := range found.Objects {
			annotations := o.Data.Labels("metadata", "annotations")
			if o.Kind == "ServiceAccount" {
				_, roles[o.Name.Text] = annotations.Get(policy.RoleAnnotation)
			} else if o.Data.Scalar("spec", "type").Is("LoadBalancer") {
				all["load balancer "+o.Name.Text] = fmt.Sprint(o.Namespace, annotations, o.Data.Labels("spec", "selector"))
			}
		}
	}
	for _, w := range workloads {
		say := func(key string, facts ...any) { all[w.Subject()+" "+key] = fmt.Sprint(facts...) }
		pod := w.Pod
		fits, _ := pod.FitsFargateNode()
		say("fits a Fargate node", fits)
		say("annotations", pod.Annotations)
		say("service account", pod.ServiceAccount)
		for _, label := range pod.Labels.Items {
			if label.Key.Is("app.kubernetes.io/version") {
				label.Value = policy.Value{} // a description says only that it is there
			}
			say("label "+label.Key.Text, label.Value)
		}
		for _, requirement := range slices.Concat(append(pod.NodeAffinity, pod.NodeSelector)...) {
			if !w.IsDaemon() && !strings.HasPrefix(requirement.Key.Text, "karpenter.sh/") {
				say("requires "+requirement.Key.Text, requirement.Operator, requirement.Values)
			}
		}
		if w.IsDaemon() { // its pods are never on Fargate
			say("tolerates Fargate", pod.ToleratesFargate != nil)
			continue
		}
		say("replicas", w.Replicas)
		say("is deleted when done", w.HasTTL)
		say("host network", pod.HostNetwork)
		for _, volume := range pod.Volumes {
			say("volume "+volume.Name.Text, volume.Type)
		}
		if pod.AWS != nil {
			hasRole, isMade := roles[pod.ServiceAccount.Text]
			say("AWS", "keys ", pod.AWS.HasKeys, " lacks VPC ", pod.AWS.LacksVPC != nil, " account ", isMade, " role ", hasRole)
		}
		for _, c := range pod.Containers {
			var extras []string
			for _, field := range slices.Concat(c.Capabilities, c.HostPorts) {
				extras = append(extras, field.Value.Text)
			}
			slices.Sort(extras)
			say("container "+c.Name.Text+" requests", c.Init, c.Requests)
			say("container "+c.Name.Text+" security", c.Privileged, c.AllowsEscalation, extras)
		}
	}
	return all
}

// names returns the name of each description.
func names(t *testing.T) (all []string) {
	entries, err := descriptions.ReadDir("descriptions")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range entries {
		all = append(all, strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	return all
}
