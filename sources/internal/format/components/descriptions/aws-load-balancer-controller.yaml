publishers: [https://aws.github.io/eks-charts]
versions: [1.2.0, 3.5.0]
values: {replicaCount: 2, serviceAccount: {create: true}}
only:
  autoscaling.enabled: ">=1.12.0"
  envSecretName: ">=1.7.0"
  envFrom: ">=1.8.1"
  vpcTags: ">=1.12.0"
  topologySpreadConstraints: ">1.4.1"
workloads:
  - name: $(Fullname)
    replicas: {if: autoscaling.enabled, then: null, else: $(replicaCount)}
    autoscaling: {if: autoscaling.enabled, then: $(autoscaling)}
    labels:
      merge: [{app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release)}, $(podLabels)]
    objectLabels: $(additionalLabels)
    annotations: $(podAnnotations)
    serviceAccountName:
      first: [$(serviceAccount.name), {if: serviceAccount.create, then: $(Fullname), else: default}]
    needsRole: serviceAccount
    hostNetwork: {if: hostNetwork, then: true}
    nodeSelector: $(nodeSelector)
    affinity: $(affinity)
    tolerations: $(tolerations)
    topologySpreadConstraints: $(topologySpreadConstraints)
    priorityClassName: $(priorityClassName)
    volumes: $(extraVolumes)
    containers:
      - name: $(Chart)
        image: public.ecr.aws/eks/aws-load-balancer-controller
        args:
          - {if: vpcId given, then: --aws-vpc-id}
          - {if: vpcTags given, then: --aws-vpc-tags}
          - {if: env has VPC, then: {unknown: env may give it the VPC}}
          - {if: env has METADATA, then: {unknown: env may give it another metadata service}}
        env:
          - {if: env has AWS_ACCESS_KEY_ID, then: {name: AWS_ACCESS_KEY_ID}}
          - {if: env has AWS_ROLE_ARN, then: {name: AWS_ROLE_ARN}}
          - {if: envSecretName, then: {name: AWS_ACCESS_KEY_ID}}
        envFrom: $(envFrom)
        ports:
          - containerPort: {first: [$(webhookBindPort), 9443]}
          - {if: "metricsBindAddr has :10250", then: {containerPort: 10250}}
        resources: $(resources)
        securityContext: $(securityContext)
