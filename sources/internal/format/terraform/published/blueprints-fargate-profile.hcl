# aws-ia/terraform-aws-eks-blueprints//modules/aws-eks-fargate-profiles, version 4.

variable "fargate_profile" {}
variable "context" {}

resource "aws_iam_role" "fargate" { count = 1 }

resource "aws_eks_fargate_profile" "eks_fargate" {
  cluster_name           = var.context.eks_cluster_id
  fargate_profile_name   = var.fargate_profile.fargate_profile_name
  subnet_ids             = try(var.fargate_profile.subnet_ids, [])
  pod_execution_role_arn = try(var.fargate_profile.create_iam_role, true) ? aws_iam_role.fargate[0].arn : var.fargate_profile.iam_role_arn

  dynamic "selector" {
    for_each = var.fargate_profile.fargate_profile_namespaces
    content {
      namespace = selector.value.namespace
      labels    = try(selector.value.k8s_labels, null)
    }
  }
}
