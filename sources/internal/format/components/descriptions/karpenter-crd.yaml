publishers: [oci://public.ecr.aws/karpenter]
versions: [0.27.0, 1.14.1]
workloads: []
