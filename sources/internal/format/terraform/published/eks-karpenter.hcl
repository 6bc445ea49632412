# terraform-aws-modules/eks//modules/karpenter. It installs no chart.

variable "create" { default = true }
variable "create_iam_role" { default = true }
variable "cluster_name" { default = "" }
variable "namespace" { default = "kube-system" }
variable "service_account" { default = "karpenter" }
variable "create_pod_identity_association" { default = null }
variable "enable_pod_identity" { default = null }    # in version 20
variable "enable_irsa" { default = null }            # in version 20
variable "irsa_oidc_provider_arn" { default = null } # to version 20

locals {
  is_21      = local.version >= 210000 && var.enable_pod_identity == null && var.enable_irsa == null && var.irsa_oidc_provider_arn == null
  associates = coalesce(var.enable_pod_identity, true) && coalesce(var.create_pod_identity_association, local.is_21)
}

resource "aws_eks_pod_identity_association" "karpenter" {
  count           = var.create && var.create_iam_role && local.associates ? 1 : 0
  cluster_name    = var.cluster_name
  namespace       = var.namespace
  service_account = var.service_account
}

output "namespace" { value = var.namespace }
output "service_account" { value = var.service_account }
