package tfplan

import (
	"os"
	"path"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/document/yamljson"
	"github.com/fargatelint/fargatelint/sources/internal/files/filetext"
	"github.com/fargatelint/fargatelint/sources/internal/format/manifest"
	"github.com/fargatelint/fargatelint/sources/internal/format/terraform/tfresource"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

func read(doc input.Document) (input.Result, bool) {
	found, taken := Read(doc)
	if !taken {
		return found, false
	}
	result := tfresource.Read(found.Roots[0])
	result.Snapshot = found.Snapshot
	return result, true
}

func readFixture(t *testing.T, name string, prior bool) input.Result {
	t.Helper()
	text, err := os.ReadFile("../../../../testdata/fixtures/" + name)
	if err != nil {
		t.Fatal(err)
	}
	documents, syntax := yamljson.ParseJSON(filetext.NewSource(path.Base(name), text))
	if syntax != nil {
		t.Fatal(syntax)
	}
	var all input.Result
	for _, root := range documents {
		doc := input.Document{Root: root, Context: input.Context{Prior: prior}}
		result, taken := read(doc)
		if !taken {
			result, _ = manifest.Read(doc)
		}
		all.Add(result)
	}
	return all
}

const applied = `cluster C (created)
	profile C/literal: kube-system k8s-app=kube-dns | default
	profile C/sensitive: (sensitive) (sensitive)=(sensitive) | (sensitive)
	profile C/team-payments: payments compute=fargate | payments-*
	profile C/team-search: search app=indexer-?
	profile C/fp-late: known | ns-late
	profile C/unknown-labels: one-value fixed=yes,late=v-late | whole-map k-late=v
	profile C/unknown-selectors: a-late | b
	profile C/batch: batch`

const created = `cluster C (created)
	profile C/literal: kube-system k8s-app=kube-dns | default
	profile C/sensitive: (sensitive) (sensitive)=(sensitive) | (sensitive)
	profile C/team-payments: payments compute=fargate | payments-*
	profile C/team-search: search app=indexer-?
	profile C/(unknown): known | (unknown)
	because aws_eks_fargate_profile.unknown.selector[1].namespace is known only after apply
	profile C/unknown-labels: one-value (unknown) | whole-map (unknown)
	because aws_eks_fargate_profile.unknown_labels.selector[0].labels is known only after apply
	because aws_eks_fargate_profile.unknown_labels.selector[1].labels is known only after apply
	profile C/unknown-selectors: (unknown) (unknown) (maybe)
	because aws_eks_fargate_profile.unknown_selectors.selector is known only after apply
	profile C/batch: batch`

func TestRecordedFiles(t *testing.T) {
	targeted := strings.Replace(applied, "| default", "| apps (replaced)", 1)
	for tool, cluster := range map[string]string{"terraform": "tf-demo", "tofu": "tofu-demo"} {
		for _, c := range []struct {
			file  string
			prior bool
			want  string
		}{
			{"terraform.tfstate", false, applied},
			{"state.show.json", false, applied},
			{"plan-create.json", false, created},
			{"plan-create.json", true, ""},
			{"plan-change.json", false, strings.Replace(targeted, "\tprofile C/team-search: search app=indexer-?\n", "", 1)},
			{"plan-change.json", true, applied},
			{"plan-targeted.json", false, targeted},
			{"plan-targeted.json", true, applied},
		} {
			t.Run(tool+"/"+c.file, func(t *testing.T) {
				result := readFixture(t, "terraform/"+tool+"/"+c.file, c.prior)
				readertest.Check(t, result, strings.ReplaceAll(c.want, " C", " "+cluster))
				if !result.Snapshot {
					t.Error("it is not marked as a snapshot")
				}
				if len(result.Clusters) > 0 {
					if got := result.Clusters[len(result.Clusters)-1].Profiles[0].Address; got != "module.batch.aws_eks_fargate_profile.this[0]" {
						t.Errorf("the last address is %s", got)
					}
				}
			})
		}
	}
}

func TestProgressLogIsOneProblem(t *testing.T) {
	readertest.Check(t, readFixture(t, "terraform/terraform/plan-ui-stream.jsonl", false),
		"problem on line 1: this is the progress log of a command such as terraform plan -json, which holds no selectors")
}

// The oracle is what a real API server held after the plan was applied.
func TestWorkloadsAreWhatTheServerGot(t *testing.T) {
	type essence struct {
		Replicas int
		HasTTL   bool
		Pod      *policy.Pod
	}
	workloads := func(file string) map[string]essence {
		found := map[string]essence{}
		for _, doc := range readFixture(t, "terraform-kubernetes/"+file, false).Documents {
			result, _ := manifest.Read(doc)
			for _, problem := range result.Problems {
				t.Errorf("%s: %s", file, problem.Message)
			}
			for _, w := range result.Workloads {
				found[w.Subject()] = essence{w.Replicas, w.HasTTL, w.Pod}
			}
		}
		return found
	}
	served := workloads("served.json")
	if len(served) != 4 {
		t.Fatalf("the server's list has %d workloads, want 4", len(served))
	}
	for _, file := range []string{"plan.json", "terraform.tfstate"} {
		if diff := cmp.Diff(served, workloads(file), cmpopts.IgnoreInterfaces(struct{ policy.Locator }{}), cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s: -served +read:\n%s", file, diff)
		}
	}
}

const (
	plan   = "format_version: '1.2'\nterraform_version: 1.9.0\n"
	state  = "version: 4\nserial: 1\nlineage: x\n"
	values = "{cluster_name: c, fargate_profile_name: p, selector: [{namespace: a}]}"
	late   = "change: {actions: [create], after: {fargate_profile_name: p}, after_unknown: {cluster_name: true}}"
	fp     = "type: aws_eks_fargate_profile, address: aws_eks_fargate_profile.p"
)

var cases = []readertest.Case{
	{Name: "a deposed object does not delete its successor", Text: plan + "resource_changes:\n" +
		"- {" + fp + ", deposed: abc, change: {actions: [delete], before: " + values + "}}\n" +
		"prior_state: {values: {root_module: {resources: [{" + fp + ", values: " + values + "}, {" + fp + ", deposed_key: abc, values: " + values + "}]}}}",
		Want: "profile c/p: a"},
	{Name: "deposed in raw state", Text: state + "resources: [{" + fp + ", instances: [{attributes: " + values + "}, {deposed: abc, attributes: " + values + "}]}]",
		Want: "profile c/p: a"},
	{Name: "a forgotten profile stays", Text: plan + "resource_changes: [{" + fp + ", change: {actions: [forget], before: " + values + "}}]", Want: "profile c/p: a"},
	{Name: "a secret of one side is a secret of both", Prior: true,
		Text: plan + "resource_changes: [{" + fp + ", change: {actions: [update], before: " + values + ", after_sensitive: {selector: true}}}]",
		Want: "profile c/p: (sensitive)"},
	{Name: "one sensitive label in raw state", Text: state + `resources: [{type: awscc_eks_fargate_profile, instances: [{
  attributes: {cluster_name: c, fargate_profile_name: p, selectors: [{namespace: a, labels: [{key: k, value: hush}]}]},
  sensitive_attributes: [[{value: selectors}, {value: {value: 0}}, {value: labels}, {value: {value: 0}}, {value: value}]]}]}]`,
		Want: "profile c/p: a k=(sensitive)"},
	{Name: "an unknown cluster name is followed through modules", Text: plan + `resource_changes:
- {type: aws_eks_cluster, address: 'module.eks["a.b"].aws_eks_cluster.this[0]', change: {actions: [create], after: {name: one}}}
- {type: aws_eks_cluster, address: module.other.aws_eks_cluster.this, change: {actions: [create], after: {name: two}}}
- {type: aws_eks_fargate_profile, address: 'module.eks["a.b"].module.fp.aws_eks_fargate_profile.this', ` + late + `}
- {type: aws_eks_fargate_profile, address: aws_eks_fargate_profile.direct, ` + late + `}
- {type: aws_eks_fargate_profile, address: aws_eks_fargate_profile.lost, ` + late + `}
configuration:
  root_module:
    resources: [{address: aws_eks_fargate_profile.direct, expressions: {cluster_name: {references: [module.other.id, module.other]}}}]
    module_calls:
      eks:
        module:
          module_calls:
            fp:
              expressions: {cluster: {references: [time_sleep.this]}}
              module: {resources: [{address: aws_eks_fargate_profile.this, expressions: {cluster_name: {references: [var.cluster]}}}]}`,
		Want: "cluster one (created)\ncluster two (created)\nprofile one/p:\nprofile two/p:\nprofile (unknown)/p:"},
	{Name: "kubectl_manifest is as public as the plan prints it", Text: plan + `resource_changes:
- type: kubectl_manifest
  change:
    after: {yaml_body: &body "{apiVersion: v1, kind: Pod, metadata: {name: api}}", yaml_body_parsed: *body}
    after_sensitive: {yaml_body: true}`, Want: "workload Pod/default/api"},
	{Name: "incomplete", Text: plan + "errored: true\nresource_changes: []\ndeferred_changes: [{resource_change: {" + fp + "}}]",
		Want: "cluster\nmore, because planning failed, so the plan is incomplete\nmore, because the plan defers aws_eks_fargate_profile.p"},
	{Name: "only planned_values", Text: plan + "planned_values: {root_module: {resources: [{" + fp + ", values: " + values + "}]}}",
		Want: "cluster\nmore, because an input is malformed\nproblem on line 1: the plan has no resource_changes"},
	{Name: "malformed", Text: plan + "resource_changes: {}",
		Want: "cluster\nmore, because an input is malformed\nproblem on line 3: resource_changes must be a list, not a map"},
	{Name: "old state", Text: "{version: 3, serial: 1, lineage: x}", Want: "problem on line 1: only version 4 of the state format is read"},
	{Name: "encrypted state", Text: "{serial: 1, lineage: x, encrypted_data: abc}", Want: "problem on line 1: the state is encrypted"},
	{Name: "a future format", Text: "{format_version: '2.0', terraform_version: 3.0.0}", Want: "problem on line 1: only versions 0 and 1 of the JSON format are read"},
	{Name: "the output of validate", Text: "{format_version: '1.0', valid: true}"},
}

func TestOnlyWhatIsNotConfiguredIsADefault(t *testing.T) {
	result, _ := read(input.Document{Root: readertest.Parse(t, plan+`resource_changes:
- type: kubernetes_pod
  address: kubernetes_pod.a
  change:
    after: {spec: [{container: [{name: dynamic}]}]}
    after_unknown: {spec: [{host_network: true, host_pid: true, volume: true, container: [{resources: true}]}]}
configuration: {root_module: {resources: [{address: kubernetes_pod.a, expressions: {spec: [{host_pid: {references: [a.b]}}]}}]}}`)})
	for path, want := range map[string]doctree.Kind{
		"hostNetwork": doctree.Null, "hostPID": doctree.Unknown, "volumes": doctree.Unknown, "containers 0 resources": doctree.Unknown,
	} {
		if !result.Documents[0].Root.Get("spec").Get(strings.Fields(path)...).Is(want) {
			t.Errorf("%s is not %s", path, want)
		}
	}
}

func TestRead(t *testing.T) { readertest.Run(t, read, nil, cases) }

func FuzzRead(f *testing.F) { readertest.Fuzz(f, read, cases) }
