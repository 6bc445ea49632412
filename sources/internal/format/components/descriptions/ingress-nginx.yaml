publishers: [https://kubernetes.github.io/ingress-nginx]
versions: [4.1.0, 4.15.1]
values:
  serviceAccount: {create: true}
only:
  namespaceOverride: ">=4.8.3"
  controller.admissionWebhooks.certManager.enabled: ">=4.4.2"
  controller.admissionWebhooks.patch.serviceAccount.name: ">=4.11.0"
  controller.admissionWebhooks.patch.serviceAccount.create: ">=4.11.0"
  controller.admissionWebhooks.createSecretJob.volumes: ">=4.14.0"
  controller.admissionWebhooks.patchWebhookJob.volumes: ">=4.14.0"
  controller.admissionWebhooks.createSecretJob.securityContext: ">=4.4.0"
  controller.admissionWebhooks.patchWebhookJob.securityContext: ">=4.4.0"
  defaultBackend.containerSecurityContext: ">=4.9.0"
  defaultBackend.topologySpreadConstraints: ">=4.11.0"
unmodelled:
  - {if: controller.extraModules, cause: controller.extraModules adds containers}
  - {if: controller.opentelemetry.enabled, cause: controller.opentelemetry adds a container}
common:
  values: {replicaCount: 1, nodeSelector: {kubernetes.io/os: linux}}
  namespace: $(namespaceOverride)
  replicas:
    if: .keda.enabled
    then: {unknown: KEDA scales it}
    else: {if: .autoscaling.enabled, then: null, else: $(.replicaCount)}
  autoscaling: {if: .autoscaling.enabled and not .keda.enabled, then: $(.autoscaling)}
  labels:
    merge:
      - &selector {app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release), app.kubernetes.io/component: $(Part)}
      - &standard
        merge:
          - app.kubernetes.io/part-of: $(Name)
            app.kubernetes.io/version: {unknown: a label depends on the version}
            app.kubernetes.io/managed-by: Helm
            helm.sh/chart: $(Chart)-$(Version)
          - $(commonLabels)
      - $(.labels)
  annotations: $(.podAnnotations)
  nodeSelector: $(.nodeSelector)
  tolerations: $(.tolerations)
  topologySpreadConstraints: $(.topologySpreadConstraints)
  priorityClassName: $(.priorityClassName)
workloads:
  - &controller
    part: controller
    prefix: controller
    name: $(Fullname)-$(.name)
    when: not .kind = DaemonSet
    values:
      name: controller
      containerName: controller
      containerPort: {http: 80, https: 443}
      hostPort: {ports: {http: 80, https: 443}}
      admissionWebhooks: {enabled: true, port: 8443}
      image: {allowPrivilegeEscalation: {if: version <4.9.0, then: true}}
      resources: {requests: {cpu: 100m, memory: 90Mi}}
      service: {enabled: true, external: {enabled: true}, type: LoadBalancer}
    labels:
      merge: [*selector, {if: version >=4.6.0, then: *standard}, $(.labels), $(.podLabels)]
    serviceAccountName:
      first: [$(serviceAccount.name), {if: serviceAccount.create, then: $(Fullname), else: default}]
    hostNetwork: $(.hostNetwork)
    affinity: $(.affinity)
    volumes: $(.extraVolumes)
    initContainers: $(.extraInitContainers)
    containers:
      - name: $(.containerName)
        ports:
          - {containerPort: $(.containerPort.http), hostPort: {if: .hostPort.enabled, then: $(.hostPort.ports.http)}}
          - {containerPort: $(.containerPort.https), hostPort: {if: .hostPort.enabled, then: $(.hostPort.ports.https)}}
          - {if: .admissionWebhooks.enabled, then: {containerPort: $(.admissionWebhooks.port)}}
        resources: $(.resources)
        securityContext:
          if: .containerSecurityContext
          then: $(.containerSecurityContext)
          else:
            allowPrivilegeEscalation:
              first: [$(.image.allowPrivilegeEscalation), {if: version >=4.9.0, then: $(.image.chroot)}]
            capabilities:
              add:
                - NET_BIND_SERVICE
                - {if: .image.chroot and version >=4.9.0, then: SYS_ADMIN}
                - {if: .image.chroot, then: SYS_CHROOT}
      - $(.extraContainers)
    service:
      if: .service.enabled and .service.external.enabled
      then:
        metadata: {annotations: $(.service.annotations)}
        spec: {type: $(.service.type), loadBalancerClass: $(.service.loadBalancerClass), selector: *selector}
  - {<<: *controller, kind: DaemonSet, when: .kind = DaemonSet}
  - part: default-backend
    prefix: defaultBackend
    name: $(Fullname)-$(.name)
    when: .enabled
    values: {name: defaultbackend, port: 8080, serviceAccount: {create: true}}
    labels:
      merge: [*selector, {if: version >=4.9.0, then: *standard}, $(.labels), $(.podLabels)]
    serviceAccountName:
      first: [$(.serviceAccount.name), {if: .serviceAccount.create, then: $(Fullname)-backend, else: default-backend}]
    affinity: $(.affinity)
    volumes: $(.extraVolumes)
    containers:
      - name: $(Name)-default-backend
        ports: [{containerPort: $(.port)}]
        resources: $(.resources)
        securityContext: $(.containerSecurityContext)
    service:
      metadata: {annotations: $(.service.annotations)}
      spec: {type: $(.service.type), selector: *selector}
  - &job
    part: admission-webhook
    prefix: controller.admissionWebhooks.patch
    kind: Job
    name: $(Fullname)-admission-create
    nameLength: {if: version <4.9.0, then: 253}
    when: controller.admissionWebhooks.enabled and .enabled and not controller.admissionWebhooks.certManager.enabled
    values: {enabled: true, serviceAccount: {create: true}}
    topologySpreadConstraints: null
    objectAnnotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-delete-policy: hook-succeeded}
    serviceAccountName:
      first: [$(.serviceAccount.name), {if: not .serviceAccount.create = false, then: $(Fullname)-admission, else: default}]
    volumes: $(controller.admissionWebhooks.createSecretJob.volumes)
    containers:
      - name: create
        resources: $(controller.admissionWebhooks.createSecretJob.resources)
        securityContext: $(controller.admissionWebhooks.createSecretJob.securityContext)
  - <<: *job
    name: $(Fullname)-admission-patch
    objectAnnotations: {helm.sh/hook: "post-install,post-upgrade", helm.sh/hook-delete-policy: hook-succeeded}
    volumes: $(controller.admissionWebhooks.patchWebhookJob.volumes)
    containers:
      - name: patch
        resources: $(controller.admissionWebhooks.patchWebhookJob.resources)
        securityContext: $(controller.admissionWebhooks.patchWebhookJob.securityContext)
