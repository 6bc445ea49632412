# gitops-bridge-dev/gitops-bridge, to version 0.0.2: Argo CD, and the applications that it starts with.

variable "create" { default = true }
variable "install" { default = true }
variable "argocd" { default = {} }
variable "apps" { default = {} }

locals {
  # Unless the module's version is pinned to one that is known, the chart's is not pinned either.
  chart_version = "${local.is_pinned ? "" : "~"}${local.version >= 2 ? "5.51.6" : "5.45.0"}"
}

resource "helm_release" "argocd" {
  count         = var.create && var.install ? 1 : 0
  name          = try(var.argocd.name, "argo-cd")
  namespace     = try(var.argocd.namespace, "argocd")
  repository    = try(var.argocd.repository, "https://argoproj.github.io/argo-helm")
  chart         = try(var.argocd.chart, "argo-cd")
  version       = try(var.argocd.chart_version, local.chart_version)
  values        = try(var.argocd.values, [])
  reuse_values  = try(var.argocd.reuse_values, null)
  reset_values  = try(var.argocd.reset_values, null)
  set           = try(var.argocd.set, [])
  set_sensitive = try(var.argocd.set_sensitive, [])
  wait          = try(var.argocd.wait, true)
  postrender    = try(var.argocd.postrender, null)

  disable_webhooks = try(var.argocd.disable_webhooks, null)
}

# The real module has a release for each, of a chart that only prints the manifest.
resource "kubectl_manifest" "bootstrap" {
  for_each  = var.create ? var.apps : {}
  yaml_body = each.value
}
