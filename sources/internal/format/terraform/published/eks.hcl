# terraform-aws-modules/eks, versions 18 to 21.

variable "create" { default = true }
variable "cluster_name" { default = null } # to version 20
variable "name" { default = null }         # from version 21
variable "subnet_ids" { default = [] }
variable "fargate_profile_defaults" { default = {} }
variable "fargate_profiles" {
  default  = {}
  nullable = false
}
variable "cluster_addons" { default = null }                      # to version 20
variable "addons" { default = null }                              # from version 21
variable "bootstrap_self_managed_addons" { default = null }       # in version 20
variable "cluster_compute_config" { default = {} }                # in version 20
variable "compute_config" { default = null }                      # from version 21
variable "cluster_ip_family" { default = null }                   # to version 20
variable "ip_family" { default = null }                           # from version 21
variable "authentication_mode" { default = "API_AND_CONFIG_MAP" } # from version 20

locals {
  is_21  = local.version >= 210000
  addons = merge({}, var.cluster_addons, var.addons) # a conditional would turn true into "true" beside a string

  is_early = { for key, addon in local.addons : key => local.version >= 190000 && try(addon.before_compute, false) == true }
}

resource "aws_eks_cluster" "this" {
  count = var.create ? 1 : 0
  name  = coalesce(var.name, var.cluster_name)

  bootstrap_self_managed_addons = local.is_21 ? false : coalesce(var.bootstrap_self_managed_addons, !try(var.cluster_compute_config.enabled, false))

  access_config {
    authentication_mode = local.version < 200000 || var.manage_aws_auth_configmap ? "CONFIG_MAP" : var.authentication_mode
  }
  compute_config {
    enabled = try(var.compute_config.enabled, var.cluster_compute_config.enabled, false)
  }
  vpc_config {
    security_group_ids = compact(concat([local.cluster_group_id], var.cluster_additional_security_group_ids, var.additional_security_group_ids))
  }
  kubernetes_network_config {
    ip_family = var.ip_family != null ? var.ip_family : var.cluster_ip_family
  }
}

resource "aws_eks_addon" "this" {
  for_each                 = { for key, addon in local.addons : key => addon if var.create && !local.is_early[key] }
  cluster_name             = aws_eks_cluster.this[0].name
  addon_name               = coalesce(try(each.value.name, null), each.key)
  addon_version            = try(each.value.addon_version, null)
  configuration_values     = try(each.value.configuration_values, null)
  service_account_role_arn = try(each.value.service_account_role_arn, null)
  pod_identity_association = try(each.value.pod_identity_association, null)

  depends_on = [module.fargate_profile]
}

resource "aws_eks_addon" "before_compute" {
  for_each                 = { for key, addon in local.addons : key => addon if var.create && local.is_early[key] }
  cluster_name             = aws_eks_cluster.this[0].name
  addon_name               = coalesce(try(each.value.name, null), each.key)
  addon_version            = try(each.value.addon_version, null)
  configuration_values     = try(each.value.configuration_values, null)
  service_account_role_arn = try(each.value.service_account_role_arn, null)
  pod_identity_association = try(each.value.pod_identity_association, null)
}

module "fargate_profile" {
  source   = "../eks-fargate-profile"
  for_each = { for key, profile in var.fargate_profiles : key => profile if var.create }

  create          = try(each.value.create, true)
  cluster_name    = aws_eks_cluster.this[0].name
  name            = coalesce(try(each.value.name, null), each.key)
  selectors       = try(each.value.selectors, var.fargate_profile_defaults.selectors, [])
  subnet_ids      = coalesce(try(each.value.subnet_ids, var.fargate_profile_defaults.subnet_ids, null), var.subnet_ids)
  create_iam_role = try(each.value.create_iam_role, var.fargate_profile_defaults.create_iam_role, true)
  iam_role_arn    = try(each.value.iam_role_arn, var.fargate_profile_defaults.iam_role_arn, null)
  iam_role_path   = try(each.value.iam_role_path, var.fargate_profile_defaults.iam_role_path, null)
  iam_role_name   = try(each.value.iam_role_name, var.fargate_profile_defaults.iam_role_name, null)

  iam_role_additional_policies = try(each.value.iam_role_additional_policies, var.fargate_profile_defaults.iam_role_additional_policies, null)
  iam_role_policy_statements   = try(each.value.iam_role_policy_statements, var.fargate_profile_defaults.iam_role_policy_statements, null)
}

output "cluster_name" { value = try(aws_eks_cluster.this[0].name, "") }

# The name in version 18. Later it is empty, so nothing uses it.
output "cluster_id" { value = try(aws_eks_cluster.this[0].name, "") }

output "fargate_profiles" { value = module.fargate_profile }

# These do not wait for the profiles. Their values are left unknown.
output "cluster_arn" {}
output "cluster_certificate_authority_data" {}
output "cluster_endpoint" {}
output "cluster_oidc_issuer_url" {}
output "cluster_primary_security_group_id" {}
output "cluster_version" {}
output "oidc_provider" {}
output "oidc_provider_arn" {}

# Nodes.

variable "eks_managed_node_groups" {
  default  = {}
  nullable = false
}
variable "eks_managed_node_group_defaults" { default = {} }
module "eks_managed_node_group" {
  source   = "../eks-managed-node-group"
  for_each = { for key, group in var.eks_managed_node_groups : key => merge(var.eks_managed_node_group_defaults, group) if var.create }

  cluster_name                 = aws_eks_cluster.this[0].name
  name                         = coalesce(try(each.value.name, null), each.key)
  use_custom_launch_template   = try(each.value.use_custom_launch_template, null)
  create                       = try(each.value.create, null)
  create_iam_role              = try(each.value.create_iam_role, null)
  iam_role_name                = try(each.value.iam_role_name, null)
  iam_role_arn                 = try(each.value.iam_role_arn, null)
  create_launch_template       = try(each.value.create_launch_template, null)
  launch_template_id           = try(each.value.launch_template_id, null)
  network_interfaces           = try(each.value.network_interfaces, null)
  security_group_rules         = try(each.value.security_group_rules, null)
  security_group_ingress_rules = try(each.value.security_group_ingress_rules, null)

  vpc_security_group_ids            = concat([local.node_group_id], try(concat(each.value.vpc_security_group_ids), []))
  cluster_primary_security_group_id = try(each.value.attach_cluster_primary_security_group, false) == true ? aws_eks_cluster.this[0].vpc_config[0].cluster_security_group_id : null
}

variable "self_managed_node_groups" {
  default  = {}
  nullable = false
}
variable "self_managed_node_group_defaults" { default = {} }
module "self_managed_node_group" {
  source   = "../eks-self-managed-node-group"
  for_each = { for key, group in var.self_managed_node_groups : key => merge(var.self_managed_node_group_defaults, group) if var.create }

  cluster_name                 = aws_eks_cluster.this[0].name
  create                       = try(each.value.create, null)
  create_launch_template       = try(each.value.create_launch_template, null)
  launch_template_id           = try(each.value.launch_template_id, null)
  network_interfaces           = try(each.value.network_interfaces, null)
  security_group_rules         = try(each.value.security_group_rules, null)
  security_group_ingress_rules = try(each.value.security_group_ingress_rules, null)

  vpc_security_group_ids            = concat([local.node_group_id], try(concat(each.value.vpc_security_group_ids), []))
  cluster_primary_security_group_id = try(each.value.attach_cluster_primary_security_group, false) == true ? aws_eks_cluster.this[0].vpc_config[0].cluster_security_group_id : null
}

output "eks_managed_node_groups" { value = module.eks_managed_node_group }

# Security groups. Fargate gets neither of these two. Of the module's own rules, one stands for all in each.

variable "create_security_group" { default = true }         # from version 21
variable "create_cluster_security_group" { default = true } # to version 20
variable "security_group_id" { default = null }
variable "cluster_security_group_id" { default = null }
variable "create_node_security_group" { default = true }
variable "node_security_group_id" { default = null }
variable "node_security_group_additional_rules" { default = {} }
variable "cluster_security_group_additional_rules" { default = {} } # to version 20
variable "security_group_additional_rules" { default = {} }         # from version 21
variable "cluster_additional_security_group_ids" { default = [] }   # to version 20
variable "additional_security_group_ids" { default = [] }           # from version 21

locals {
  has_cluster_group = var.create && var.create_security_group && var.create_cluster_security_group
  has_node_group    = var.create && var.create_node_security_group
  cluster_group_id  = local.has_cluster_group ? aws_security_group.cluster[0].id : local.is_21 ? var.security_group_id : var.cluster_security_group_id
  node_group_id     = local.has_node_group ? aws_security_group.node[0].id : var.node_security_group_id
  node_rules        = merge({ ingress_cluster_443 = merge(local.https, { source_cluster_security_group = true }) }, var.node_security_group_additional_rules)
  https             = { type = "ingress", protocol = "tcp", from_port = 443, to_port = 443 }

  cluster_rules = merge(
    { for key in local.has_node_group ? ["ingress_nodes_443"] : [] : key => merge(local.https, { source_node_security_group = true }) },
    var.cluster_security_group_additional_rules, var.security_group_additional_rules,
  )
}

resource "aws_security_group" "cluster" { count = local.has_cluster_group ? 1 : 0 }
resource "aws_security_group" "node" { count = local.has_node_group ? 1 : 0 }

resource "aws_security_group_rule" "node" {
  for_each                 = { for key, rule in local.node_rules : key => rule if local.has_node_group }
  security_group_id        = aws_security_group.node[0].id
  type                     = try(each.value.type, null)
  protocol                 = try(each.value.protocol, null)
  from_port                = try(each.value.from_port, null)
  to_port                  = try(each.value.to_port, null)
  cidr_blocks              = try(each.value.cidr_blocks, null)
  ipv6_cidr_blocks         = try(each.value.ipv6_cidr_blocks, null)
  prefix_list_ids          = try(each.value.prefix_list_ids, null)
  source_security_group_id = try(each.value.source_cluster_security_group, false) == true ? local.cluster_group_id : try(each.value.source_security_group_id, null)
}

resource "aws_security_group_rule" "cluster" {
  for_each                 = { for key, rule in local.cluster_rules : key => rule if local.has_cluster_group }
  security_group_id        = aws_security_group.cluster[0].id
  type                     = try(each.value.type, null)
  protocol                 = try(each.value.protocol, null)
  from_port                = try(each.value.from_port, null)
  to_port                  = try(each.value.to_port, null)
  cidr_blocks              = try(each.value.cidr_blocks, null)
  ipv6_cidr_blocks         = try(each.value.ipv6_cidr_blocks, null)
  prefix_list_ids          = try(each.value.prefix_list_ids, null)
  source_security_group_id = try(each.value.source_node_security_group, false) == true ? local.node_group_id : try(each.value.source_security_group_id, null)
}

output "cluster_security_group_id" { value = one(aws_security_group.cluster[*].id) }
output "node_security_group_id" { value = one(aws_security_group.node[*].id) }

# aws-auth, to version 19.

variable "manage_aws_auth_configmap" { default = false }
variable "aws_auth_roles" { default = [] }
variable "aws_auth_fargate_profile_pod_execution_role_arns" { default = [] }
variable "aws_auth_node_iam_role_arns_non_windows" { default = [] }

locals {
  mapped_roles = concat(
    [for profile in module.fargate_profile : profile.iam_role_arn], var.aws_auth_fargate_profile_pod_execution_role_arns,
    [for group in module.eks_managed_node_group : group.iam_role_arn], var.aws_auth_node_iam_role_arns_non_windows,
  )
}

resource "kubernetes_config_map_v1_data" "aws_auth" {
  count = var.create && var.manage_aws_auth_configmap ? 1 : 0
  metadata {
    name      = "aws-auth"
    namespace = "kube-system"
  }
  data = { mapRoles = yamlencode(concat([for arn in local.mapped_roles : { rolearn = arn }], var.aws_auth_roles)) }
}
