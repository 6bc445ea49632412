publishers: [https://argoproj.github.io/argo-helm, oci://ghcr.io/argoproj/argo-helm]
versions: [5.42.1, 10.1.1]
values:
  nameOverride: argocd
  global:
    nodeSelector: {if: version >=7.8.0, then: {kubernetes.io/os: linux}}
    affinity: {nodeAffinity: {type: hard}}
only:
  namespaceOverride: ">=6.9.2"
  global.extraVolumes: ">=9.3.0"
  controller.dynamicClusterDistribution: ">=6.4.0"
  repoServer.copyutil.resources: ">=8.5.7"
  applicationSet.enabled: "<6.9.0"
unmodelled:
  - {if: extraObjects has containers, cause: extraObjects may add workloads, anywhere: true}
  - {if: extraObjects and not extraObjects has containers, cause: extraObjects adds objects that are not read}
  - {if: redis-ha.enabled, cause: redis-ha.enabled brings in another chart}
  - {if: server.extensions.enabled, cause: server.extensions adds containers}
common:
  values: {enabled: true, replicas: 1, serviceAccount: {create: true}}
  part: $(.name)
  name: $(Fullname)-$(Part)
  namespace: $(namespaceOverride)
  replicas: {if: .autoscaling.enabled, then: null, else: $(.replicas)}
  labels:
    merge:
      - app.kubernetes.io/name: $(Name)-$(Part)
        app.kubernetes.io/instance: $(Release)
        app.kubernetes.io/component: $(Part)
        app.kubernetes.io/part-of: argocd
        app.kubernetes.io/version: {unknown: a label depends on the version}
        app.kubernetes.io/managed-by: Helm
        helm.sh/chart: $(Chart)-$(Version)
      - $(global.additionalLabels)
      - $(global.podLabels)
      - $(.podLabels)
  annotations: {merge: [$(global.podAnnotations), $(.podAnnotations)]}
  serviceAccountName: &account
    first: [$(.serviceAccount.name), {if: .serviceAccount.create, then: $(Workload), else: default}]
  nodeSelector: &nodes {first: [$(.nodeSelector), $(global.nodeSelector)]}
  affinity: &affinity
    first:
      - $(.affinity)
      - if: global.affinity.nodeAffinity.matchExpressions and global.affinity.nodeAffinity.type = hard
        then:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: $(global.affinity.nodeAffinity.matchExpressions)}]
  tolerations: &tolerations {first: [$(.tolerations), $(global.tolerations)]}
  topologySpreadConstraints: {first: [$(.topologySpreadConstraints), $(global.topologySpreadConstraints)]}
  priorityClassName: &priority {first: [$(.priorityClassName), $(global.priorityClassName)]}
  volumes: [$(global.extraVolumes), $(.volumes)]
  initContainers: $(.initContainers)
  containers:
    - &container {name: $(Part), resources: $(.resources), securityContext: $(.containerSecurityContext)}
    - $(.extraContainers)
workloads:
  - &controller
    prefix: controller
    kind: StatefulSet
    nameLength: 52
    values: {name: application-controller, serviceAccount: {name: argocd-application-controller}}
    when: not .dynamicClusterDistribution
    replicas: $(.replicas)
    hostNetwork: $(.hostNetwork)
  - {<<: *controller, kind: Deployment, when: .dynamicClusterDistribution}
  - prefix: server
    autoscaling: &autoscaling {if: .autoscaling.enabled, then: $(.autoscaling)}
    values: {name: server, serviceAccount: {name: argocd-server}, containerPorts: {server: 8080}}
    hostNetwork: $(.hostNetwork)
    containers:
      - {<<: *container, ports: [{containerPort: $(.containerPorts.server)}]}
      - $(.extraContainers)
    service: &service
      metadata: {annotations: $(.service.annotations)}
      spec:
        type: $(.service.type)
        loadBalancerClass: $(.service.loadBalancerClass)
        selector: {app.kubernetes.io/name: $(Name)-$(Part), app.kubernetes.io/instance: $(Release)}
  - prefix: repoServer
    autoscaling: *autoscaling
    values: {name: repo-server}
    hostNetwork: $(.hostNetwork)
    initContainers:
      - {<<: *container, name: copyutil, resources: {first: [$(.copyutil.resources), $(.resources)]}}
      - $(.initContainers)
  - prefix: dex
    values: {name: dex-server, serviceAccount: {name: argocd-dex-server}}
    when: .enabled
    replicas: 1
    initContainers:
      - {<<: *container, name: copyutil, resources: {first: [$(.initImage.resources), $(.resources)]}}
      - $(.initContainers)
  - prefix: redis
    values: {name: redis, serviceAccount: {create: false}}
    when: .enabled and not redis-ha.enabled
    replicas: 1
    volumes: $(.volumes)
    containers:
      - *container
      - if: .exporter.enabled
        then: {name: metrics, resources: $(.exporter.resources), securityContext: $(.exporter.containerSecurityContext)}
      - $(.extraContainers)
  - prefix: applicationSet
    values: {name: applicationset-controller, serviceAccount: {name: argocd-applicationset-controller}}
    when: not .enabled = false
    service: *service
    replicas: {if: version <5.43.2, then: {first: [$(.replicaCount), 1]}, else: $(.replicas)}
    volumes: [$(global.extraVolumes), $(.extraVolumes)]
  - prefix: notifications
    values: {name: notifications-controller, serviceAccount: {name: argocd-notifications-controller}}
    when: .enabled
    replicas: 1
    volumes: [$(global.extraVolumes), $(.extraVolumes)]
  - prefix: commitServer
    values: {name: commit-server, enabled: false, serviceAccount: {name: argocd-commit-server}}
    when: .enabled and version >=7.8.0
    replicas: 1
    volumes: [$(global.extraVolumes), $(.extraVolumes)]
    hostNetwork: $(.hostNetwork)
    initContainers: {if: version <8.3.0, then: [{<<: *container, name: copyutil}]}
    containers: [*container]
  - prefix: redisSecretInit
    kind: Job
    values: {name: redis-secret-init}
    when: .enabled and not externalRedis.host and version >=6.10.0
    objectAnnotations: {helm.sh/hook: "pre-install,pre-upgrade"}
    ttl: {if: version >=7.4.1, then: 60}
    namespace: {if: version >=7.3.5, then: $(namespaceOverride)}
    serviceAccountName:
      if: version <7.3.6
      then: {if: .serviceAccount.create, then: {first: [$(redis.serviceAccount.name), $(Workload)]}, else: {first: [$(.serviceAccount.name), default]}}
      else: *account
    nodeSelector: {if: version >=6.10.1, then: *nodes}
    tolerations: {if: version >=6.10.1, then: *tolerations}
    priorityClassName: {if: version >=6.10.2, then: *priority}
    affinity: {if: version >=7.6.8, then: *affinity}
    topologySpreadConstraints: null
    volumes: null
    initContainers: null
    containers:
      - {<<: *container, name: secret-init}
