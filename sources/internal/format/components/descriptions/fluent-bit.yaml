publishers: [https://fluent.github.io/helm-charts, oci://ghcr.io/fluent/helm-charts]
versions: [0.20.0, 0.58.1]
values: {kind: DaemonSet, replicaCount: 1, metricsPort: 2020, serviceAccount: {create: true}}
only:
  hotReload.enabled: ">0.30.3"
  hotReload.securityContext: ">=0.53.0"
common:
  name: $(Fullname)
  labels:
    merge: [&selector {app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release)}, $(podLabels)]
  annotations: $(podAnnotations)
  serviceAccountName:
    first: [$(serviceAccount.name), {if: serviceAccount.create, then: $(Fullname), else: default}]
  nodeSelector: $(nodeSelector)
  affinity: $(affinity)
  tolerations: $(tolerations)
  service:
    metadata: {annotations: $(service.annotations)}
    spec: {type: $(service.type), loadBalancerClass: $(service.loadBalancerClass), selector: *selector}
workloads:
  - kind: DaemonSet
    when: kind = DaemonSet
    containers: [{name: $(Chart)}]
  - when: kind = Deployment
    replicas: {if: autoscaling.enabled, then: null, else: $(replicaCount)}
    autoscaling: {if: autoscaling.enabled, then: $(autoscaling)}
    hostNetwork: $(hostNetwork)
    priorityClassName: $(priorityClassName)
    volumes: $(extraVolumes)
    initContainers: $(initContainers)
    containers:
      - {name: $(Chart), ports: [{containerPort: $(metricsPort)}], resources: $(resources), securityContext: $(securityContext)}
      - {if: hotReload.enabled, then: {name: reloader, resources: $(hotReload.resources), securityContext: $(hotReload.securityContext)}}
      - $(extraContainers)
