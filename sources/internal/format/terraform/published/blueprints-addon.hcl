# aws-ia/eks-blueprints-addon, version 1: one Helm release and its role.

variable "create" { default = true }
variable "create_release" { default = true }
variable "name" { default = "" }
variable "namespace" { default = null }
variable "chart" { default = "" }
variable "chart_version" { default = null }
variable "repository" { default = null }
variable "values" { default = null }
variable "reuse_values" { default = null }
variable "reset_values" { default = null }
variable "set" { default = [] }
variable "set_sensitive" { default = [] }
variable "set_irsa_names" { default = [] }
variable "create_role" { default = false }
variable "wait" { default = false }
variable "postrender" { default = null }
variable "disable_webhooks" { default = null }

resource "aws_iam_role" "this" { count = 1 }

resource "helm_release" "this" {
  count         = var.create && var.create_release ? 1 : 0
  name          = coalesce(var.name, var.chart)
  namespace     = coalesce(var.namespace, "default")
  chart         = var.chart
  version       = var.chart_version
  repository    = var.repository
  values        = var.values
  reuse_values  = var.reuse_values
  reset_values  = var.reset_values
  set           = concat(var.set, [for name in var.set_irsa_names : { name = name, value = aws_iam_role.this[0].arn } if var.create_role])
  set_sensitive = var.set_sensitive
  wait          = var.wait
  postrender    = var.postrender

  disable_webhooks = var.disable_webhooks
}
