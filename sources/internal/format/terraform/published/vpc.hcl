# terraform-aws-modules/vpc, from version 2. Its route tables are left out: a subnet says if it is public.

variable "create_vpc" { default = true }
variable "create_igw" { default = true }
variable "enable_dns_support" { default = true }
variable "enable_dns_hostnames" { default = null }

resource "aws_vpc" "this" {
  count                = var.create_vpc ? 1 : 0
  enable_dns_support   = var.enable_dns_support
  enable_dns_hostnames = var.enable_dns_hostnames != null ? var.enable_dns_hostnames : local.version >= 40000
}

output "vpc_id" { value = one(aws_vpc.this[*].id) }

variable "public_subnets" { default = [] }
variable "public_subnet_ipv6_prefixes" { default = [] }
resource "aws_subnet" "public" {
  count  = var.create_vpc ? max(length(var.public_subnets), length(var.public_subnet_ipv6_prefixes)) : 0
  vpc_id = aws_vpc.this[0].id
  public = var.create_igw
}
output "public_subnets" { value = aws_subnet.public[*].id }

variable "private_subnets" { default = [] }
variable "private_subnet_ipv6_prefixes" { default = [] }
resource "aws_subnet" "private" {
  count  = var.create_vpc ? max(length(var.private_subnets), length(var.private_subnet_ipv6_prefixes)) : 0
  vpc_id = aws_vpc.this[0].id
}
output "private_subnets" { value = aws_subnet.private[*].id }

variable "intra_subnets" { default = [] }
variable "intra_subnet_ipv6_prefixes" { default = [] }
resource "aws_subnet" "intra" {
  count  = var.create_vpc ? max(length(var.intra_subnets), length(var.intra_subnet_ipv6_prefixes)) : 0
  vpc_id = aws_vpc.this[0].id
}
output "intra_subnets" { value = aws_subnet.intra[*].id }
