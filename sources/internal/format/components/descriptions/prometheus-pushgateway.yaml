publishers: [https://prometheus-community.github.io/helm-charts, oci://ghcr.io/prometheus-community/charts]
versions: [2.0.0, 3.8.0]
values: {replicaCount: 1, serviceAccount: {create: true}}
only:
  namespaceOverride: ">=2.1.0"
unmodelled:
  - {if: extraManifests has containers, cause: extraManifests may add workloads, anywhere: true}
  - {if: extraManifests and not extraManifests has containers, cause: extraManifests adds objects that are not read}
common:
  name: $(Fullname)
  namespace: $(namespaceOverride)
  replicas: $(replicaCount)
  labels:
    merge:
      - &selector {app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release)}
      - app.kubernetes.io/version: {unknown: a label depends on the version}
        app.kubernetes.io/managed-by: Helm
        helm.sh/chart: $(Chart)-$(Version)
      - $(podLabels)
  annotations: $(podAnnotations)
  serviceAccountName:
    first: [$(serviceAccount.name), {if: serviceAccount.create, then: $(Fullname), else: default}]
  nodeSelector: $(nodeSelector)
  affinity: $(affinity)
  tolerations: $(tolerations)
  topologySpreadConstraints: $(topologySpreadConstraints)
  priorityClassName: $(priorityClassName)
  initContainers: $(extraInitContainers)
  containers:
    - $(extraContainers)
    - {name: pushgateway, resources: $(resources), securityContext: $(containerSecurityContext)}
  service:
    metadata: {annotations: $(serviceAnnotations)}
    spec: {type: $(service.type), loadBalancerClass: $(service.loadBalancerClass), selector: *selector}
workloads:
  - when: not runAsStatefulSet
    volumes:
      - if: persistentVolume.enabled
        then: {name: storage-volume, persistentVolumeClaim: {claimName: {first: [$(persistentVolume.existingClaim), $(Fullname)]}}}
      - $(extraVolumes)
    claim:
      if: persistentVolume.enabled and not persistentVolume.existingClaim
      then:
        spec: &claim
          storageClassName: {if: persistentVolume.storageClass = -, then: "", else: {if: persistentVolume.storageClass, then: $(persistentVolume.storageClass)}}
  - kind: StatefulSet
    when: runAsStatefulSet
    volumes: $(extraVolumes)
    claimTemplates: [{if: persistentVolume.enabled, then: {metadata: {name: storage-volume}, spec: *claim}}]
