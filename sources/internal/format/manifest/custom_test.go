package manifest

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest/operators"
	"github.com/fargatelint/fargatelint/sources/internal/input"
)

// operatorCases returns the resources of testdata/operators. In each, a comment "#> PART: FACT" says what must hold.
func operatorCases(t *testing.T) (cases []string) {
	t.Helper()
	names, _ := filepath.Glob("testdata/operators/*.yaml")
	for _, name := range names {
		cases = append(cases, strings.Split(readFile(t, name), "\n---\n")...)
	}
	return cases
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// factsOf lists what the rules would learn about a workload, each place as the text of its line.
func factsOf(w *policy.Workload) []string {
	var facts []string
	add := func(holds bool, format string, args ...any) {
		if holds {
			facts = append(facts, fmt.Sprintf(format, args...))
		}
	}
	line := func(at policy.Location) string { return strings.TrimSpace(at.Snippet) }
	pod, operator := w.Pod, w.Operator()
	for _, label := range pod.Labels.Items {
		add(label.Uncertain == nil, "label %s", label)
	}
	for _, annotation := range pod.Annotations.Items {
		add(true, "annotation %s", annotation)
	}
	for _, c := range pod.Containers {
		add(c.Privileged, "privileged %s at %s", c.Name, line(w.LocateInPod(slices.Concat(c.Path, []string{"securityContext", "privileged"})...)))
		for _, field := range slices.Concat(c.Accelerators, c.HostPorts) {
			add(true, "uses %s at %s", field.Value, line(w.LocateInPod(field.Path...)))
		}
	}
	for _, v := range pod.Volumes {
		add(true, "volume %s %s at %s", v.Name, v.Type, line(policy.Locate(w.Source, v.Path...)))
	}
	for _, requirement := range pod.NodeSelector {
		add(true, "node %s at %s", requirement.Key, line(w.LocateInPod(requirement.Path...)))
	}
	add(pod.HostNetwork, "hostNetwork at %s", line(w.LocateInPod("spec", "hostNetwork")))
	add(pod.UnknownSize == nil, "needs %dm %dMi", pod.Requests().MilliCPU, pod.Requests().MemoryBytes>>20)
	add(pod.UnknownSize != nil, "size unknown")
	add(len(pod.UnknownSettings) > 0, "settings unknown")
	add(pod.Labels.More != nil, "more labels")
	add(!operator.IsScaled, "replicas %d", w.Replicas)
	add(operator.IsScaled, "replicas %d to %d", operator.Least, operator.Most)
	add(operator.Completes, "completes")
	add(operator.IsDaemon, "daemon")
	add(operator.KeepsFinished != "", "keeps pods")
	add(operator.LabelsAt != nil, "edit %s", strings.Join(operator.LabelsAt, "."))
	add(true, "account %s", pod.ServiceAccount)
	return facts
}

var expectation = regexp.MustCompile(`(?m)^#> ([^:\n]*): (no )?(.*)$`)

func TestOperators(t *testing.T) {
	for _, text := range operatorCases(t) {
		result := readYAML(filetext.NewSource("f.yaml", []byte(text)))
		facts := map[string][]string{}
		for _, w := range result.Workloads {
			facts[w.Part()] = factsOf(w)
		}
		for _, problem := range result.Problems {
			facts["problem"] = append(facts["problem"], problem.Message+" at "+strings.TrimSpace(policy.Locate(problem.Origin).Snippet))
		}
		for _, doubt := range result.Unresolved {
			facts["doubt"] = append(facts["doubt"], doubt.Cause)
		}
		named := map[string]bool{}
		for _, want := range expectation.FindAllStringSubmatch(text, -1) {
			part, isDenied, fact := strings.TrimPrefix(want[1], "pod"), want[2] != "", want[3]
			named[part] = true
			holds := slices.Contains(facts[part], fact)
			if isDenied {
				holds = facts[part] != nil && !slices.ContainsFunc(facts[part], func(f string) bool { return strings.HasPrefix(f, fact) })
			}
			if !holds {
				t.Errorf("%s\ndoes not hold of:\n%s", want[0], strings.Join(facts[part], "\n"))
			}
		}
		for part := range facts {
			if !named[part] {
				t.Errorf("%q is not expected: %q\n%s", part, facts[part], text)
			}
		}
	}
}

func TestEveryOperatorKindHasACaseAndDocs(t *testing.T) {
	cases, manual := operatorCases(t), readFile(t, "../../../../docs/components.md")
	var missing []string
	for _, operator := range operators.All() {
		if operator.Evidence == "" {
			missing = append(missing, "evidence for "+operator.Group)
		}
		for _, kind := range operator.Kinds {
			isCase := func(text string) bool {
				return strings.Contains(text, "apiVersion: "+operator.Group+"/") && strings.Contains(text, "\nkind: "+kind+"\n") && expectation.MatchString(text)
			}
			if !slices.ContainsFunc(cases, isCase) {
				missing = append(missing, "a case for "+kind)
			}
			if !strings.Contains(manual, "`"+kind+"`") {
				missing = append(missing, "docs for "+kind)
			}
		}
	}
	if diff := cmp.Diff([]string(nil), missing); diff != "" {
		t.Error(diff)
	}
}

// Whatever stands in a field of a spec, there is no crash and each problem has a line. An unknown is never a problem, and never hides all the pods.
func TestOperatorsTakeAnyValueInAnyField(t *testing.T) {
	why := &policy.Doubt{Kind: policy.Unset, Ref: "var.x", Cause: "var.x has no value"}
	others := []doctree.Node{
		{Kind: doctree.Unknown, Unknown: why}, {Kind: doctree.Unknown, Unknown: why, Uncertain: why},
		{Kind: doctree.Null}, {Kind: doctree.Number, Text: "0"}, {Kind: doctree.String, Text: "x"}, {Kind: doctree.Map},
		{Kind: doctree.List, Children: []*doctree.Node{{Kind: doctree.Null}}},
	}
	for _, text := range operatorCases(t) {
		documents, _ := yamljson.ParseYAML(filetext.NewSource("f.yaml", []byte(text)))
		root := documents[0]
		original, _ := Read(input.Document{Root: root})
		if len(original.Workloads) == 0 {
			continue
		}
		root.Get("spec").Walk(func(field *doctree.Node) {
			saved := *field
			for _, other := range others {
				*field = other
				field.Key, field.Span = saved.Key, saved.Span
				result, _ := Read(input.Document{Root: root})
				for _, problem := range result.Problems {
					if other.Unknown != nil || policy.Locate(problem.Origin).Line == 0 {
						t.Errorf("with %s as %s: %s", other.Kind, saved.Key, problem.Message)
					}
				}
				if other.Unknown != nil && len(result.Workloads)+len(result.Unresolved) == 0 {
					t.Errorf("an unknown %s hides the pods of\n%s", saved.Key, text)
				}
			}
			*field = saved
		})
	}
}

func TestLargeWorkflows(t *testing.T) {
	workflow := func(templates, volumes int) input.Result {
		var text strings.Builder
		text.WriteString("apiVersion: argoproj.io/v1alpha1\nkind: Workflow\nmetadata: {name: big}\nspec:\n  volumes:\n")
		for i := range volumes {
			fmt.Fprintf(&text, "  - {name: v%d, emptyDir: {}}\n", i)
		}
		text.WriteString("  templates:\n")
		for i := range templates {
			fmt.Fprintf(&text, "  - {name: t%d, container: {image: app, volumeMounts: [{name: v0, mountPath: /v}]}}\n", i)
		}
		return readYAML(filetext.NewSource("f.yaml", []byte(text.String())))
	}
	if result := workflow(3000, 5); len(result.Workloads) != 3000 {
		t.Errorf("got %d workloads, and %v", len(result.Workloads), result.Problems)
	}
	if result := workflow(3000, 3000); len(result.Problems) != 1 || result.Problems[0].Kind != policy.PastLimit || len(result.Workloads) > 0 {
		t.Errorf("got %d workloads, and %v", len(result.Workloads), result.Problems)
	}
}
