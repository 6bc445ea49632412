# aws-ia/eks-blueprints-addons, to version 1.24.3: its EKS add-ons, its charts and its aws-logging.

variable "cluster_name" {}
variable "create_kubernetes_resources" { default = true }
variable "enable_eks_fargate" { default = false }
variable "eks_addons" { default = {} }
variable "helm_releases" { default = {} }

locals {
  # Unless the module's version is pinned, neither is that of a chart that it picks.
  about = local.is_pinned ? "" : "~"
}

# Only what reads this waits for create_delay_dependencies: the add-ons, helm_releases, and the
# charts that get a role or the cluster's name. Each of those has a depends_on below.
variable "create_delay_dependencies" { default = [] }
variable "cluster_endpoint" {}
variable "oidc_provider_arn" {}
resource "time_sleep" "this" {
  triggers = [var.create_delay_dependencies, var.cluster_name, var.cluster_endpoint, var.oidc_provider_arn]
}

resource "aws_eks_addon" "this" {
  depends_on               = [time_sleep.this]
  for_each                 = var.eks_addons
  cluster_name             = var.cluster_name
  addon_name               = try(each.value.name, each.key)
  addon_version            = try(each.value.addon_version, null)
  configuration_values     = try(each.value.configuration_values, null)
  service_account_role_arn = try(each.value.service_account_role_arn, null)
}

resource "helm_release" "this" {
  depends_on    = [aws_eks_addon.this]
  for_each      = var.helm_releases
  name          = try(each.value.name, each.key)
  namespace     = try(each.value.namespace, null)
  chart         = each.value.chart
  version       = try(each.value.chart_version, null)
  repository    = try(each.value.repository, null)
  values        = try(each.value.values, [])
  reuse_values  = try(each.value.reuse_values, null)
  reset_values  = try(each.value.reset_values, null)
  set           = try(each.value.set, [])
  set_sensitive = try(each.value.set_sensitive, [])
  wait          = try(each.value.wait, null)
  postrender    = try(each.value.postrender, null)

  disable_webhooks = try(each.value.disable_webhooks, null)
}

variable "enable_fargate_fluentbit" { default = false }
variable "fargate_fluentbit" { default = {} }
resource "kubernetes_namespace_v1" "aws_observability" {
  count = var.enable_fargate_fluentbit && var.create_kubernetes_resources ? 1 : 0
  metadata {
    name   = "aws-observability"
    labels = { aws-observability = "enabled" }
  }
}

# Of the module's own texts, only the plugins that they name are kept.
resource "kubernetes_config_map_v1" "aws_logging" {
  count = var.enable_fargate_fluentbit && var.create_kubernetes_resources ? 1 : 0
  metadata {
    name      = "aws-logging"
    namespace = "aws-observability"
  }
  data = {
    "parsers.conf" = try(var.fargate_fluentbit.parsers_conf, "[PARSER]\n  Name crio\n  Format regex\n")
    "filters.conf" = try(var.fargate_fluentbit.filters_conf, "[FILTER]\n  Name parser\n  Match *\n")
    "output.conf"  = try(var.fargate_fluentbit.output_conf, "[OUTPUT]\n  Name cloudwatch_logs\n  Match *\n")
    "flb_log_cw"   = try(var.fargate_fluentbit.flb_log_cw, false)
  }
}

variable "enable_aws_load_balancer_controller" { default = false }
variable "aws_load_balancer_controller" { default = {} }
module "aws_load_balancer_controller" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_aws_load_balancer_controller && var.create_kubernetes_resources
  settings      = var.aws_load_balancer_controller
  repository    = "https://aws.github.io/eks-charts"
  chart         = "aws-load-balancer-controller"
  chart_version = "${local.about}${local.version >= 11600 ? "1.7.1" : local.version >= 10600 ? "1.6.0" : local.version >= 10500 ? "1.5.5" : "1.4.8"}"
  namespace     = "kube-system"
  account       = try(var.aws_load_balancer_controller.service_account_name, "aws-load-balancer-controller-sa")
  depends_on    = [time_sleep.this]
}

variable "enable_karpenter" { default = false }
variable "karpenter" { default = {} }
module "karpenter" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_karpenter && var.create_kubernetes_resources
  settings      = var.karpenter
  repository    = "oci://public.ecr.aws/karpenter"
  chart         = "karpenter"
  chart_version = "${local.about}${local.version >= 11604 ? "0.37.0" : local.version >= 11600 ? "0.35.0" : local.version >= 11000 ? "v0.32.1" : local.version >= 10702 ? "v0.30.0" : local.version >= 10500 ? "v0.29.2" : "v0.27.2"}"
  namespace     = "karpenter"
  account       = try(var.karpenter.service_account_name, "karpenter")
  depends_on    = [time_sleep.this]
}

variable "enable_aws_efs_csi_driver" { default = false }
variable "aws_efs_csi_driver" { default = {} }
module "aws_efs_csi_driver" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_aws_efs_csi_driver && var.create_kubernetes_resources
  settings      = var.aws_efs_csi_driver
  repository    = "https://kubernetes-sigs.github.io/aws-efs-csi-driver"
  chart         = "aws-efs-csi-driver"
  chart_version = "${local.about}${local.version >= 11600 ? "2.5.6" : local.version >= 10500 ? "2.4.8" : "2.4.1"}"
  namespace     = "kube-system"
  account       = try(var.aws_efs_csi_driver.controller_service_account_name, "efs-csi-controller-sa")
  prefix        = "controller."
  depends_on    = [time_sleep.this]
}

variable "enable_external_secrets" { default = false }
variable "external_secrets" { default = {} }
module "external_secrets" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_external_secrets && var.create_kubernetes_resources
  settings      = var.external_secrets
  repository    = "https://charts.external-secrets.io"
  chart         = "external-secrets"
  chart_version = "${local.about}${local.version >= 11600 ? "0.9.13" : local.version >= 10500 ? "0.9.1" : "0.8.1"}"
  namespace     = "external-secrets"
  account       = try(var.external_secrets.service_account_name, "external-secrets-sa")
  set           = local.version >= 11601 ? [{ name = "webhook.port", value = var.enable_eks_fargate ? "9443" : "10250" }] : []
  depends_on    = [time_sleep.this]
}

variable "enable_cert_manager" { default = false }
variable "cert_manager" { default = {} }
module "cert_manager" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_cert_manager && var.create_kubernetes_resources
  settings      = var.cert_manager
  repository    = "https://charts.jetstack.io"
  chart         = "cert-manager"
  chart_version = "${local.about}${local.version >= 11600 ? "v1.14.3" : local.version >= 10500 ? "v1.12.3" : "v1.11.1"}"
  namespace     = "cert-manager"
  account       = try(var.cert_manager.service_account_name, "cert-manager")
  depends_on    = [time_sleep.this]
}

variable "enable_external_dns" { default = false }
variable "external_dns" { default = {} }
module "external_dns" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_external_dns && var.create_kubernetes_resources
  settings      = var.external_dns
  repository    = "https://kubernetes-sigs.github.io/external-dns"
  chart         = "external-dns"
  chart_version = "${local.about}${local.version >= 11600 ? "1.14.3" : local.version >= 10500 ? "1.13.0" : "1.12.2"}"
  namespace     = "external-dns"
  account       = try(var.external_dns.service_account_name, "external-dns-sa")
  depends_on    = [time_sleep.this]
}

variable "enable_metrics_server" { default = false }
variable "metrics_server" { default = {} }
module "metrics_server" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_metrics_server && var.create_kubernetes_resources
  settings      = var.metrics_server
  repository    = "https://kubernetes-sigs.github.io/metrics-server"
  chart         = "metrics-server"
  chart_version = "${local.about}${local.version >= 11600 ? "3.12.0" : local.version >= 10500 ? "3.11.0" : "3.10.0"}"
  namespace     = "kube-system"
}

variable "enable_argocd" { default = false }
variable "argocd" { default = {} }
module "argocd" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_argocd && var.create_kubernetes_resources
  settings      = var.argocd
  repository    = "https://argoproj.github.io/argo-helm"
  chart         = "argo-cd"
  chart_version = "${local.about}${local.version >= 11600 ? "5.55.0" : local.version >= 10500 ? "5.42.1" : "5.29.1"}"
  namespace     = "argocd"
}

variable "enable_ingress_nginx" { default = false }
variable "ingress_nginx" { default = {} }
module "ingress_nginx" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_ingress_nginx && var.create_kubernetes_resources
  settings      = var.ingress_nginx
  repository    = "https://kubernetes.github.io/ingress-nginx"
  chart         = "ingress-nginx"
  chart_version = "${local.about}${local.version >= 12100 ? "4.12.1" : local.version >= 11600 ? "4.10.0" : local.version >= 10400 ? "4.7.1" : "4.6.1"}"
  namespace     = "ingress-nginx"
}

variable "enable_aws_for_fluentbit" { default = false }
variable "aws_for_fluentbit" { default = {} }
module "aws_for_fluentbit" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_aws_for_fluentbit && var.create_kubernetes_resources
  settings      = var.aws_for_fluentbit
  repository    = "https://aws.github.io/eks-charts"
  chart         = "aws-for-fluent-bit"
  chart_version = "${local.about}${local.version >= 11600 ? "0.1.32" : local.version >= 10800 ? "0.1.30" : local.version >= 10500 ? "0.1.28" : "0.1.24"}"
  namespace     = "kube-system"
  account       = try(var.aws_for_fluentbit.service_account_name, "aws-for-fluent-bit-sa")
  depends_on    = [time_sleep.this]
}

variable "enable_kube_prometheus_stack" { default = false }
variable "kube_prometheus_stack" { default = {} }
module "kube_prometheus_stack" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_kube_prometheus_stack && var.create_kubernetes_resources
  settings      = var.kube_prometheus_stack
  repository    = "https://prometheus-community.github.io/helm-charts"
  chart         = "kube-prometheus-stack"
  chart_version = "${local.about}${local.version >= 10500 ? "48.2.3" : "46.6.0"}"
  namespace     = "kube-prometheus-stack"
}

variable "enable_secrets_store_csi_driver" { default = false }
variable "secrets_store_csi_driver" { default = {} }
module "secrets_store_csi_driver" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_secrets_store_csi_driver && var.create_kubernetes_resources
  settings      = var.secrets_store_csi_driver
  repository    = "https://kubernetes-sigs.github.io/secrets-store-csi-driver/charts"
  chart         = "secrets-store-csi-driver"
  chart_version = "${local.about}${local.version >= 11600 ? "1.4.1" : local.version >= 10500 ? "1.3.4" : "1.3.3"}"
  namespace     = "kube-system"
}

variable "enable_secrets_store_csi_driver_provider_aws" { default = false }
variable "secrets_store_csi_driver_provider_aws" { default = {} }
module "secrets_store_csi_driver_provider_aws" {
  source        = "../blueprints-addons-chart"
  create        = var.enable_secrets_store_csi_driver_provider_aws && var.create_kubernetes_resources
  settings      = var.secrets_store_csi_driver_provider_aws
  repository    = "https://aws.github.io/secrets-store-csi-driver-provider-aws"
  chart         = "secrets-store-csi-driver-provider-aws"
  chart_version = "${local.about}${local.version >= 11600 ? "0.3.6" : local.version >= 10500 ? "0.3.4" : "0.3.2"}"
  namespace     = "kube-system"
}

# The other charts are not described, so only their names and namespaces count. Their versions are left unknown.

variable "enable_argo_rollouts" { default = false }
variable "argo_rollouts" { default = {} }
module "argo_rollouts" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_argo_rollouts && var.create_kubernetes_resources
  settings   = var.argo_rollouts
  repository = "https://argoproj.github.io/argo-helm"
  chart      = "argo-rollouts"
  namespace  = "argo-rollouts"
}

variable "enable_argo_workflows" { default = false }
variable "argo_workflows" { default = {} }
module "argo_workflows" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_argo_workflows && var.create_kubernetes_resources
  settings   = var.argo_workflows
  repository = "https://argoproj.github.io/argo-helm"
  chart      = "argo-workflows"
  namespace  = "argo-workflows"
}

variable "enable_argo_events" { default = false }
variable "argo_events" { default = {} }
module "argo_events" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_argo_events && var.create_kubernetes_resources
  settings   = var.argo_events
  repository = "https://argoproj.github.io/argo-helm"
  chart      = "argo-events"
  namespace  = "argo-events"
}

variable "enable_aws_cloudwatch_metrics" { default = false }
variable "aws_cloudwatch_metrics" { default = {} }
module "aws_cloudwatch_metrics" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_aws_cloudwatch_metrics && var.create_kubernetes_resources
  settings   = var.aws_cloudwatch_metrics
  repository = "https://aws.github.io/eks-charts"
  chart      = "aws-cloudwatch-metrics"
  namespace  = "amazon-cloudwatch"
  depends_on = [time_sleep.this]
}

variable "enable_aws_fsx_csi_driver" { default = false }
variable "aws_fsx_csi_driver" { default = {} }
module "aws_fsx_csi_driver" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_aws_fsx_csi_driver && var.create_kubernetes_resources
  settings   = var.aws_fsx_csi_driver
  repository = "https://kubernetes-sigs.github.io/aws-fsx-csi-driver"
  chart      = "aws-fsx-csi-driver"
  namespace  = "kube-system"
  depends_on = [time_sleep.this]
}

variable "enable_aws_node_termination_handler" { default = false }
variable "aws_node_termination_handler" { default = {} }
module "aws_node_termination_handler" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_aws_node_termination_handler && var.create_kubernetes_resources
  settings   = var.aws_node_termination_handler
  repository = "https://aws.github.io/eks-charts"
  chart      = "aws-node-termination-handler"
  namespace  = "aws-node-termination-handler"
  depends_on = [time_sleep.this]
}

variable "enable_aws_privateca_issuer" { default = false }
variable "aws_privateca_issuer" { default = {} }
module "aws_privateca_issuer" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_aws_privateca_issuer && var.create_kubernetes_resources
  settings   = var.aws_privateca_issuer
  repository = "https://cert-manager.github.io/aws-privateca-issuer"
  chart      = "aws-privateca-issuer"
  namespace  = try(var.cert_manager.namespace, "cert-manager")
  depends_on = [time_sleep.this]
}

variable "enable_cluster_autoscaler" { default = false }
variable "cluster_autoscaler" { default = {} }
module "cluster_autoscaler" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_cluster_autoscaler && var.create_kubernetes_resources
  settings   = var.cluster_autoscaler
  repository = "https://kubernetes.github.io/autoscaler"
  chart      = "cluster-autoscaler"
  namespace  = "kube-system"
  depends_on = [time_sleep.this]
}

variable "enable_cluster_proportional_autoscaler" { default = false }
variable "cluster_proportional_autoscaler" { default = {} }
module "cluster_proportional_autoscaler" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_cluster_proportional_autoscaler && var.create_kubernetes_resources
  settings   = var.cluster_proportional_autoscaler
  repository = "https://kubernetes-sigs.github.io/cluster-proportional-autoscaler"
  chart      = "cluster-proportional-autoscaler"
  namespace  = "kube-system"
}

variable "enable_gatekeeper" { default = false }
variable "gatekeeper" { default = {} }
module "gatekeeper" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_gatekeeper && var.create_kubernetes_resources
  settings   = var.gatekeeper
  repository = "https://open-policy-agent.github.io/gatekeeper/charts"
  chart      = "gatekeeper"
  namespace  = "gatekeeper-system"
}

variable "enable_velero" { default = false }
variable "velero" { default = {} }
module "velero" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_velero && var.create_kubernetes_resources
  settings   = var.velero
  repository = "https://vmware-tanzu.github.io/helm-charts"
  chart      = "velero"
  namespace  = "velero"
  depends_on = [time_sleep.this]
}

variable "enable_vpa" { default = false }
variable "vpa" { default = {} }
module "vpa" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_vpa && var.create_kubernetes_resources
  settings   = var.vpa
  repository = "https://charts.fairwinds.com/stable"
  chart      = "vpa"
  namespace  = "vpa"
}

variable "enable_aws_gateway_api_controller" { default = false }
variable "aws_gateway_api_controller" { default = {} }
module "aws_gateway_api_controller" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_aws_gateway_api_controller && var.create_kubernetes_resources
  settings   = var.aws_gateway_api_controller
  repository = "oci://public.ecr.aws/aws-application-networking-k8s"
  chart      = "aws-gateway-controller-chart"
  name       = "aws-gateway-api-controller"
  namespace  = "aws-application-networking-system"
  depends_on = [time_sleep.this]
}

variable "enable_bottlerocket_update_operator" { default = false }
variable "bottlerocket_update_operator" { default = {} }
module "bottlerocket_update_operator" {
  source     = "../blueprints-addons-chart"
  create     = var.enable_bottlerocket_update_operator && var.create_kubernetes_resources
  settings   = var.bottlerocket_update_operator
  repository = "https://bottlerocket-os.github.io/bottlerocket-update-operator"
  chart      = "bottlerocket-update-operator"
  name       = "brupop-operator"
  namespace  = "brupop-bottlerocket-aws"
  depends_on = [time_sleep.this]
}
