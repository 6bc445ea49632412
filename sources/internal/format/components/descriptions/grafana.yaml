publishers: [https://grafana.github.io/helm-charts, https://grafana-community.github.io/helm-charts]
versions: [6.50.0, 12.11.1]
except: "7.0.2 || >=10.5.0, <10.5.2" # these give the pods other labels
values:
  replicas: 1
  serviceAccount: {create: true}
  service: {enabled: true, targetPort: 3000}
  persistence: {type: pvc}
  initChownData:
    enabled: true
    securityContext: {capabilities: {add: [{if: version >=6.55.0, then: CHOWN}, {if: version >=12.4.0, then: DAC_OVERRIDE}]}}
only:
  extraVolumes: ">=6.61.2"
  sidecar.alerts.initAlerts: ">=7.0.4"
  sidecar.dashboards.initDashboards: ">=10.2.0"
  persistence.volumeName: ">=10.5.7"
unmodelled:
  - {if: extraObjects has containers, cause: extraObjects may add workloads, anywhere: true}
  - {if: extraObjects and not extraObjects has containers, cause: extraObjects adds objects that are not read}
  - {if: imageRenderer.enabled, cause: imageRenderer.enabled adds a Deployment}
  - {if: extraSecretMounts has csi, cause: extraSecretMounts adds a CSI volume}
  - {if: extraVolumes has existingClaim, cause: extraVolumes mounts a claim}
  - {if: extraVolumeMounts has existingClaim, cause: extraVolumeMounts mounts a claim}
  - {if: extraVolumeMounts has hostPath, cause: extraVolumeMounts may mount a hostPath}
common:
  name: $(Fullname)
  namespace: $(namespaceOverride)
  replicas: {if: autoscaling.enabled, then: null, else: $(replicas)}
  autoscaling: {if: autoscaling.enabled, then: $(autoscaling)}
  labels:
    merge:
      - &selector {app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release)}
      - if: version >=8.6.0
        then:
          merge: [{app.kubernetes.io/version: {unknown: a label depends on the version}, helm.sh/chart: $(Chart)-$(Version)}, $(extraLabels)]
      - $(podLabels)
  annotations: $(podAnnotations)
  serviceAccountName:
    first: [$(serviceAccount.name), {if: serviceAccount.create, then: $(Fullname), else: default}]
  nodeSelector: $(nodeSelector)
  affinity: $(affinity)
  tolerations: $(tolerations)
  topologySpreadConstraints: $(topologySpreadConstraints)
  priorityClassName: $(priorityClassName)
  volumes:
    - if: persistence.enabled and persistence.type = pvc and not useStatefulSet
      then: {name: storage, persistentVolumeClaim: {claimName: {first: [$(persistence.existingClaim), $(Fullname)]}}}
    - $(extraVolumes)
    - $(extraContainerVolumes)
  containers:
    - if: sidecar.plugins.enabled
      then: &sidecar {name: $(Name)-sc-plugins, resources: $(sidecar.resources), securityContext: $(sidecar.securityContext)}
    - {if: sidecar.alerts.enabled and not sidecar.alerts.initAlerts, then: {<<: *sidecar, name: $(Name)-sc-alerts}}
    - {if: sidecar.dashboards.enabled and not sidecar.dashboards.initDashboards, then: {<<: *sidecar, name: $(Name)-sc-dashboard}}
    - if: sidecar.datasources.enabled
      then:
        if: sidecar.datasources.initDatasources and version >7.0.4
        else: {<<: *sidecar, name: $(Name)-sc-datasources}
    - if: sidecar.notifiers.enabled
      then:
        if: sidecar.notifiers.initNotifiers and version >=10.2.0
        else: {<<: *sidecar, name: $(Name)-sc-notifiers}
    - name: {if: version >=9.3.0, then: grafana, else: $(Chart)}
      ports: [{containerPort: $(service.targetPort)}]
      resources: $(resources)
      securityContext: $(containerSecurityContext)
    - {if: extraContainers, then: {unknown: extraContainers is a template}}
  initContainers:
    - if: persistence.enabled and initChownData.enabled
      then: {name: init-chown-data, resources: $(initChownData.resources), securityContext: $(initChownData.securityContext)}
    - if: dashboards
      then: {name: download-dashboards, resources: $(downloadDashboards.resources), securityContext: $(downloadDashboards.securityContext)}
    - {if: sidecar.alerts.enabled and sidecar.alerts.initAlerts, then: {<<: *sidecar, name: $(Name)-init-sc-alerts}}
    - {if: sidecar.dashboards.enabled and sidecar.dashboards.initDashboards, then: {<<: *sidecar, name: $(Name)-init-sc-dashboard}}
    - {if: sidecar.datasources.enabled and sidecar.datasources.initDatasources, then: {<<: *sidecar, name: $(Name)-init-sc-datasources}}
    - {if: sidecar.notifiers.enabled and sidecar.notifiers.initNotifiers, then: {<<: *sidecar, name: $(Name)-init-sc-notifiers}}
    - $(extraInitContainers)
  service:
    if: service.enabled
    then:
      metadata: {annotations: $(service.annotations)}
      spec: {type: $(service.type), loadBalancerClass: $(service.loadBalancerClass), selector: *selector}
workloads:
  - when: not useStatefulSet and not persistence.enabled
  - when: not useStatefulSet and persistence.enabled and persistence.type = pvc
    claim:
      if: not persistence.existingClaim
      then:
        spec: &claim
          storageClassName: {if: persistence.storageClassName, then: $(persistence.storageClassName)}
          volumeName: $(persistence.volumeName)
  - &set
    kind: StatefulSet
    when: useStatefulSet
    claimTemplates: [{if: persistence.enabled, then: {metadata: {name: storage}, spec: *claim}}]
  - <<: *set
    when: not useStatefulSet and persistence.enabled and not persistence.type = pvc and not persistence.existingClaim
