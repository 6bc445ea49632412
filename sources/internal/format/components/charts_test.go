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

	"github.com/Masterminds/semver/v3"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

// TestAgainstCharts compares each description with the record of what we read in Helm's output for the real
// chart. If FARGATELINT_CHARTS names a folder that holds charts as NAME/VERSION, their records are renewed first.
func TestAgainstCharts(t *testing.T) {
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
			t.Parallel()
			trials, file := trialsOf(t, name, inputs.Get(name)), filepath.Join("testdata", "record", name+".txt")
			if folder := os.Getenv("FARGATELINT_CHARTS"); folder != "" {
				renderAll(t, filepath.Join(folder, name), trials).write(t, file)
			}
			recorded := readRecord(t, file)
			first, last := recorded.versions[0], recorded.versions[len(recorded.versions)-1]
			if first != description.Scalar("versions", "0") || last != description.Scalar("versions", "1") {
				t.Errorf("the record goes from %s to %s, which is not what the description says that it holds for", first, last)
			}
			if differences := compare(name, recorded, trials); len(differences.facts) > 0 {
				t.Errorf("the description differs from the chart:\n%s", differences)
			}
		})
	}
}

// compare returns the facts that only one of a record and a description has.
func compare(name string, recorded *record, trials []trial) *record {
	differences := newRecord(recorded.versions)
	for _, version := range recorded.versions {
		if isExcepted(find(name), semver.MustParse(version)) {
			continue
		}
		for _, trial := range trials {
			want := recorded.of(version, trial.title)
			if want[refused] && trial.title != defaults {
				continue // Helm refuses some values in some versions
			}
			got := factsOf(trial.describe(name, version), version)
			for f := range maps.Keys(got) {
				if !want[f] {
					differences.add(version, trial.title, fact{f.subject, "only described: " + f.text})
				}
			}
			for f := range maps.Keys(want) {
				if !got[f] {
					differences.add(version, trial.title, fact{f.subject, "only rendered: " + f.text})
				}
			}
		}
	}
	return differences
}

// A trial is one way to install a chart.
type trial struct {
	title, release string
	values         *doctree.Node
	// alias is set if the chart is installed as a dependency of another.
	alias string
}

const defaults = "defaults"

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
tolerations: [{key: taint-@, operator: Exists}]
topologySpreadConstraints: [{maxSkew: 1, topologyKey: spread-@, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}]
priorityClassName: priority-@
service: {type: LoadBalancer, annotations: {service.beta.kubernetes.io/note: "@"}}
envFrom: [{secretRef: {name: keys}}]
serviceAccount: {name: account-@, annotations: {eks.amazonaws.com/role-arn: role}}
`

const globalValues = `
global:
  podLabels: {global: a}
  podAnnotations: {kuma.io/sidecar-injection: enabled}
  nodeSelector: {global: a}
  extraVolumes: [{name: global, hostPath: {path: /a}}]
  tolerations: [{key: taint-global, operator: Exists}]
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: spread-global, whenUnsatisfiable: DoNotSchedule, labelSelector: {}}]
  priorityClassName: priority-global
`

// trialsOf returns the trials of a chart, given its entry of testdata/values.yaml.
func trialsOf(t *testing.T, name string, inputs *doctree.Node) []trial {
	merge := func(layers ...*doctree.Node) *doctree.Node {
		values := readertest.Parse(t, "{}")
		for _, layer := range append(layers, inputs.Get("always")) {
			if layer != nil {
				values = doctree.Overlay(values, layer)
			}
		}
		return values
	}
	under := func(prefix, text string) *doctree.Node {
		return (*doctree.Node)(nil).With(readertest.Parse(t, text), strings.FieldsFunc(prefix, isDot)...)
	}
	var prefixes []string
	var every, without []*doctree.Node
	for _, workload := range find(name).Get("workloads").Items() {
		prefix := workload.Scalar("prefix")
		prefixes = append(prefixes, prefix)
		without = append(without, under(prefix, "serviceAccount: {create: false}"))
		every = append(every, under(prefix, "hostNetwork: true"))
	}
	for _, prefix := range inputs.Get("prefixes").Items() {
		prefixes = append(prefixes, prefix.Text)
	}
	for i, prefix := range prefixes {
		every = append(every, under(prefix, strings.NewReplacer("@", "p"+fmt.Sprint(i), "#", fmt.Sprint(i+1)).Replace(everyValue)))
	}
	const alias = "inner"
	wrapped := merge(append(without, under("", "namespaceOverride: other"))...)
	trials := []trial{
		{title: defaults, release: name, values: merge()},
		{title: "a dependency, with global values", release: "a-release-with-a-long-name-for-cuts", values: under("", globalValues).With(wrapped, alias), alias: alias},
		{title: "every value", release: "edge", values: merge(append(every, under("", "nameOverride: short"), inputs.Get("every"))...)},
	}
	for i, values := range inputs.Get("cases").Items() {
		trials = append(trials, trial{title: fmt.Sprint("case ", i+1), release: "edge", values: merge(values, under("", "fullnameOverride: full"))})
	}
	return trials
}

var trialContext = input.Context{Namespace: policy.Known("apps")}

// describe returns what the description of a chart gives.
func (c trial) describe(name, version string) []input.Document {
	release := input.Release{Context: trialContext, Name: policy.Known(c.release), GivenValues: input.GivenValues{Values: []*doctree.Node{c.values}}}
	if c.alias != "" {
		release, _ = Dependency(release, (*doctree.Node)(nil).With(doctree.NewString(c.alias, filetext.Span{}), "alias"))
	}
	release.Address, release.Version = "publisher/"+name, policy.Known(version)
	described, _ := Chart(release)
	return described.Documents
}

// renderAll returns the record of the versions of a chart that are in a folder.
func renderAll(t *testing.T, folder string, trials []trial) *record {
	entries, err := os.ReadDir(folder)
	if err != nil {
		t.Fatal(err)
	}
	var versions []string
	for _, entry := range entries {
		versions = append(versions, entry.Name())
	}
	slices.SortFunc(versions, func(a, b string) int { return semver.MustParse(a).Compare(semver.MustParse(b)) })
	rendered := newRecord(versions)
	for _, version := range versions {
		for _, trial := range trials {
			for f := range trial.render(t, filepath.Join(folder, version)) {
				rendered.add(version, trial.title, f)
			}
		}
	}
	rendered.dropRepeats()
	return rendered
}

// refused is the one fact of a trial that Helm does not render.
var refused = fact{"Helm", "refuses these values"}

// render returns the facts of what Helm gives for the chart in the folder NAME/VERSION.
func (c trial) render(t *testing.T, chart string) facts {
	version := filepath.Base(chart)
	if c.alias != "" {
		chart = wrap(t, chart, c.alias)
	}
	helm := exec.Command("helm", "template", c.release, chart, "--namespace", trialContext.Namespace.Text,
		"--kube-version", "1.34.0", "--skip-schema-validation", "--skip-tests", "--values", "-")
	var stderr bytes.Buffer
	helm.Stdin, helm.Stderr = bytes.NewReader(c.values.AppendJSON(nil)), &stderr
	rendered, err := helm.Output()
	if helm.ProcessState == nil {
		t.Fatal(err)
	}
	if err != nil {
		t.Logf("%s, %s: Helm refuses it: %s", version, c.title, &stderr)
		return facts{refused: true}
	}
	var documents []input.Document
	for _, text := range regexp.MustCompile(`(?m)^---`).Split(string(rendered), -1) {
		roots, _ := yamljson.ParseYAML(filetext.NewSource("rendered", []byte(text)))
		for _, root := range roots {
			documents = append(documents, input.Document{Root: root, Context: trialContext})
		}
	}
	return factsOf(documents, version)
}

// wrap returns a chart that only depends on the one in the folder NAME/VERSION.
func wrap(t *testing.T, chart, alias string) string {
	wrapper, name := t.TempDir(), filepath.Base(filepath.Dir(chart))
	if err := os.CopyFS(filepath.Join(wrapper, "charts", name), os.DirFS(chart)); err != nil {
		t.Fatal(err)
	}
	metadata := fmt.Sprintf("{apiVersion: v2, name: wrapper, version: 1.0.0, dependencies: [{name: %s, version: %s, alias: %s}]}", name, filepath.Base(chart), alias)
	if err := os.WriteFile(filepath.Join(wrapper, "Chart.yaml"), []byte(metadata), 0o600); err != nil {
		t.Fatal(err)
	}
	return wrapper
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
