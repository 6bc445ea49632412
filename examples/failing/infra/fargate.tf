resource "aws_eks_fargate_profile" "shop" {
  cluster_name           = "storefront"
  fargate_profile_name   = "shop"
  pod_execution_role_arn = aws_iam_role.fargate.arn

  selector {
    namespace = "shop"
    labels    = { compute = "fargate" }
  }
}

resource "aws_eks_fargate_profile" "web" {
  cluster_name           = "storefront"
  fargate_profile_name   = "web"
  pod_execution_role_arn = aws_iam_role.fargate.arn

  selector {
    namespace = "*"
    labels    = { tier = "web" }
  }
}

resource "aws_iam_role" "fargate" {
  name = "fargate-pods"
  assume_role_policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect    = "Allow"
      Action    = "sts:AssumeRole"
      Principal = { Service = "eks-fargate-pods.amazonaws.com" }
    }]
  })
}

resource "aws_iam_role_policy_attachment" "fargate" {
  role       = aws_iam_role.fargate.name
  policy_arn = "arn:aws:iam::aws:policy/AmazonEKSFargatePodExecutionRolePolicy"
}
