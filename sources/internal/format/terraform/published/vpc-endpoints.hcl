# terraform-aws-modules/vpc//modules/vpc-endpoints, from version 3.

variable "create" { default = true }
variable "vpc_id" { default = null }
variable "endpoints" { default = {} }
variable "subnet_ids" { default = [] }
variable "security_group_ids" { default = [] }
variable "create_security_group" { default = false }
variable "security_group_rules" { default = {} }

data "aws_region" "current" {}

locals {
  endpoints    = { for key, endpoint in var.endpoints : key => endpoint if var.create && try(endpoint.create, true) }
  type         = { for key, endpoint in local.endpoints : key => try(endpoint.service_type, "Interface") }
  groups       = concat(var.security_group_ids, aws_security_group.this[*].id)
  makes_groups = var.create && var.create_security_group
}

resource "aws_vpc_endpoint" "this" {
  for_each            = local.endpoints
  vpc_id              = var.vpc_id
  service_name        = try(each.value.service_endpoint, each.value.service_name, "com.amazonaws.${data.aws_region.current.name}.${each.value.service}")
  vpc_endpoint_type   = local.type[each.key]
  route_table_ids     = local.type[each.key] == "Gateway" ? try(each.value.route_table_ids, null) : null
  subnet_ids          = local.type[each.key] == "Interface" ? concat(var.subnet_ids, try(each.value.subnet_ids, [])) : null
  security_group_ids  = local.type[each.key] == "Interface" ? concat(local.groups, try(each.value.security_group_ids, [])) : null
  private_dns_enabled = local.type[each.key] == "Interface" ? try(each.value.private_dns_enabled, null) : null
}

resource "aws_security_group" "this" {
  count = local.makes_groups ? 1 : 0
}
output "security_group_id" { value = one(aws_security_group.this[*].id) }

resource "aws_security_group_rule" "this" {
  for_each                 = { for key, rule in var.security_group_rules : key => rule if local.makes_groups }
  security_group_id        = aws_security_group.this[0].id
  type                     = try(each.value.type, "ingress")
  protocol                 = try(each.value.protocol, "tcp")
  from_port                = try(each.value.from_port, 443)
  to_port                  = try(each.value.to_port, 443)
  cidr_blocks              = try(each.value.cidr_blocks, null)
  ipv6_cidr_blocks         = try(each.value.ipv6_cidr_blocks, null)
  prefix_list_ids          = try(each.value.prefix_list_ids, null)
  source_security_group_id = try(each.value.source_security_group_id, null)
}
