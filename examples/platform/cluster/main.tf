# The subnets come from the root in ../network, which has this backend.
data "terraform_remote_state" "network" {
  backend = "s3"
  config = {
    bucket = "example-state"
    key    = "network.tfstate"
    region = "eu-west-1"
  }
}

resource "aws_eks_fargate_profile" "this" {
  for_each = toset(["shop", "jobs"])

  cluster_name           = "prod"
  fargate_profile_name   = each.key
  pod_execution_role_arn = "arn:aws:iam::111122223333:role/fargate"
  subnet_ids             = data.terraform_remote_state.network.outputs.private_subnets

  selector {
    namespace = each.key
  }
}
