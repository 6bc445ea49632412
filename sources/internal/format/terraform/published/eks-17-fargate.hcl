# terraform-aws-modules/eks//modules/fargate, to version 17.

variable "create_eks" { default = true }
variable "cluster_name" {}
variable "subnets" { default = [] }
variable "fargate_profiles" { default = {} }
variable "create_fargate_pod_execution_role" { default = true }
variable "fargate_pod_execution_role_name" { default = null }

resource "aws_iam_role" "eks_fargate_pod" {
  count               = 1
  managed_policy_arns = ["arn:aws:iam::aws:policy/AmazonEKSFargatePodExecutionRolePolicy"]
}

locals { role = var.create_fargate_pod_execution_role ? aws_iam_role.eks_fargate_pod[0].arn : var.fargate_pod_execution_role_name }

resource "aws_eks_fargate_profile" "this" {
  for_each               = { for key, profile in var.fargate_profiles : key => profile if var.create_eks }
  cluster_name           = var.cluster_name
  fargate_profile_name   = try(each.value.name, "${var.cluster_name}-fargate-${replace(each.key, "_", "-")}")
  subnet_ids             = try(each.value.subnets, var.subnets)
  pod_execution_role_arn = local.role

  # Before version 17 the entry itself is the one selector.
  dynamic "selector" {
    for_each = try(each.value.selectors, [each.value])
    content {
      namespace = selector.value.namespace
      labels    = try(selector.value.labels, null)
    }
  }
}

output "iam_role_arn" { value = local.role }
