# cloudposse/eks-fargate-profile. Its argument "namespace" is only a naming prefix.

variable "enabled" { default = null }
variable "context" { default = {} }
variable "fargate_profile_enabled" { default = true }
variable "cluster_name" {}
variable "fargate_profile_name" { default = null }
variable "kubernetes_namespace" {}
variable "kubernetes_labels" { default = {} }
variable "subnet_ids" { default = [] }
variable "fargate_pod_execution_role_enabled" { default = true }
variable "fargate_pod_execution_role_arn" { default = null }

module "fargate_profile_label" {
  source  = "../cloudposse-label"
  enabled = var.enabled
  context = var.context
}

resource "aws_iam_role" "default" {
  count               = 1
  managed_policy_arns = ["arn:aws:iam::aws:policy/AmazonEKSFargatePodExecutionRolePolicy"]
}

resource "aws_eks_fargate_profile" "default" {
  count                  = module.fargate_profile_label.enabled && var.fargate_profile_enabled ? 1 : 0
  cluster_name           = var.cluster_name
  fargate_profile_name   = var.fargate_profile_name != null ? var.fargate_profile_name : module.fargate_profile_label.id
  subnet_ids             = var.subnet_ids
  pod_execution_role_arn = var.fargate_pod_execution_role_enabled ? aws_iam_role.default[0].arn : var.fargate_pod_execution_role_arn

  selector {
    namespace = var.kubernetes_namespace
    labels    = var.kubernetes_labels
  }
}
