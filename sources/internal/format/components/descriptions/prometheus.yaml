publishers: [https://prometheus-community.github.io/helm-charts, oci://ghcr.io/prometheus-community/charts]
versions: [19.0.0, 29.27.0]
except: ">=21.0.0, <22.7.0" # these differ in the labels of the server and of its Service
values:
  serviceAccounts: {server: {create: true}}
  configmapReload: {prometheus: {enabled: true, name: configmap-reload}}
  server: {name: server, replicaCount: 1, persistentVolume: {enabled: true}, service: {enabled: true}}
only:
  fullnameOverride: "<0.0.0" # the server's name does not follow it
  server.topologySpreadConstraints: ">=20.2.0"
  commonMetaLabels: ">=22.7.0"
  server.daemonSet.enabled: ">=27.28.0"
unmodelled:
  - {if: extraManifests has containers, cause: extraManifests may add workloads, anywhere: true}
  - {if: extraManifests and not extraManifests has containers, cause: extraManifests adds objects that are not read}
  - {if: server.extraHostPathMounts, cause: server.extraHostPathMounts adds hostPath volumes}
subcharts:
  - chart: alertmanager
    when: not alertmanager.enabled = false
    versions: {19.0.0: 0.24.0, 22.2.0: 0.30.1, 23.0.0: 0.33.0, 24.0.0: 1.6.0, 25.28.0: 1.13.0}
  - chart: kube-state-metrics
    when: not kube-state-metrics.enabled = false
    versions: {19.0.0: 4.30.0, 25.4.0: 5.14.0, 25.25.0: 5.25.0}
  - chart: prometheus-node-exporter
    when: not prometheus-node-exporter.enabled = false
    versions: {19.0.0: 4.8.0, 25.27.0: 4.39.0, 26.1.0: 4.43.0}
  - chart: prometheus-pushgateway
    when: not prometheus-pushgateway.enabled = false
    versions: {19.0.0: 2.0.0, 23.0.0: 2.3.0}
common:
  name: {first: [$(.fullnameOverride), $(Fullname)-$(.name)]}
  namespace: $(forceNamespace)
  replicas: $(.replicaCount)
  labels:
    merge:
      - &selector
        if: version >=21.0.0
        then: {app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release), app.kubernetes.io/component: $(.name)}
        else: {app: $(Name), release: $(Release), component: $(.name)}
      - if: version >=21.0.0
        then:
          app.kubernetes.io/version: {unknown: a label depends on the version}
          app.kubernetes.io/part-of: $(Name)
          app.kubernetes.io/managed-by: {if: version <25.30.1, then: Helm}
          helm.sh/chart: $(Chart)-$(Version)
        else: {chart: $(Chart)-$(Version), heritage: Helm}
      - $(commonMetaLabels)
      - $(.podLabels)
  annotations: $(.podAnnotations)
  serviceAccountName:
    first: [$(serviceAccounts.server.name), {if: serviceAccounts.server.create, then: $(Workload), else: default}]
  hostNetwork: {if: .hostNetwork, then: true}
  nodeSelector: $(.nodeSelector)
  affinity: $(.affinity)
  tolerations: $(.tolerations)
  topologySpreadConstraints: $(.topologySpreadConstraints)
  priorityClassName: $(.priorityClassName)
  volumes:
    - $(.extraVolumes)
    - if: .persistentVolume.enabled and not .statefulSet.enabled
      then: {name: storage-volume, persistentVolumeClaim: {claimName: {first: [$(.persistentVolume.existingClaim), $(Workload)]}}}
  initContainers: $(.extraInitContainers)
  containers:
    - if: configmapReload.prometheus.enabled
      then:
        name: $(Name)-$(.name)-$(configmapReload.prometheus.name)
        resources: $(configmapReload.prometheus.resources)
        securityContext: $(configmapReload.prometheus.containerSecurityContext)
    - name: $(Name)-$(.name)
      ports: [{containerPort: 9090, hostPort: $(.hostPort)}]
      resources: $(.resources)
      securityContext: $(.containerSecurityContext)
    - {if: .sidecarContainers, then: {unknown: server.sidecarContainers adds containers}}
  claim:
    if: .persistentVolume.enabled and not .statefulSet.enabled and not .persistentVolume.existingClaim
    then:
      spec:
        storageClassName: &class {if: .persistentVolume.storageClass = -, then: "", else: {if: .persistentVolume.storageClass, then: $(.persistentVolume.storageClass)}}
        volumeName: $(.persistentVolume.volumeName)
  service:
    if: .service.enabled
    then:
      metadata: {annotations: $(.service.annotations)}
      spec: {type: $(.service.type), loadBalancerClass: $(.service.loadBalancerClass), selector: *selector}
workloads:
  - {prefix: server, when: not .statefulSet.enabled and not .daemonSet.enabled}
  - {prefix: server, kind: DaemonSet, when: not .statefulSet.enabled and .daemonSet.enabled}
  - prefix: server
    kind: StatefulSet
    when: .statefulSet.enabled
    claimTemplates:
      - if: .persistentVolume.enabled
        then:
          metadata: {name: {first: [$(.persistentVolume.statefulSetNameOverride), storage-volume]}}
          spec: {storageClassName: *class}
