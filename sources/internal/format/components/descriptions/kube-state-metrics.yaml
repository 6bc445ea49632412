publishers: [https://prometheus-community.github.io/helm-charts, oci://ghcr.io/prometheus-community/charts]
versions: [4.30.0, 8.4.0]
values: {replicas: 1, serviceAccount: {create: true}, service: {port: 8080}}
only:
  containers: ">=5.14.0"
  initContainers: ">=5.14.0"
  podLabels: ">=5.25.0"
unmodelled:
  - {if: extraManifests has containers, cause: extraManifests may add workloads, anywhere: true}
  - {if: extraManifests and not extraManifests has containers, cause: extraManifests adds objects that are not read}
  - {if: kubeRBACProxy.enabled, cause: kubeRBACProxy adds containers}
workloads:
  - &deployment
    name: $(Fullname)
    when: not autosharding.enabled
    namespace: $(namespaceOverride)
    replicas: $(replicas)
    labels:
      merge:
        - &selector {first: [$(selectorOverride), {app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release)}]}
        - app.kubernetes.io/component: metrics
          app.kubernetes.io/part-of: $(Name)
          app.kubernetes.io/version: {unknown: a label depends on the version}
          app.kubernetes.io/managed-by: Helm
          helm.sh/chart: $(Chart)-$(Version)
          release: {if: releaseLabel, then: $(Release)}
        - $(customLabels)
        - $(podLabels)
    annotations: $(podAnnotations)
    serviceAccountName:
      first: [$(serviceAccount.name), {if: serviceAccount.create, then: $(Fullname), else: default}]
    hostNetwork: $(hostNetwork)
    nodeSelector: $(nodeSelector)
    affinity: $(affinity)
    tolerations: $(tolerations)
    topologySpreadConstraints: $(topologySpreadConstraints)
    priorityClassName: $(priorityClassName)
    volumes: $(volumes)
    initContainers: $(initContainers)
    containers:
      - name: $(Name)
        ports: [{containerPort: $(service.port)}]
        resources: $(resources)
        securityContext: $(containerSecurityContext)
      - $(containers)
    service:
      metadata: {annotations: $(service.annotations)}
      spec: {type: $(service.type), loadBalancerClass: $(service.loadBalancerClass), selector: *selector}
  - {<<: *deployment, kind: StatefulSet, when: autosharding.enabled}
