publishers: [https://kubernetes-sigs.github.io/aws-efs-csi-driver]
versions: [2.4.3, 4.4.1]
addon:
  namespace: kube-system
  serviceAccount: controller.serviceAccount
  fixed:
    nameOverride: ""
    controller: {name: efs-csi-controller, serviceAccount: {name: efs-csi-controller-sa}}
values: {replicaCount: 2}
only:
  controller.hostNetwork: ">=2.5.6"
  controller.podLabels: ">=2.5.6"
  controller.name: ">=3.1.1"
  controller.volumes: ">=3.0.4"
  node.podLabels: ">=3.0.1"
  sidecars.csiProvisioner.securityContext: ">=2.4.4"
  sidecars.livenessProbe.securityContext: ">=2.4.4"
  controller.containerSecurityContext: ">=2.5.6"
  controller.topologySpreadConstraints: ">3.0.7"
  controller.priorityClassName: ">=2.5.6"
common:
  labels:
    merge: [{app: $(Workload), app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release)}, $(.podLabels)]
  objectLabels: $(.additionalLabels)
  annotations: $(.podAnnotations)
  serviceAccountName: $(.serviceAccount.name)
  nodeSelector: {merge: [{kubernetes.io/os: linux}, $(.nodeSelector)]}
  affinity: $(.affinity)
workloads:
  - prefix: controller
    name: {first: [$(.name), efs-csi-controller]}
    when: .create
    values:
      create: true
      replicaCount: 2
      healthPort: 9909
      serviceAccount: {create: true, name: efs-csi-controller-sa}
      containerSecurityContext: {privileged: true}
    replicas: {if: version <3.1.1, then: $(replicaCount), else: $(.replicaCount)}
    needsRole: .serviceAccount
    tolerations: $(.tolerations)
    topologySpreadConstraints: $(.topologySpreadConstraints)
    priorityClassName: $(.priorityClassName)
    hostNetwork: {if: "version <=2.2.6 || >=2.4.2, <=2.4.8", then: true, else: $(.hostNetwork)}
    volumes: $(.volumes)
    containers:
      - name: efs-plugin
        env: $(.env)
        ports: [{containerPort: $(.healthPort)}]
        resources: $(.resources)
        securityContext: {if: "version <2.4.7 || >2.4.8, <2.5.6", then: {privileged: true}, else: $(.containerSecurityContext)}
      - name: csi-provisioner
        resources: {first: [$(sidecars.csiProvisioner.resources), {if: version >=3.1.1, then: $(.resources)}]}
        securityContext: $(sidecars.csiProvisioner.securityContext)
      - name: liveness-probe
        resources: {first: [$(sidecars.livenessProbe.resources), {if: version >=3.1.1, then: $(.resources)}]}
        securityContext: $(sidecars.livenessProbe.securityContext)
  - prefix: node
    kind: DaemonSet
    name: efs-csi-node
    values:
      serviceAccount: {name: efs-csi-node-sa}
      tolerations: [{operator: Exists}]
      affinity:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions: [{key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}]
    tolerations: $(.tolerations)
    containers: [{name: efs-plugin}]
