# terraform-aws-modules/vpc, from version 2: its public, private and intra subnets, and their ways out.

variable "create_vpc" { default = true }
variable "enable_dns_support" { default = true }
variable "enable_dns_hostnames" { default = null }
variable "enable_ipv6" { default = false }

resource "aws_vpc" "this" {
  count                = var.create_vpc ? 1 : 0
  enable_dns_support   = var.enable_dns_support
  enable_dns_hostnames = var.enable_dns_hostnames != null ? var.enable_dns_hostnames : local.version >= 40000
}

output "vpc_id" { value = one(aws_vpc.this[*].id) }

# The default group admits only itself, unless it is given rules.
variable "default_security_group_ingress" { default = [] }
resource "aws_default_security_group" "this" {
  count   = var.create_vpc ? 1 : 0
  vpc_id  = aws_vpc.this[0].id
  ingress = var.default_security_group_ingress
}
output "default_security_group_id" { value = one(aws_default_security_group.this[*].id) }

# How many subnets there are of each kind.
locals {
  public  = var.create_vpc ? max(length(var.public_subnets), length(var.public_subnet_ipv6_prefixes)) : 0
  private = var.create_vpc ? max(length(var.private_subnets), length(var.private_subnet_ipv6_prefixes)) : 0
  intra   = var.create_vpc ? max(length(var.intra_subnets), length(var.intra_subnet_ipv6_prefixes)) : 0
}

# Public subnets. Each says that it is, which holds even if their number is not known.

variable "create_multiple_public_route_tables" { default = false }
variable "public_subnets" { default = [] }
variable "public_subnet_ipv6_prefixes" { default = [] }
resource "aws_subnet" "public" {
  count  = local.public
  vpc_id = aws_vpc.this[0].id
  public = var.create_igw
}
output "public_subnets" { value = aws_subnet.public[*].id }
output "public_subnet_objects" { value = aws_subnet.public }

resource "aws_route_table" "public" {
  count  = local.public > 0 ? (var.create_multiple_public_route_tables ? local.public : 1) : 0
  vpc_id = aws_vpc.this[0].id
}
output "public_route_table_ids" { value = aws_route_table.public[*].id }

resource "aws_route_table_association" "public" {
  count          = local.public
  subnet_id      = aws_subnet.public[count.index].id
  route_table_id = element(aws_route_table.public[*].id, var.create_multiple_public_route_tables ? count.index : 0)
}

variable "create_igw" { default = true }
resource "aws_internet_gateway" "this" {
  count  = var.create_igw && local.public > 0 ? 1 : 0
  vpc_id = aws_vpc.this[0].id
}
output "igw_id" { value = one(aws_internet_gateway.this[*].id) }

resource "aws_route" "public_internet_gateway" {
  count                  = var.create_igw ? length(aws_route_table.public) : 0
  route_table_id         = aws_route_table.public[count.index].id
  destination_cidr_block = "0.0.0.0/0"
  gateway_id             = aws_internet_gateway.this[0].id
}

# Private subnets. They have a route table for each NAT gateway that there would be, even if there is none.

variable "azs" { default = [] }
variable "single_nat_gateway" { default = false }
variable "one_nat_gateway_per_az" { default = false }
variable "database_subnets" { default = [] }
variable "elasticache_subnets" { default = [] }
variable "redshift_subnets" { default = [] }
locals {
  most_subnets = max(local.public, local.private, length(var.database_subnets), length(var.elasticache_subnets), length(var.redshift_subnets))
  nat_gateways = var.single_nat_gateway ? 1 : var.one_nat_gateway_per_az ? length(var.azs) : local.most_subnets
}

variable "private_subnets" { default = [] }
variable "private_subnet_ipv6_prefixes" { default = [] }
resource "aws_subnet" "private" {
  count  = local.private
  vpc_id = aws_vpc.this[0].id
}
output "private_subnets" { value = aws_subnet.private[*].id }
output "private_subnet_objects" { value = aws_subnet.private }

resource "aws_route_table" "private" {
  count  = local.private > 0 ? local.nat_gateways : 0
  vpc_id = aws_vpc.this[0].id
}
output "private_route_table_ids" { value = aws_route_table.private[*].id }

resource "aws_route_table_association" "private" {
  count          = local.private
  subnet_id      = aws_subnet.private[count.index].id
  route_table_id = element(aws_route_table.private[*].id, var.single_nat_gateway ? 0 : count.index)
}

variable "enable_nat_gateway" { default = false }
resource "aws_nat_gateway" "this" {
  count     = var.create_vpc && var.enable_nat_gateway ? local.nat_gateways : 0
  subnet_id = element(aws_subnet.public[*].id, count.index)
}
output "natgw_ids" { value = aws_nat_gateway.this[*].id }

variable "create_private_nat_gateway_route" { default = true }
variable "nat_gateway_destination_cidr_block" { default = "0.0.0.0/0" }
resource "aws_route" "private_nat_gateway" {
  count                  = var.create_vpc && var.enable_nat_gateway && var.create_private_nat_gateway_route ? local.nat_gateways : 0
  route_table_id         = element(aws_route_table.private[*].id, count.index)
  destination_cidr_block = var.nat_gateway_destination_cidr_block
  nat_gateway_id         = aws_nat_gateway.this[count.index].id
}

variable "create_egress_only_igw" { default = true }
resource "aws_egress_only_internet_gateway" "this" { count = 1 }
resource "aws_route" "private_ipv6_egress" {
  count                       = var.enable_ipv6 && var.create_egress_only_igw && local.private > 0 ? local.nat_gateways : 0
  route_table_id              = aws_route_table.private[count.index].id
  destination_ipv6_cidr_block = "::/0"
  egress_only_gateway_id      = aws_egress_only_internet_gateway.this[0].id
}

# Intra subnets have no route out.

variable "create_multiple_intra_route_tables" { default = false }
variable "intra_subnets" { default = [] }
variable "intra_subnet_ipv6_prefixes" { default = [] }
resource "aws_subnet" "intra" {
  count  = local.intra
  vpc_id = aws_vpc.this[0].id
}
output "intra_subnets" { value = aws_subnet.intra[*].id }
output "intra_subnet_objects" { value = aws_subnet.intra }

resource "aws_route_table" "intra" {
  count  = local.intra > 0 ? (var.create_multiple_intra_route_tables ? local.intra : 1) : 0
  vpc_id = aws_vpc.this[0].id
}
output "intra_route_table_ids" { value = aws_route_table.intra[*].id }

resource "aws_route_table_association" "intra" {
  count          = local.intra
  subnet_id      = aws_subnet.intra[count.index].id
  route_table_id = element(aws_route_table.intra[*].id, var.create_multiple_intra_route_tables ? count.index : 0)
}

# A VPN gateway may add any route.

variable "enable_vpn_gateway" { default = false }
variable "vpn_gateway_id" { default = "" }
locals {
  has_vpn = var.enable_vpn_gateway || var.vpn_gateway_id != ""
}

variable "propagate_private_route_tables_vgw" { default = false }
resource "aws_vpn_gateway_route_propagation" "private" {
  count          = var.propagate_private_route_tables_vgw && local.has_vpn ? local.private : 0
  route_table_id = element(aws_route_table.private[*].id, count.index)
}

variable "propagate_intra_route_tables_vgw" { default = false }
resource "aws_vpn_gateway_route_propagation" "intra" {
  count          = var.propagate_intra_route_tables_vgw && local.has_vpn ? local.intra : 0
  route_table_id = element(aws_route_table.intra[*].id, count.index)
}

# Version 2 makes endpoints itself. These are the ones that a pod may need in order to start.

data "aws_region" "current" {}
locals {
  services = "com.amazonaws.${data.aws_region.current.name}"
}

variable "enable_s3_endpoint" { default = false }
variable "s3_endpoint_type" { default = "Gateway" }
resource "aws_vpc_endpoint" "s3" {
  count             = var.create_vpc && var.enable_s3_endpoint ? 1 : 0
  vpc_id            = aws_vpc.this[0].id
  service_name      = "${local.services}.s3"
  vpc_endpoint_type = var.s3_endpoint_type
  route_table_ids   = concat(aws_route_table.private[*].id, aws_route_table.intra[*].id)
}

variable "enable_ecr_api_endpoint" { default = false }
variable "ecr_api_endpoint_private_dns_enabled" { default = false }
variable "ecr_api_endpoint_security_group_ids" { default = [] }
resource "aws_vpc_endpoint" "ecr_api" {
  count               = var.create_vpc && var.enable_ecr_api_endpoint ? 1 : 0
  vpc_id              = aws_vpc.this[0].id
  service_name        = "${local.services}.ecr.api"
  vpc_endpoint_type   = "Interface"
  private_dns_enabled = var.ecr_api_endpoint_private_dns_enabled
  security_group_ids  = var.ecr_api_endpoint_security_group_ids
}

variable "enable_ecr_dkr_endpoint" { default = false }
variable "ecr_dkr_endpoint_private_dns_enabled" { default = false }
variable "ecr_dkr_endpoint_security_group_ids" { default = [] }
resource "aws_vpc_endpoint" "ecr_dkr" {
  count               = var.create_vpc && var.enable_ecr_dkr_endpoint ? 1 : 0
  vpc_id              = aws_vpc.this[0].id
  service_name        = "${local.services}.ecr.dkr"
  vpc_endpoint_type   = "Interface"
  private_dns_enabled = var.ecr_dkr_endpoint_private_dns_enabled
  security_group_ids  = var.ecr_dkr_endpoint_security_group_ids
}

variable "enable_sts_endpoint" { default = false }
variable "sts_endpoint_private_dns_enabled" { default = false }
variable "sts_endpoint_security_group_ids" { default = [] }
resource "aws_vpc_endpoint" "sts" {
  count               = var.create_vpc && var.enable_sts_endpoint ? 1 : 0
  vpc_id              = aws_vpc.this[0].id
  service_name        = "${local.services}.sts"
  vpc_endpoint_type   = "Interface"
  private_dns_enabled = var.sts_endpoint_private_dns_enabled
  security_group_ids  = var.sts_endpoint_security_group_ids
}
