publishers: [oci://public.ecr.aws/karpenter, https://charts.karpenter.sh]
versions: [0.27.0, 1.14.1]
values:
  replicas: 2
  serviceAccount: {create: true}
  nodeSelector: {kubernetes.io/os: linux}
  affinity:
    nodeAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        nodeSelectorTerms:
          - matchExpressions:
              - {if: version <0.33.0, then: {key: karpenter.sh/provisioner-name, operator: DoesNotExist}}
              - {if: version >=0.32.0, then: {key: karpenter.sh/nodepool, operator: DoesNotExist}}
  topologySpreadConstraints: [{maxSkew: 1, topologyKey: topology.kubernetes.io/zone}]
  dnsPolicy: {if: version <0.34.0, then: Default, else: ClusterFirst}
only:
  controller.containerName: ">=1.1.1"
  initContainers: ">=1.4.0"
  controller.securityContext: "<0.30.0"
unmodelled:
  - {if: extraObjects has containers, cause: extraObjects may add workloads, anywhere: true}
  - {if: extraObjects and not extraObjects has containers, cause: extraObjects adds objects that are not read}
workloads:
  - name: $(Fullname)
    replicas: $(replicas)
    labels:
      merge: [{app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release)}, $(podLabels)]
    objectLabels: $(additionalLabels)
    annotations: $(podAnnotations)
    serviceAccountName: &account
      first: [$(serviceAccount.name), {if: serviceAccount.create, then: $(Fullname), else: default}]
    needsRole: serviceAccount
    hostNetwork: {if: hostNetwork, then: true}
    dnsPolicy: $(dnsPolicy)
    nodeSelector: $(nodeSelector)
    affinity: $(affinity)
    tolerations: $(tolerations)
    topologySpreadConstraints: $(topologySpreadConstraints)
    priorityClassName: $(priorityClassName)
    volumes: $(extraVolumes)
    initContainers: $(initContainers)
    containers:
      - name: {first: [$(controller.containerName), controller]}
        env: $(controller.env)
        envFrom: $(controller.envFrom)
        ports:
          - {if: controller.metrics.port, then: {containerPort: $(controller.metrics.port)}}
          - {if: controller.healthProbe.port, then: {containerPort: $(controller.healthProbe.port)}}
        resources: $(controller.resources)
        securityContext: $(controller.securityContext)
      - $(controller.sidecarContainer)
  - kind: Job
    name: $(Release)-post-install-hook
    when: version 0.33.6 || 0.34.7 || 0.35.6 || 0.36.3 || 0.37.1 || 1.0.0
    objectAnnotations: {helm.sh/hook: "post-install,post-upgrade"}
    ttl: 0
    tolerations: $(tolerations)
    serviceAccountName: *account
    containers: [{name: post-install-job}]
