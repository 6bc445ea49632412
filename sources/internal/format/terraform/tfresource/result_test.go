package tfresource

import (
	"strings"
	"testing"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources/internal/document/doctree"
	"github.com/fargatelint/fargatelint/sources/internal/input"
	"github.com/fargatelint/fargatelint/sources/internal/input/readertest"
)

// resources reads a map from address to body. A string that ends in "?" is
// unknown, with the rest as its prefix, and a block with "dynamic" is uncertain.
func resources(doc *doctree.Node) []input.Resource {
	why := &policy.Doubt{Cause: "it is late", Remedy: "wait", Origin: doc}
	var all []input.Resource
	for _, body := range doc.Items() {
		body = body.Rewrite(func(n *doctree.Node) {
			if prefix, unknown := strings.CutSuffix(n.Text, "?"); unknown {
				n.Kind, n.Text, n.Unknown = doctree.Unknown, prefix, why
			}
			if n.Scalar("dynamic") != "" {
				n.Uncertain = why
			}
		})
		steps := strings.Split("."+BlockAddress(body.Key), ".")
		all = append(all, input.Resource{
			Type: steps[len(steps)-2], Data: steps[1] == "data", Address: body.Key, Body: body, ClusterAddress: body.Scalar("refers"),
		})
	}
	return all
}

func read(doc input.Document) (input.Result, bool) {
	return Read(input.Root{Dir: "infra", Resources: resources(doc.Root)}), true
}

var cases = []readertest.Case{
	{Name: "clusters and profiles", Text: `
aws_eks_fargate_profile.a: {cluster_name: "?", refers: aws_eks_cluster.x, fargate_profile_name: a, selector: [{namespace: "s-?", labels: {k: v}}]}
awscc_eks_fargate_profile.b: {cluster_name: "?", refers: awscc_eks_cluster.y, selectors: [{namespace: t, labels: [{key: k, value: v}]}]}
aws_eks_cluster.x: {name: prod}
awscc_eks_cluster.y: {}
data.aws_eks_cluster.z: {name: shared}
aws_eks_pod_identity_association.i: {namespace: shop, service_account: api}`, Want: `
		cluster prod (created)
		cluster (unknown)@awscc_eks_cluster.y (created)
		cluster shared
		profile prod/a: s-(unknown) k=v
		because it is late
		profile (unknown)@awscc_eks_cluster.y/(unknown): t k=v
		identity shop/api`},
	{Name: "a typed workload", Text: `
kubernetes_pod.a:
  metadata: [{name: api, namespace: "", uid: abc, labels: {version: 2, late: "v?"}}]
  spec: [{container: [{name: m, port: [{container_port: "80"}]}]}]`, Want: "workload Pod/default/api late=v(unknown),version=2"},
	{Name: "what Terraform cannot convert either", Text: "kubernetes_deployment.a: {metadata: [{name: api}], spec: [{replicas: many}]}",
		Want: "problem on line 1: Deployment default/api is malformed: spec.replicas must be a whole number, not a string"},
	{Name: "kubernetes_manifest", Text: `
kubernetes_manifest.a: {manifest: {apiVersion: v1, kind: Pod, metadata: {name: api, namespace: shop, labels: {shard: 7}}, spec: {hostNetwork: "true"}}}
kubernetes_manifest.b: {manifest: "?"}
kubernetes_manifest.c: {manifest: {apiVersion: karpenter.sh/v1, kind: "?"}}`, Want: "workload Pod/shop/api shard=7\nunresolved, because it is late"},
	{Name: "kubectl_manifest", Text: `
kubectl_manifest.a: {override_namespace: shop, yaml_body: "{apiVersion: v1, kind: Pod, metadata: {name: api, namespace: other}}"}
kubectl_manifest.b: {yaml_body: "a: b\n c: d"}`, Want: `
		workload Pod/shop/api
		problem on line 3: line 2 of yaml_body: malformed YAML: mapping values are not allowed in this context`},
	{Name: "only a body that may be a workload is unresolved", Text: `
kubectl_manifest.workload: {yaml_body: "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: ?"}
kubectl_manifest.cut: {yaml_body: "kind: Sta?"}
kubectl_manifest.kind: {yaml_body: "---\n# note\n  \"kind\": \"ConfigMap\"\n  data: ?"}
kubectl_manifest.group: {yaml_body: "apiVersion: karpenter.sh/v1\nspec:\n  ?"}
kubectl_manifest.nested: {yaml_body: "spec:\n  kind: Service\n  x: ?"}`,
		Want: strings.Repeat("unresolved, because it is late\n", 3)},
	{Name: "a local chart", Text: `
helm_release.a:
  name: api
  chart: ./charts/api
  values: ["tier: web", "", "x?"]
  set_sensitive: [{name: token, value: hush}]
  set: [{name: replicas, value: 2}, {name: tag, value: "1", type: string}, {name: opt, value: x, dynamic: true}]
  set_list: [{name: zones, value: [a, b]}]`, Want: `
		release api in infra: namespace=default local=infra/charts/api remote=
		values {"tier":"web"}
		values x(unknown)
		set replicas="2"
		set tag="1" (string)
		set opt=(unknown)
		set zones=["a","b"]
		set token=(sensitive)`},
	{Name: "charts that are or may be remote", Text: `
helm_release.a: {name: a, namespace: ops, chart: dns, repository: "https://example.com", set: "?"}
helm_release.b: {name: b, chart: "oci://example.com/b"}
helm_release.c: {name: c, chart: stable/c}
helm_release.d: {name: d, chart: d, repository: ../charts}
helm_release.e: {name: e, chart: "./?"}`, Want: `
		release a in infra: namespace=ops local= remote=dns
		set (unknown)=(unknown)
		release b in infra: namespace=default local= remote=oci://example.com/b
		release c in infra: namespace=default local=infra/stable/c remote=stable/c
		release d in infra: namespace=default local=charts/d remote=
		release e in infra: namespace=default local= remote=./(unknown)`},
}

func TestResult(t *testing.T) { readertest.Run(t, read, nil, cases) }

func FuzzResult(f *testing.F) { readertest.Fuzz(f, read, cases) }

func TestConversion(t *testing.T) {
	for _, c := range []struct{ resource, body, path, want string }{
		{"pod", `spec: [{container: [{security_context: [{run_as_user: "5", run_as_group: ""}]}]}]`, "spec containers 0",
			`{"securityContext":{"runAsUser":5,"allowPrivilegeEscalation":true}}`},
		{"pod", `spec: [{container: [{security_context: [{allow_privilege_escalation: "false"}]}]}]`, "spec containers 0",
			`{"securityContext":{"allowPrivilegeEscalation":false}}`},
		{"pod", `spec: [{container: [{security_context: [], port: [{host_port: 0, host_ip: "", container_port: 80}]}]}]`, "spec containers 0",
			`{"ports":[{"containerPort":80}]}`},
		{"pod", `spec: [{container: [{resources: [{limits: [{cpu: "1", memory: ""}]}]}]}]`, "spec containers 0", `{"resources":{"limits":{"cpu":"1"}}}`},
		{"pod", `spec: [{volume: [{empty_dir: [null], host_path: []}, {secret: [{default_mode: "0644"}]}]}]`, "spec volumes",
			`[{"emptyDir":{}},{"secret":{"defaultMode":420}}]`},
		{"pod", `spec: [{affinity: [{dynamic: true}, {dynamic: true}], host_ipc: true, made_up: 1}]`, "spec", `{"affinity":null,"hostIPC":true}`},
		{"deployment_v1", `spec: [{replicas: "0"}]`, "spec", `{"replicas":0}`},
		{"service", `spec: [{port: [{target_port: "80"}, {target_port: http}]}]`, "spec ports", `[{"targetPort":80},{"targetPort":"http"}]`},
		{"persistent_volume", `spec: [{persistent_volume_source: [{csi: [{driver: efs}], nfs: []}]}]`, "spec", `{"csi":{"driver":"efs"}}`},
		{"storage_class", `storage_provisioner: ebs`, "", `{"provisioner":"ebs","apiVersion":"storage.k8s.io/v1","kind":"StorageClass"}`},
		{"ingress_v1", `spec: [{rule: [{http: [{path: [{path: /, backend: [{service: [{name: api}]}]}]}]}]}]`, "spec rules 0 http",
			`{"paths":[{"path":"/","backend":{"service":{"name":"api"}}}]}`},
	} {
		result, _ := read(input.Document{Root: readertest.Parse(t, "kubernetes_"+c.resource+".x: {"+c.body+"}")})
		if got := string(result.Documents[0].Root.Get(strings.Fields(c.path)...).AppendJSON(nil)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", c.body, got, c.want)
		}
	}
}

func TestASensitiveBodyIsNotQuoted(t *testing.T) {
	body := readertest.Parse(t, "kubectl_manifest.a: {yaml_body: 'a: *hush'}").Rewrite(func(n *doctree.Node) { n.Sensitive = true })
	readertest.Check(t, Read(input.Root{Resources: resources(body)}), "problem on line 1: yaml_body is malformed YAML")
}

func TestMoreProfilesReachEachClusterOnce(t *testing.T) {
	root := input.Root{MoreProfiles: []*policy.Doubt{{Cause: "a module is missing"}}}
	readertest.Check(t, Read(root), "cluster\nmore, because a module is missing")
	root.Resources = resources(readertest.Parse(t, "aws_eks_cluster.x: {name: c}\naws_eks_fargate_profile.p: {cluster_name: c, fargate_profile_name: p}"))
	readertest.Check(t, Read(root), "cluster c (created)\nmore, because a module is missing\nprofile c/p:")
}
