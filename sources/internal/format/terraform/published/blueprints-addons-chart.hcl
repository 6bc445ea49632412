# What each chart of aws-ia/eks-blueprints-addons has in common: the user's settings over the module's defaults.

variable "create" {}
variable "settings" {}
variable "chart" {}
variable "chart_version" {}
variable "repository" {}
variable "namespace" {}
variable "name" { default = null }    # of the release, if that is not the chart's
variable "account" { default = null } # the name of a service account that the module sets
variable "prefix" { default = "" }    # of the value serviceAccount
variable "set" { default = [] }

resource "aws_iam_role" "this" { count = 1 }

locals {
  account = var.account == null ? [] : [{ name = "${var.prefix}serviceAccount.name", value = var.account }]
  role    = [{ name = "${var.prefix}serviceAccount.annotations.eks\\.amazonaws\\.com/role-arn", value = aws_iam_role.this[0].arn }]
}

resource "helm_release" "this" {
  count         = var.create ? 1 : 0
  name          = try(var.settings.name, coalesce(var.name, var.chart))
  namespace     = try(var.settings.namespace, var.namespace)
  chart         = try(var.settings.chart, var.chart)
  version       = try(var.settings.chart_version, var.chart_version)
  repository    = try(var.settings.repository, var.repository)
  values        = try(var.settings.values, [])
  reuse_values  = try(var.settings.reuse_values, null)
  reset_values  = try(var.settings.reset_values, null)
  set           = concat(local.account, var.set, try(var.settings.set, []), var.account != null && try(var.settings.create_role, true) ? local.role : [])
  set_sensitive = try(var.settings.set_sensitive, [])
  wait          = try(var.settings.wait, false)
  postrender    = try(var.settings.postrender, null)

  disable_webhooks = try(var.settings.disable_webhooks, null)
}
