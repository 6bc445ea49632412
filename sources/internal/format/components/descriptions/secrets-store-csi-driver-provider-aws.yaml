publishers: [https://aws.github.io/secrets-store-csi-driver-provider-aws]
versions: [0.1.0, 3.1.1]
values:
  affinity:
    if: version >2.1.1
    then:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
  secrets-store-csi-driver:
    fullnameOverride: {if: version >2.1.1, then: secrets-store-csi-driver}
    linux:
      if: version >=3.0.1
      then:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions:
                    - {key: type, operator: NotIn, values: [virtual-kubelet]}
                    - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
only:
  commonLabels: ">2.1.1"
subcharts:
  - chart: secrets-store-csi-driver
    when: version >=2.0.0 and not secrets-store-csi-driver.install = false
    versions: {2.0.0: 1.5.3}
workloads:
  - kind: DaemonSet
    name: $(Fullname)
    labels:
      merge:
        - app: $(Name)
          app.kubernetes.io/name: $(Name)
          app.kubernetes.io/instance: $(Release)
          app.kubernetes.io/managed-by: Helm
          helm.sh/chart: $(Chart)-$(Version)
        - $(commonLabels)
        - $(podLabels)
    annotations: $(podAnnotations)
    serviceAccountName: {first: [$(rbac.serviceAccountName), $(Fullname)]}
    nodeSelector: {merge: [{kubernetes.io/os: linux}, $(nodeSelector)]}
    affinity: $(affinity)
    tolerations: $(tolerations)
    containers: [{name: provider-aws-installer}]
