# terraform-aws-modules/eks//modules/node_groups, to version 17.

variable "cluster_name" {}
variable "node_groups" {}

resource "aws_eks_node_group" "workers" {
  for_each      = var.node_groups
  cluster_name  = var.cluster_name
  node_role_arn = try(each.value.iam_role_arn, null)
}
