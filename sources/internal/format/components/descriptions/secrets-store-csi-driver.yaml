publishers: [https://kubernetes-sigs.github.io/secrets-store-csi-driver/charts]
versions: [1.1.0, 1.6.0]
except: ">1.2.0, <1.3.0" # these put annotations among the pods' labels
values:
  linux: {enabled: true}
only:
  commonLabels: ">1.2.0"
  linux.crds.podLabels: ">=1.2.0"
  linux.crds.resources: ">=1.3.0"
  linux.crds.enabled: ">=1.3.0"
common:
  values:
    tolerations: {if: version >=1.3.0, then: [{operator: Exists}]}
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions:
                - {key: type, operator: NotIn, values: [virtual-kubelet]}
  nodeSelector: {merge: [{kubernetes.io/os: $(Part)}, $(.nodeSelector)]}
  tolerations: $(.tolerations)
workloads:
  - &driver
    part: linux
    prefix: linux
    kind: DaemonSet
    name: $(Fullname)
    when: .enabled
    labels:
      merge:
        - app: $(Name)
          app.kubernetes.io/name: $(Name)
          app.kubernetes.io/instance: $(Release)
          app.kubernetes.io/version: {unknown: a label depends on the version}
          app.kubernetes.io/managed-by: Helm
          helm.sh/chart: $(Chart)-$(Version)
        - $(commonLabels)
        - $(.podLabels)
    annotations: $(.podAnnotations)
    serviceAccountName: secrets-store-csi-driver
    affinity: $(.affinity)
    containers: [{name: secrets-store}]
  - {<<: *driver, part: windows, prefix: windows, name: $(Fullname)-windows, nameLength: 253}
  - &job
    part: linux
    prefix: linux
    kind: Job
    name: secrets-store-csi-driver-upgrade-crds
    when: not .crds.enabled = false
    objectAnnotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-delete-policy: hook-succeeded}
    labels: $(.crds.podLabels)
    annotations: $(.crds.annotations)
    serviceAccountName: $(Fullname)-upgrade-crds
    containers: [{name: crds-upgrade, resources: $(.crds.resources)}]
  - <<: *job
    name: secrets-store-csi-driver-keep-crds
    objectAnnotations: {helm.sh/hook: pre-upgrade, helm.sh/hook-delete-policy: hook-succeeded}
    serviceAccountName: $(Fullname)-keep-crds
    containers: [{name: crds-keep, resources: $(.crds.resources)}]
