package sources_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fargatelint/fargatelint/policy"
	"github.com/fargatelint/fargatelint/sources"
)

// describe writes each object of the clusters with the resources that its fields refer to.
func describe(inventory *policy.Inventory) (lines []string) {
	for _, cluster := range inventory.Clusters {
		for _, o := range cluster.Objects {
			line := fmt.Sprintf("%s: %s in %s", cluster.ID, strings.TrimSuffix(o.Address+o.Namespace.Text+"/"+o.Name.Text, "/"), o.Origin)
			for _, field := range o.Data.List() {
				for _, value := range append(field.List(), field) {
					if value.Refers != "" {
						line += " " + field.Key + "->" + value.Refers
					}
				}
			}
			lines = append(lines, line)
		}
	}
	return slices.Sorted(slices.Values(lines))
}

func TestObjectsKnowTheirClusterAndReferences(t *testing.T) {
	inventory := load(t, `
-- infra/main.tf --
variable "own_role" {}
resource "aws_eks_cluster" "prod" { name = "prod" }
resource "aws_eks_cluster" "tools" { name = "tools" }
resource "aws_eks_addon" "dns" {
  cluster_name             = aws_eks_cluster.tools.name
  service_account_role_arn = var.own_role ? aws_iam_role.pods.arn : "arn:aws:iam::111122223333:role/other"
}
resource "aws_eks_fargate_profile" "shop" {
  cluster_name           = aws_eks_cluster.prod.id
  pod_execution_role_arn = aws_iam_role.pods.arn
  subnet_ids             = module.network.subnets
}
resource "aws_iam_role" "pods" { name = no_such_function() }
module "network" { source = "./network" }
-- infra/network/main.tf --
resource "aws_subnet" "private" { count = 1 }
output "subnets" { value = aws_subnet.private[*].id }
-- other/main.tf --
resource "aws_subnet" "unrelated" {}
-- infra/claim.yaml --
{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}
`)
	want := []string{
		"prod: aws_eks_cluster.prod in infra",
		"prod: aws_eks_fargate_profile.shop in infra cluster_name->aws_eks_cluster.prod pod_execution_role_arn->aws_iam_role.pods subnet_ids->module.network.aws_subnet.private[0]",
		"prod: aws_iam_role.pods in infra", "prod: default/data in ", "prod: module.network.aws_subnet.private[0] in infra",
		"tools: aws_eks_addon.dns in infra", "tools: aws_eks_cluster.tools in infra",
		"tools: aws_iam_role.pods in infra", "tools: default/data in ", "tools: module.network.aws_subnet.private[0] in infra",
	}
	if diff := cmp.Diff(want, describe(inventory)); diff != "" {
		t.Error(diff)
	}
}

func TestPlansAndStateKeepReferences(t *testing.T) {
	const role = `{"address": "aws_iam_role.pods", "type": "aws_iam_role", "values": {"arn": "arn:pods"}, "change": {"actions": ["create"], "after": {}}}`
	const profile = `{"address": "aws_eks_fargate_profile.shop", "type": "aws_eks_fargate_profile",
		"values": {"cluster_name": "prod", "pod_execution_role_arn": "arn:pods"},
		"change": {"actions": ["create"], "after": {"cluster_name": "prod"}, "after_unknown": {"pod_execution_role_arn": true}},
		"expressions": {"pod_execution_role_arn": {"references": ["aws_iam_role.pods.arn", "aws_iam_role.pods"]}}}`
	const resources = "[" + role + "," + profile + "]"
	for _, body := range []string{
		`"values": {"root_module": {"resources": ` + resources + `}}`,
		`"resource_changes": ` + resources + `, "configuration": {"root_module": {"resources": ` + resources + `}}`,
	} {
		shown := strings.NewReader(`{"format_version": "1.2", "terraform_version": "1.9.0", ` + body + `}`)
		inventory, err := sources.Load(t.Context(), sources.Options{Dir: t.TempDir(), Paths: []string{"-"}, Stdin: shown})
		if err != nil {
			t.Fatal(err)
		}
		want := []string{"prod: aws_eks_fargate_profile.shop in . pod_execution_role_arn->aws_iam_role.pods", "prod: aws_iam_role.pods in ."}
		if diff := cmp.Diff(want, describe(inventory)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestOnlyTheConfigMapsOfEKSAreKept(t *testing.T) {
	inventory := load(t, `
-- main.tf --
resource "aws_eks_cluster" "prod" { name = "prod" }
resource "kubernetes_config_map_v1_data" "auth" {
  metadata {
    name      = "aws-auth"
    namespace = "kube-system"
  }
  data = { mapRoles = "[]" }
}
resource "kubernetes_config_map" "other" {
  metadata { name = "settings" }
  data = { text = no_such_function() }
}
-- maps.yaml --
{apiVersion: v1, kind: ConfigMap, metadata: {name: aws-logging}, data: {flb_log_cw: "true"}}
---
{apiVersion: v1, kind: ConfigMap, metadata: {name: settings}, data: {a: b}}
`)
	var got []string
	for _, o := range inventory.Clusters[0].Objects {
		if o.Kind == "ConfigMap" {
			got = append(got, o.Name.Text+" "+o.Data.Labels("data").String())
		}
	}
	if diff := cmp.Diff([]string{"aws-auth mapRoles=,(unknown)", "aws-logging flb_log_cw=true"}, got); diff != "" || len(inventory.Problems) > 0 {
		t.Error(diff, inventory.Problems)
	}
}
