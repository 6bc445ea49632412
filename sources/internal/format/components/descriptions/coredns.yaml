# AWS does not publish this add-on's templates. The labels and the settings are those of public
# reports and of the add-on's configuration schema, at v1.11.1.
addon: {namespace: kube-system}
values:
  replicaCount: 2
  resources: {requests: {cpu: 100m, memory: 70Mi}, limits: {memory: 170Mi}}
workloads:
  - name: coredns
    replicas: {if: autoScaling.enabled, then: {unknown: it scales itself}, else: $(replicaCount)}
    labels:
      merge: [{k8s-app: kube-dns, eks.amazonaws.com/component: coredns}, $(podLabels)]
    annotations:
      merge: [{if: computeType = ec2, then: {eks.amazonaws.com/compute-type: $(computeType)}}, $(podAnnotations)]
    serviceAccountName: coredns
    nodeSelector: $(nodeSelector)
    affinity: $(affinity)
    tolerations: $(tolerations)
    topologySpreadConstraints: $(topologySpreadConstraints)
    containers:
      - {name: coredns, resources: $(resources)}
