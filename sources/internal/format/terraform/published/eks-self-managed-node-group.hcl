# terraform-aws-modules/eks//modules/self-managed-node-group, from version 18.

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

resource "aws_launch_template" "this" {
  count = var.create && var.create_launch_template ? 1 : 0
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

resource "aws_autoscaling_group" "this" {
  count = var.create ? 1 : 0
  launch_template { id = var.create_launch_template ? aws_launch_template.this[0].id : var.launch_template_id }
  tag { key = "kubernetes.io/cluster/${var.cluster_name}" }
}
