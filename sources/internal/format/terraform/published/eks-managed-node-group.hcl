# terraform-aws-modules/eks//modules/eks-managed-node-group, from version 18.

variable "name" { default = "" }
variable "iam_role_name" { default = null }
variable "iam_role_arn" { default = null }
variable "cluster_name" { default = null }
variable "launch_template_id" { default = null }
variable "cluster_primary_security_group_id" { default = null }
variable "create" {
  default  = true
  nullable = false
}
variable "create_launch_template" {
  default  = true
  nullable = false
}
variable "vpc_security_group_ids" {
  default  = []
  nullable = false
}
variable "network_interfaces" {
  default  = []
  nullable = false
}
variable "security_group_rules" {
  default  = {} # in version 18
  nullable = false
}
variable "security_group_ingress_rules" {
  default  = {} # from version 21
  nullable = false
}
variable "create_iam_role" {
  default  = true
  nullable = false
}
variable "use_custom_launch_template" {
  default  = true
  nullable = false
}

resource "aws_iam_role" "this" {
  count       = 1
  name_prefix = coalesce(var.iam_role_name, "${var.name}-eks-node-group")
}

resource "aws_launch_template" "this" {
  count = var.create && var.create_launch_template && var.use_custom_launch_template ? 1 : 0
  vpc_security_group_ids = compact(concat(
    [var.cluster_primary_security_group_id], var.vpc_security_group_ids, aws_security_group.this[*].id,
    flatten([for interface in var.network_interfaces : try(concat(interface.security_groups), [])]),
  ))
}

locals {
  rules = merge({ for key, rule in var.security_group_rules : key => rule if rule.type == "ingress" }, var.security_group_ingress_rules)
}

resource "aws_security_group" "this" {
  count = length(local.rules) > 0 ? 1 : 0
  ingress = [for rule in local.rules : {
    protocol        = try(coalesce(try(rule.protocol, null), try(rule.ip_protocol, null)), null)
    from_port       = try(rule.from_port, null)
    to_port         = try(rule.to_port, null)
    security_groups = [try(rule.source_security_group_id, null), try(rule.referenced_security_group_id, null)]
    cidr_blocks     = [for key in ["cidr_blocks", "ipv6_cidr_blocks", "prefix_list_ids", "cidr_ipv4", "cidr_ipv6", "prefix_list_id"] : try(rule[key], null)]
  }]
}

resource "aws_eks_node_group" "this" {
  count         = var.create ? 1 : 0
  cluster_name  = var.cluster_name
  node_role_arn = local.role

  dynamic "launch_template" {
    for_each = var.use_custom_launch_template ? [1] : []
    content { id = var.create_launch_template ? aws_launch_template.this[0].id : var.launch_template_id }
  }
}

locals { role = var.create_iam_role ? aws_iam_role.this[0].arn : var.iam_role_arn }

output "iam_role_arn" { value = local.role }
