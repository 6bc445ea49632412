# terraform-aws-modules/eks//modules/aws-auth, version 20. It adds no role by itself.

variable "create" { default = true }
variable "manage_aws_auth_configmap" { default = true }
variable "aws_auth_roles" { default = [] }

resource "kubernetes_config_map_v1_data" "aws_auth" {
  count = var.create && var.manage_aws_auth_configmap ? 1 : 0
  metadata {
    name      = "aws-auth"
    namespace = "kube-system"
  }
  data = { mapRoles = yamlencode(var.aws_auth_roles) }
}
