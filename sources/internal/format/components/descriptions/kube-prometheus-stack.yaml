publishers: [https://prometheus-community.github.io/helm-charts, oci://ghcr.io/prometheus-community/charts]
versions: [45.0.0, 88.5.3]
values:
  prometheus: {enabled: true, serviceAccount: {create: true}}
  alertmanager: {enabled: true, serviceAccount: {create: true}}
  prometheusOperator: {admissionWebhooks: {enabled: true}}
  grafana: {sidecar: {dashboards: {enabled: true}, datasources: {enabled: true}}}
  kube-state-metrics: {releaseLabel: true}
  prometheus-node-exporter: {releaseLabel: true, podLabels: {jobLabel: node-exporter}}
only:
  prometheus.agentMode: ">=47.4.0"
  prometheusOperator.admissionWebhooks.deployment.enabled: ">=55.1.0"
  prometheusOperator.fullnameOverride: ">=56.6.2"
  prometheusOperator.extraVolumes: ">=56.13.0"
  alertmanager.namespaceOverride: ">=70.6.0"
  alertmanager.alertmanagerSpec.hostNetwork: ">=82.10.4"
unmodelled:
  - {if: extraManifests has containers, cause: extraManifests may add workloads, anywhere: true}
  - {if: extraManifests and not extraManifests has containers, cause: extraManifests adds objects that are not read}
  - {if: crds.upgradeJob.enabled, cause: crds.upgradeJob adds a Job}
  - {if: thanosRuler.enabled, cause: thanosRuler.enabled adds a ThanosRuler}
  - {if: windowsMonitoring.enabled, cause: windowsMonitoring.enabled brings in another chart}
subcharts:
  - chart: grafana
    when: not grafana.enabled = false
    versions: {45.0.0: 6.50.7, 45.24.0: 6.56.0, 54.0.0: 7.0.6, 66.2.0: 8.6.2, 75.14.0: 9.3.3, 79.7.0: 10.2.0, 80.11.0: 10.5.7, 85.3.0: 12.4.2}
  - chart: kube-state-metrics
    when: not kubeStateMetrics.enabled = false
    versions: {45.0.0: 4.30.0, 51.4.0: 5.14.0, 61.6.0: 5.25.0}
  - chart: prometheus-node-exporter
    when: not nodeExporter.enabled = false
    versions: {45.0.0: 4.8.0, 62.1.0: 4.38.0, 67.6.0: 4.43.0}
common:
  namespace: $(namespaceOverride)
  labels:
    merge:
      - {app: $(Name:50)-$(Part), release: $(Release)}
      - if: version <56.0.0 and Part = operator-webhook
        else:
          merge:
            - app.kubernetes.io/instance: $(Release)
              app.kubernetes.io/part-of: $(Name:50)
              app.kubernetes.io/version: {unknown: a label depends on the version}
              app.kubernetes.io/managed-by: Helm
              chart: $(Chart)-$(Version)
              heritage: Helm
            - $(commonLabels)
      - if: version >=56.0.0
        then:
          app.kubernetes.io/name: $(Name:50)-prometheus-operator
          app.kubernetes.io/component: {if: Part = operator, then: prometheus-operator, else: prometheus-operator-webhook}
      - {if: Part has operator, then: $(.podLabels)}
  annotations: $(.podAnnotations)
  priorityClassName: $(.priorityClassName)
  nodeSelector: $(.nodeSelector)
  affinity: $(.affinity)
  tolerations: $(.tolerations)
workloads:
  - part: operator
    prefix: prometheusOperator
    name: {first: [$(prometheusOperator.fullnameOverride:35), $(Fullname:26)-operator]}
    values: {enabled: true, tls: {enabled: true, internalPort: 10250}, serviceAccount: {create: true}}
    when: .enabled
    replicas: 1
    serviceAccountName: &account
      first: [$(.serviceAccount.name), {if: prometheusOperator.serviceAccount.create, then: $(Workload), else: default}]
    hostNetwork: {if: .hostNetwork, then: true}
    volumes: $(.extraVolumes)
    containers:
      - &container
        name: $(Name:50)
        ports: [{containerPort: {if: .tls.enabled, then: $(.tls.internalPort), else: 8080}}]
        resources: $(.resources)
        securityContext: $(.containerSecurityContext)
    service:
      metadata: {annotations: $(.service.annotations)}
      spec: {type: $(.service.type), selector: {app: $(Name:50)-$(Part), release: $(Release)}}
  - part: operator-webhook
    prefix: prometheusOperator.admissionWebhooks.deployment
    name: {if: prometheusOperator.fullnameOverride, then: $(prometheusOperator.fullnameOverride:35)-webhook, else: $(Fullname:26)-operator-webhook}
    values: {replicas: 1, tls: {enabled: true, internalPort: 10250}}
    when: prometheusOperator.enabled and .enabled
    replicas: $(.replicas)
    serviceAccountName:
      if: version <72.0.1
      then:
        if: prometheusOperator.serviceAccount.name
        then: $(prometheusOperator.serviceAccount.name)-webhook
        else: {if: prometheusOperator.serviceAccount.create, then: $(Workload), else: default-webhook}
      else: *account
    hostNetwork: {if: .hostNetwork, then: true}
    containers: [{<<: *container, name: prometheus-operator-admission-webhook}]
    service:
      metadata: {annotations: $(.service.annotations)}
      spec: {type: $(.service.type), selector: {app: $(Name:50)-$(Part), release: $(Release)}}
  - &job
    part: admission-create
    prefix: prometheusOperator.admissionWebhooks.patch
    kind: Job
    name: $(Fullname:26)-$(Part)
    values: {enabled: true}
    when: prometheusOperator.enabled and prometheusOperator.admissionWebhooks.enabled and .enabled and not prometheusOperator.admissionWebhooks.certManager.enabled
    objectAnnotations: {helm.sh/hook: "pre-install,pre-upgrade", helm.sh/hook-delete-policy: hook-succeeded}
    serviceAccountName: $(Fullname:26)-admission
    containers:
      - {name: create, resources: $(.resources), securityContext: $(prometheusOperator.admissionWebhooks.createSecretJob.securityContext)}
  - <<: *job
    part: admission-patch
    objectAnnotations: {helm.sh/hook: "post-install,post-upgrade", helm.sh/hook-delete-policy: hook-succeeded}
    containers:
      - {name: patch, resources: $(.resources), securityContext: $(prometheusOperator.admissionWebhooks.patchWebhookJob.securityContext)}
  # The operator makes the pods of these.
  - &prometheus
    part: prometheus
    prefix: prometheus.prometheusSpec
    apiVersion: monitoring.coreos.com/v1
    kind: Prometheus
    name: {if: cleanPrometheusOperatorObjectNames, then: $(Fullname:26), else: $(Fullname:26)-$(Part)}
    values: {replicas: 1, shards: 1}
    when: prometheus.enabled and not prometheus.agentMode
    spec:
      <<: &spec
        replicas: $(.replicas)
        podMetadata: $(.podMetadata)
        resources: $(.resources)
        hostNetwork: $(.hostNetwork)
        priorityClassName: $(.priorityClassName)
        nodeSelector: $(.nodeSelector)
        affinity: $(.affinity)
        tolerations: $(.tolerations)
        topologySpreadConstraints: $(.topologySpreadConstraints)
        volumes: $(.volumes)
        initContainers: $(.initContainers)
        containers: $(.containers)
      shards: $(.shards)
      storage: $(.storageSpec)
      thanos: $(.thanos)
      serviceAccountName:
        first: [$(prometheus.serviceAccount.name), {if: prometheus.serviceAccount.create, then: $(Fullname:26)-$(Part), else: default}]
  - {<<: *prometheus, apiVersion: monitoring.coreos.com/v1alpha1, kind: PrometheusAgent, when: prometheus.enabled and prometheus.agentMode}
  - <<: *prometheus
    part: alertmanager
    prefix: alertmanager.alertmanagerSpec
    kind: Alertmanager
    namespace: {first: [$(alertmanager.namespaceOverride), $(namespaceOverride)]}
    when: alertmanager.enabled
    spec:
      <<: *spec
      storage: $(.storage)
      serviceAccountName:
        first: [$(alertmanager.serviceAccount.name), {if: alertmanager.serviceAccount.create, then: $(Fullname:26)-$(Part), else: default}]
