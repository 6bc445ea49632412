publishers: [https://prometheus-community.github.io/helm-charts, oci://ghcr.io/prometheus-community/charts]
versions: [4.8.0, 4.56.1]
values:
  serviceAccount: {create: true}
  nodeSelector: {kubernetes.io/os: linux}
  tolerations: [{effect: NoSchedule, operator: Exists}]
only:
  commonLabels: ">=4.38.0"
unmodelled:
  - {if: extraManifests has containers, cause: extraManifests may add workloads, anywhere: true}
  - {if: extraManifests and not extraManifests has containers, cause: extraManifests adds objects that are not read}
workloads:
  - kind: DaemonSet
    name: $(Fullname)
    namespace: $(namespaceOverride)
    labels:
      merge:
        - app.kubernetes.io/name: $(Name)
          app.kubernetes.io/instance: $(Release)
          app.kubernetes.io/component: metrics
          app.kubernetes.io/part-of: $(Name)
          app.kubernetes.io/version: {unknown: a label depends on the version}
          app.kubernetes.io/managed-by: Helm
          helm.sh/chart: $(Chart)-$(Version)
          release: {if: releaseLabel, then: $(Release)}
        - $(commonLabels)
        - $(podLabels)
    annotations: $(podAnnotations)
    serviceAccountName:
      first: [$(serviceAccount.name), {if: serviceAccount.create, then: $(Fullname), else: default}]
    nodeSelector: $(nodeSelector)
    # The user's required terms take the place of the chart's.
    affinity:
      if: version >=4.43.0 and not affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms
      then:
        nodeAffinity:
          requiredDuringSchedulingIgnoredDuringExecution:
            nodeSelectorTerms:
              - matchExpressions:
                  - {key: eks.amazonaws.com/compute-type, operator: NotIn, values: [fargate]}
                  - {key: type, operator: NotIn, values: [virtual-kubelet]}
      else: $(affinity)
    tolerations: $(tolerations)
    containers: [{name: node-exporter}]
    service:
      metadata: {annotations: $(service.annotations)}
      spec: {type: $(service.type), selector: {app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release)}}
