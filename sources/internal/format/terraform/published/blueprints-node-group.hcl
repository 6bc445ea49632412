# The node groups of aws-ia/terraform-aws-eks-blueprints, version 4. It says only that there are nodes.

resource "aws_eks_node_group" "managed_ng" {}
