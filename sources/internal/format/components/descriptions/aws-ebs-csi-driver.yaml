publishers: [https://kubernetes-sigs.github.io/aws-ebs-csi-driver]
versions: [2.19.0, 2.64.0]
addon:
  namespace: kube-system
  serviceAccount: controller.serviceAccount
  fixed:
    nameOverride: ""
    controller: {serviceAccount: {name: ebs-csi-controller-sa}}
only:
  awsAccessSecret.name: ">=2.21.0"
  node.enableLinux: ">=2.33.0"
  nodeComponentOnly: ">=2.34.0"
  sidecars.metadataLabeler.enabled: ">=2.52.0"
unmodelled:
  - {if: additionalDaemonSets, cause: additionalDaemonSets adds DaemonSets, anywhere: true}
common:
  labels:
    merge:
      - app: $(Part)
        app.kubernetes.io/name: $(Name)
        app.kubernetes.io/instance: $(Release)
        app.kubernetes.io/component: csi-driver
        app.kubernetes.io/version: {unknown: a label depends on the version}
        app.kubernetes.io/managed-by: Helm
        helm.sh/chart: $(Chart)-$(Version)
      - $(customLabels)
      - $(.podLabels)
  annotations: $(.podAnnotations)
  serviceAccountName: $(.serviceAccount.name)
  nodeSelector: {merge: [{kubernetes.io/os: linux}, $(.nodeSelector)]}
  affinity: $(.affinity)
workloads:
  - part: ebs-csi-controller
    prefix: controller
    name: $(Part)
    when: not nodeComponentOnly
    values:
      replicaCount: 2
      serviceAccount: {create: true, name: ebs-csi-controller-sa}
      resources: {requests: {cpu: 10m, memory: 40Mi}, limits: {memory: 256Mi}}
    replicas: $(.replicaCount)
    needsRole: .serviceAccount
    tolerations: $(.tolerations)
    topologySpreadConstraints: $(.topologySpreadConstraints)
    priorityClassName: $(.priorityClassName)
    volumes: $(.volumes)
    initContainers: $(.initContainers)
    containers:
      - name: ebs-plugin
        env: [$(.env), {if: awsAccessSecret.name, then: {name: AWS_ACCESS_KEY_ID}}]
        envFrom: $(.envFrom)
        ports: [{containerPort: 9808}]
        resources: $(.resources)
        securityContext: $(.containerSecurityContext)
      - name: csi-provisioner
        resources: {first: [$(sidecars.provisioner.resources), $(.resources)]}
        securityContext: $(sidecars.provisioner.securityContext)
      - name: csi-attacher
        resources: {first: [$(sidecars.attacher.resources), $(.resources)]}
        securityContext: $(sidecars.attacher.securityContext)
      - if: sidecars.snapshotter.forceEnable
        then:
          name: csi-snapshotter
          resources: {first: [$(sidecars.snapshotter.resources), $(.resources)]}
          securityContext: $(sidecars.snapshotter.securityContext)
      - if: .volumeModificationFeature.enabled
        then:
          name: volumemodifier
          resources: {first: [$(sidecars.volumemodifier.resources), $(.resources)]}
          securityContext: $(sidecars.volumemodifier.securityContext)
      - if: sidecars.metadataLabeler.enabled
        then:
          name: metadata-labeler
          resources: {first: [$(sidecars.metadataLabeler.resources), $(.resources)]}
          securityContext: $(sidecars.metadataLabeler.securityContext)
      - name: csi-resizer
        resources: {first: [$(sidecars.resizer.resources), $(.resources)]}
        securityContext: $(sidecars.resizer.securityContext)
      - name: liveness-probe
        resources:
          first:
            - $(sidecars.livenessProbe.resources)
            - {if: version >=2.57.0, then: {requests: {cpu: 10m, memory: 32Mi}}, else: $(.resources)}
        securityContext: $(sidecars.livenessProbe.securityContext)
  - &node
    part: ebs-csi-node
    prefix: node
    kind: DaemonSet
    name: ebs-csi-node
    namespace: $(.namespaceOverride)
    when: not node.enableLinux = false
    values:
      enableWindows: {if: version >=2.40.0, then: true}
      tolerateAllTaints: true
      serviceAccount: {name: ebs-csi-node-sa}
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}]
    tolerations: {if: .tolerateAllTaints, then: [{operator: Exists}], else: $(.tolerations)}
    containers: [{name: ebs-plugin}]
  - <<: *node
    name: ebs-csi-node-windows
    when: .enableWindows
    nodeSelector: {merge: [{kubernetes.io/os: windows}, $(.nodeSelector)]}
