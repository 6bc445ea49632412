publishers: [https://charts.external-secrets.io, oci://ghcr.io/external-secrets/charts]
versions: [0.8.2, 2.9.0]
only:
  .extraInitContainers: ">=0.19.0"
  webhook.certManager.enabled: ">=0.9.12"
  namespaceOverride: ">=0.9.14"
  global.nodeSelector: ">=0.9.14"
  global.affinity: ">=0.9.14"
  global.podLabels: ">=1.2.0"
  global.podAnnotations: ">=1.2.0"
  global.tolerations: ">=0.9.14"
  global.topologySpreadConstraints: ">=0.9.14"
  podSpecExtra: ">=0.9.11"
  webhook.service.type: ">=0.14.2"
unmodelled:
  - {if: extraObjects has containers, cause: extraObjects may add workloads, anywhere: true}
  - {if: extraObjects and not extraObjects has containers, cause: extraObjects adds objects that are not read}
  - {if: bitwarden-sdk-server.enabled, cause: bitwarden-sdk-server.enabled brings in another chart}
common:
  values: {replicaCount: 1, serviceAccount: {create: true}, securityContext: {enabled: true}}
  name: $(Fullname)$(Part)
  nameLength: 253
  namespace: $(namespaceOverride)
  replicas: $(.replicaCount)
  labels:
    merge:
      - {app.kubernetes.io/name: $(Name)$(Part), app.kubernetes.io/instance: $(Release)}
      - if: version >=0.9.5
        then:
          merge:
            - app.kubernetes.io/version: {unknown: a label depends on the version}
              app.kubernetes.io/managed-by: Helm
              helm.sh/chart: $(Chart)-$(Version)
            - $(commonLabels)
      - first: [$(.podLabels), $(global.podLabels)]
  annotations: {first: [$(.podAnnotations), $(global.podAnnotations)]}
  serviceAccountName:
    first: [$(.serviceAccount.name), {if: .serviceAccount.create, then: external-secrets$(Part), else: default}]
  hostNetwork: $(.hostNetwork)
  nodeSelector: {first: [$(.nodeSelector), $(global.nodeSelector)]}
  affinity: {first: [$(.affinity), $(global.affinity)]}
  tolerations: {first: [$(.tolerations), $(global.tolerations)]}
  topologySpreadConstraints: {first: [$(.topologySpreadConstraints), $(global.topologySpreadConstraints)]}
  priorityClassName: $(.priorityClassName)
  volumes: $(.extraVolumes)
  initContainers: $(.extraInitContainers)
workloads:
  - part: ""
    values: {createOperator: true}
    when: createOperator
    podSpec: $(podSpecExtra)
    serviceAccountName:
      first: [$(serviceAccount.name), {if: serviceAccount.create, then: $(Fullname), else: default}]
    containers:
      - &container
        name: $(Chart)
        resources: $(.resources)
        securityContext: {if: version >=0.9.17 and not .securityContext.enabled, then: null, else: $(.securityContext)}
      - $(extraContainers)
  - part: -webhook
    prefix: webhook
    values: {create: true, port: 10250}
    when: .create
    containers:
      - <<: *container
        name: webhook
        ports:
          - containerPort:
              if: .port = 10250 and .extraArgs.port given
              then: {unknown: webhook.extraArgs may move the webhook from webhook.port}
              else: $(.port)
    service:
      metadata: {annotations: $(.service.annotations)}
      spec: {type: $(.service.type), selector: {app.kubernetes.io/name: $(Name)$(Part), app.kubernetes.io/instance: $(Release)}}
  - part: -cert-controller
    prefix: certController
    values: {create: true}
    when: .create and not webhook.certManager.enabled
    containers:
      - {<<: *container, name: cert-controller}
