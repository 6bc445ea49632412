publishers: [https://prometheus-community.github.io/helm-charts, oci://ghcr.io/prometheus-community/charts]
versions: [0.24.0, 1.42.0]
values:
  replicaCount: 1
  serviceAccount: {create: true}
  persistence: {enabled: true}
  configmapReload: {name: configmap-reload}
only:
  extraInitContainers: ">=0.25.0"
  priorityClassName: ">=0.26.0"
  extraContainers: ">=0.31.0"
  namespaceOverride: ">=0.33.0"
  configmapReload.securityContext: ">=1.5.0"
  extraPodConfigs: ">=1.13.0"
unmodelled:
  - {if: extraManifests has containers, cause: extraManifests may add workloads, anywhere: true}
  - {if: extraManifests and not extraManifests has containers, cause: extraManifests adds objects that are not read}
workloads:
  - kind: StatefulSet
    name: $(Fullname)
    namespace: $(namespaceOverride)
    replicas: $(replicaCount)
    labels:
      merge: [&selector {app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release)}, $(podLabels)]
    annotations: $(podAnnotations)
    serviceAccountName:
      first: [$(serviceAccount.name), {if: serviceAccount.create, then: $(Fullname), else: default}]
    nodeSelector: $(nodeSelector)
    affinity: $(affinity)
    tolerations: $(tolerations)
    topologySpreadConstraints: $(topologySpreadConstraints)
    priorityClassName: $(priorityClassName)
    podSpec: $(extraPodConfigs)
    volumes: $(extraVolumes)
    initContainers: $(extraInitContainers)
    containers:
      - if: configmapReload.enabled
        then: {name: $(Chart)-$(configmapReload.name), resources: $(configmapReload.resources), securityContext: $(configmapReload.securityContext)}
      - {name: $(Chart), resources: $(resources), securityContext: $(securityContext)}
      - $(extraContainers)
    claimTemplates:
      - if: persistence.enabled
        then:
          metadata: {name: storage}
          spec:
            storageClassName: {if: persistence.storageClass = -, then: "", else: {if: persistence.storageClass, then: $(persistence.storageClass)}}
    service:
      metadata: {annotations: $(service.annotations)}
      spec: {type: $(service.type), loadBalancerClass: $(service.loadBalancerClass), selector: *selector}
