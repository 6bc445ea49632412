# The agent is the DaemonSet that the chart's operator makes of an AmazonCloudWatchAgent. Those that it makes
# for Windows, GPUs and Neuron are left out, since they ask for nodes that Fargate does not have.
publishers: [https://aws-observability.github.io/helm-charts]
versions: [1.7.0, 6.4.0]
addon: {namespace: amazon-cloudwatch, numberedAsChart: true}
values:
  replicaCount: 1
  tolerations: {if: version >=1.6.0, then: [{operator: Exists}]}
  containerLogs: {enabled: true}
only:
  .tolerations: ">=3.7.0"
unmodelled:
  - {if: agents, cause: agents lists agents that are not read, anywhere: true}
  - {if: otelContainerInsights.enabled, cause: otelContainerInsights adds workloads}
common:
  values: {nodeSelector: {kubernetes.io/os: linux}}
  nodeSelector: {if: version >=3.7.0, then: $(.nodeSelector), else: {kubernetes.io/os: linux}}
  affinity:
    if: version >=3.7.0
    then: $(.affinity)
    else:
      if: version >=1.9.0
      then: &affinity
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
  tolerations: {if: .tolerations present, then: $(.tolerations), else: $(tolerations)}
workloads:
  - prefix: manager
    name: $(Name)-controller-manager
    values:
      serviceAccount: {create: true}
      ports: {containerPort: 9443}
      resources: {requests: {cpu: 100m, memory: 64Mi}}
    replicas: $(replicaCount)
    affinity: {if: version >=3.7.0, then: $(.affinity)}
    tolerations: {if: version <3.0.0, then: $(tolerations), else: $(.tolerations)}
    labels:
      merge: [{app.kubernetes.io/name: $(Name), control-plane: controller-manager}, $(.podLabels)]
    annotations: $(.podAnnotations)
    serviceAccountName:
      first: [$(.serviceAccount.name), {if: .serviceAccount.create, then: $(Workload), else: default}]
    containers: [{name: manager, ports: [{containerPort: $(.ports.containerPort)}], resources: $(.resources)}]
  - prefix: agent
    kind: DaemonSet
    name: {first: [{if: version <3.0.0, then: $(.name)}, cloudwatch-agent]}
    when: .enabled and .mode = daemonset and not agents
    values:
      enabled: true
      mode: daemonset
      affinity: *affinity
    labels: {unknown: the operator sets the agent's labels}
    serviceAccountName: &account
      first: [$(agent.serviceAccount.name), {if: agent.enabled, then: {first: [$(agent.name), cloudwatch-agent]}, else: default}]
    containers: [{name: otc-container}]
  - &logs
    prefix: containerLogs.fluentBit
    kind: DaemonSet
    name: fluent-bit
    when: containerLogs.enabled
    values: {affinity: *affinity}
    labels: {k8s-app: fluent-bit, version: v1, kubernetes.io/cluster-service: "true"}
    serviceAccountName: *account
    containers: [{name: fluent-bit}]
  - {<<: *logs, name: fluent-bit-windows, nodeSelector: {kubernetes.io/os: windows}, affinity: null}
