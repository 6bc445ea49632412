# terraform-aws-modules/eks, versions 13.2 to 17.

variable "create_eks" { default = true }
variable "cluster_name" {}
variable "subnets" { default = [] }
variable "fargate_subnets" { default = [] }
variable "fargate_profiles" { default = {} }
variable "create_fargate_pod_execution_role" { default = true }
variable "fargate_pod_execution_role_name" { default = null }

resource "aws_eks_cluster" "this" {
  count = var.create_eks ? 1 : 0
  name  = var.cluster_name
}

module "fargate" {
  source                            = "../eks-17-fargate"
  create_eks                        = var.create_eks
  cluster_name                      = aws_eks_cluster.this[0].name
  subnets                           = try(coalescelist(var.fargate_subnets, var.subnets), [])
  fargate_profiles                  = var.fargate_profiles
  create_fargate_pod_execution_role = var.create_fargate_pod_execution_role
  fargate_pod_execution_role_name   = var.fargate_pod_execution_role_name
}

output "cluster_id" { value = try(aws_eks_cluster.this[0].name, "") }

variable "node_groups" { default = {} }
variable "worker_groups" { default = [] }
variable "worker_groups_launch_template" { default = [] }

resource "aws_iam_role" "workers" { count = 1 }
resource "aws_autoscaling_group" "workers" { count = length(var.worker_groups) }
resource "aws_autoscaling_group" "workers_launch_template" { count = length(var.worker_groups_launch_template) }

module "node_groups" {
  source       = "../eks-17-node-groups"
  cluster_name = aws_eks_cluster.this[0].name
  node_groups  = var.node_groups
}

variable "manage_aws_auth" { default = true }
variable "map_roles" { default = [] }

resource "kubernetes_config_map" "aws_auth" {
  count = var.create_eks && var.manage_aws_auth ? 1 : 0
  metadata {
    name      = "aws-auth"
    namespace = "kube-system"
  }
  data = {
    mapRoles = yamlencode(concat(
      [{ rolearn = aws_iam_role.workers[0].arn }], length(var.fargate_profiles) > 0 ? [{ rolearn = module.fargate.iam_role_arn }] : [], var.map_roles,
    ))
  }
}
