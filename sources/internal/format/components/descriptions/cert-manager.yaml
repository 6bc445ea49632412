publishers: [https://charts.jetstack.io, oci://quay.io/jetstack/charts]
versions: [1.10.0, 1.21.1]
addon:
  namespace: cert-manager
  # AWS moves the webhook off the kubelet's port (terraform-aws-modules/terraform-aws-eks#3622). An add-on runs no Helm hook.
  fixed: {webhook: {securePort: 10260}, startupapicheck: {enabled: false}}
only:
  webhook.volumes: ">=1.12.0"
  cainjector.volumes: ">=1.12.0"
  startupapicheck.volumes: ">=1.12.0"
  global.nodeSelector: ">=1.19.2"
  extraContainers: ">=1.20.0"
unmodelled:
  - {if: extraObjects has containers, cause: extraObjects may add workloads, anywhere: true}
  - {if: extraObjects and not extraObjects has containers, cause: extraObjects adds objects that are not read}
common:
  values: {replicaCount: 1, serviceAccount: {create: true}, nodeSelector: {kubernetes.io/os: linux}}
  namespace: $(namespace)
  replicas: $(.replicaCount)
  labels:
    merge:
      - app: &name {if: Part = controller, then: $(Name), else: $(Part)}
        app.kubernetes.io/name: *name
        app.kubernetes.io/instance: $(Release)
        app.kubernetes.io/component: $(Part)
        app.kubernetes.io/version: {unknown: a label depends on the version}
        app.kubernetes.io/managed-by: Helm
        helm.sh/chart: $(Chart)-$(Version)
      - $(global.commonLabels)
      - $(.podLabels)
  annotations: $(.podAnnotations)
  serviceAccountName:
    first: [$(.serviceAccount.name), {if: .serviceAccount.create, then: $(Workload), else: default}]
  nodeSelector: {merge: [$(.nodeSelector), $(global.nodeSelector)]}
  affinity: $(.affinity)
  tolerations: $(.tolerations)
  topologySpreadConstraints: $(.topologySpreadConstraints)
  priorityClassName: $(global.priorityClassName)
  volumes: $(.volumes)
  containers:
    - &container {name: $(Chart)-$(Part), resources: $(.resources), securityContext: $(.containerSecurityContext)}
workloads:
  - part: controller
    name: $(Fullname)
    containers: [*container, $(extraContainers)]
  - part: webhook
    prefix: webhook
    name: $(Fullname:55)-webhook
    values: {securePort: 10250}
    hostNetwork: {if: .hostNetwork, then: true}
    containers:
      - <<: *container
        ports:
          - containerPort:
              if: .securePort = 10250 and .extraArgs has secure-port
              then: {unknown: webhook.extraArgs may move the webhook from webhook.securePort}
              else: {first: [$(.config.securePort), $(.securePort), 6443]}
    service:
      metadata: {annotations: $(.serviceAnnotations)}
      spec:
        type: $(.serviceType)
        selector: {app.kubernetes.io/name: webhook, app.kubernetes.io/instance: $(Release), app.kubernetes.io/component: webhook}
  - part: cainjector
    prefix: cainjector
    name: $(Fullname:52)-cainjector
    values: {enabled: true}
    when: .enabled
  - part: startupapicheck
    prefix: startupapicheck
    kind: Job
    name: $(Fullname:52)-startupapicheck
    values:
      enabled: true
      jobAnnotations: {helm.sh/hook: post-install, helm.sh/hook-delete-policy: hook-succeeded}
    when: .enabled
    objectAnnotations: $(.jobAnnotations)
    topologySpreadConstraints: null
    ttl: $(.ttlSecondsAfterFinished)
