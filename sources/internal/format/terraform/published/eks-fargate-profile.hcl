# terraform-aws-modules/eks//modules/fargate-profile, from version 18.

variable "cluster_name" {}
variable "name" { default = "" }
variable "subnet_ids" { default = [] }
variable "iam_role_arn" { default = null }
variable "iam_role_name" { default = null }
variable "iam_role_path" { default = null }
variable "create" {
  default  = true
  nullable = false
}
variable "create_iam_role" {
  default  = true
  nullable = false
}
variable "iam_role_additional_policies" {
  default  = {}
  nullable = false
}
variable "iam_role_policy_statements" {
  default  = []
  nullable = false
}
variable "selectors" {
  default  = []
  nullable = false
}

resource "aws_iam_role" "this" {
  count       = 1
  name_prefix = coalesce(var.iam_role_name, var.name, "fargate-profile")
  path        = var.iam_role_path

  # The additional policies are a list in version 18, and later a map.
  managed_policy_arns = concat(["arn:aws:iam::aws:policy/AmazonEKSFargatePodExecutionRolePolicy"], [for arn in var.iam_role_additional_policies : arn])
  dynamic "inline_policy" {
    for_each = var.iam_role_policy_statements
    content {
      policy = jsonencode({ Statement = { Action = try(inline_policy.value.actions, null), NotAction = try(inline_policy.value.not_actions, null) } })
    }
  }
}
output "iam_role_name" { value = var.create_iam_role ? aws_iam_role.this[0].name : null }

locals { role = var.create_iam_role ? aws_iam_role.this[0].arn : var.iam_role_arn }

resource "aws_eks_fargate_profile" "this" {
  count                  = var.create ? 1 : 0
  cluster_name           = var.cluster_name
  fargate_profile_name   = var.name
  subnet_ids             = var.subnet_ids
  pod_execution_role_arn = local.role

  dynamic "selector" {
    for_each = var.selectors
    content {
      namespace = selector.value.namespace
      labels    = try(selector.value.labels, null)
    }
  }
}

output "iam_role_arn" { value = local.role }
output "fargate_profile_pod_execution_role_arn" { value = one(aws_eks_fargate_profile.this[*].pod_execution_role_arn) }
