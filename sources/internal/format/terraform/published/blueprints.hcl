# aws-ia/terraform-aws-eks-blueprints, version 4.

variable "create_eks" { default = true }
variable "cluster_name" {}
variable "fargate_profiles" { default = {} }

module "aws_eks" {
  source       = "../eks@183100"
  create       = var.create_eks
  cluster_name = var.cluster_name
}

module "aws_eks_fargate_profiles" {
  source          = "../blueprints-fargate-profile"
  for_each        = var.fargate_profiles
  fargate_profile = each.value
  context         = { eks_cluster_id = module.aws_eks.cluster_id }
}

output "eks_cluster_id" { value = module.aws_eks.cluster_id }

variable "managed_node_groups" { default = {} }
variable "self_managed_node_groups" { default = {} }

module "aws_eks_managed_node_groups" {
  source   = "../blueprints-node-group"
  for_each = var.managed_node_groups
}

module "aws_eks_self_managed_node_groups" {
  source   = "../blueprints-node-group"
  for_each = var.self_managed_node_groups
}
