# Values with which each description is held against its chart, besides those that charts_test.go makes for
# every workload. "always" is what the chart requires, "prefixes" are more places to set every value at, and
# "every" corrects those values. After a change here, renew the record.
aws-load-balancer-controller:
  always: {clusterName: prod}
  cases:
    - {vpcId: vpc-1, additionalLabels: {extra: a}, webhookBindPort: 10250, envSecretName: keys}
    - {vpcTags: {Name: prod}, autoscaling: {enabled: true, maxReplicas: 4}, metricsBindAddr: ":10250", env: {AWS_ACCESS_KEY_ID: a}}
karpenter:
  always: {settings: {clusterName: prod, aws: {clusterName: prod}}}
  prefixes: [controller]
  cases:
    - additionalLabels: {extra: a}
      controller: {containerName: main, metrics: {port: 10250}, env: [{name: AWS_ACCESS_KEY_ID, value: a}], sidecarContainer: [{name: side}]}
    - {controller: {healthProbe: {port: 10250}}, dnsPolicy: None}
metrics-server:
  every: {hostNetwork: {enabled: true}}
  prefixes: [addonResizer]
  cases:
    - {containerPort: 10251, hostNetwork: {enabled: true}, commonLabels: {extra: a}, addonResizer: {enabled: true}}
    - {containerPort: 10250, resources: {requests: null, limits: {cpu: 1}}, tmpVolume: {emptyDir: null, hostPath: {path: /a}}}
external-dns:
  cases:
    - {commonLabels: {extra: a}}
    - provider: {name: webhook, webhook: {image: {repository: a, tag: b}, resources: {requests: {cpu: 1}}, securityContext: {privileged: true}}}
cert-manager:
  cases:
    - {global: {commonLabels: {extra: a}, nodeSelector: {pool: b, kubernetes.io/os: windows}}, namespace: other, webhook: {securePort: 10260, serviceType: LoadBalancer}}
    - webhook: {config: {apiVersion: webhook.config.cert-manager.io/v1alpha1, kind: WebhookConfiguration, securePort: 10260}}
      cainjector: {enabled: false}
      startupapicheck: {enabled: false}
external-secrets:
  always: {installCRDs: false}
  cases:
    - {commonLabels: {extra: a}, global: {podLabels: {global: b}}, webhook: {port: 9443, podLabels: {own: c}}}
    - {webhook: {create: false}, createOperator: false}
    - {podSpecExtra: {hostNetwork: true}, webhook: {certManager: {enabled: true}}, securityContext: {enabled: false, privileged: true}}
argo-cd:
  always: {crds: {install: false}}
  prefixes: [redis.exporter, dex.initImage, repoServer.copyutil]
  cases:
    - global:
        additionalLabels: {extra: a}
        affinity: {nodeAffinity: {matchExpressions: [{key: pool, operator: Exists}]}}
      server: {autoscaling: {enabled: true}, replicas: 3, name: web, containerPorts: {server: 10250}}
      controller: {dynamicClusterDistribution: true}
      externalRedis: {host: redis}
      dex: {enabled: false}
      notifications: {enabled: false}
      applicationSet: {enabled: false}
      redis: {enabled: false}
aws-ebs-csi-driver:
  prefixes: [sidecars.provisioner, sidecars.attacher, sidecars.resizer, sidecars.livenessProbe, sidecars.metadataLabeler]
  cases:
    - customLabels: {extra: a}
      sidecars: {snapshotter: {forceEnable: true}}
      controller: {volumeModificationFeature: {enabled: true}, resources: {requests: {cpu: 200m}}}
      node: {enableWindows: true, affinity: {nodeAffinity: null}}
      awsAccessSecret: {name: keys}
    - {nodeComponentOnly: true, node: {tolerateAllTaints: false, enableWindows: false}}
    - node: {enableLinux: false}
aws-efs-csi-driver:
  prefixes: [sidecars.csiProvisioner, sidecars.livenessProbe]
  cases:
    - controller: {name: files, healthPort: 10250, containerSecurityContext: {privileged: false}, resources: {requests: {cpu: 200m}}}
      node: {affinity: {nodeAffinity: null}}
      replicaCount: 5
    - {controller: {create: false}, node: {tolerations: []}}
ingress-nginx:
  prefixes: [controller.admissionWebhooks.createSecretJob, controller.admissionWebhooks.patchWebhookJob]
  cases:
    - commonLabels: {extra: a}
      controller: {hostPort: {enabled: true}, containerPort: {http: 10250}, image: {chroot: true}, service: {type: NodePort}}
    - controller: {kind: DaemonSet, tolerations: [{operator: Exists}], admissionWebhooks: {enabled: false}}
    - controller:
        image: {allowPrivilegeEscalation: false}
        autoscaling: {enabled: true}
        replicaCount: 3
        admissionWebhooks: {certManager: {enabled: true}}
        service: {annotations: {service.beta.kubernetes.io/aws-load-balancer-nlb-target-type: ip}}
prometheus-node-exporter:
  cases:
    - {commonLabels: {extra: a}, releaseLabel: true, affinity: {nodeAffinity: {preferredDuringSchedulingIgnoredDuringExecution: []}}}
    - {tolerations: []}
kube-state-metrics:
  cases:
    - {customLabels: {extra: a}, releaseLabel: true, autosharding: {enabled: true}, service: {port: 10250}, selectorOverride: {app: own}, containers: [{name: side}]}
alertmanager:
  prefixes: [configmapReload]
  cases:
    - {persistence: {storageClass: files}, extraPodConfigs: {hostNetwork: true}}
    - {persistence: {enabled: false}}
prometheus-pushgateway:
  cases:
    - {persistentVolume: {enabled: true, storageClass: "-"}}
    - {persistentVolume: {enabled: true, storageClass: files}, runAsStatefulSet: true}
grafana:
  prefixes: [sidecar, initChownData, downloadDashboards]
  every: {extraContainers: null, extraVolumeMounts: null}
  cases:
    - extraLabels: {extra: a}
      persistence: {enabled: true, storageClassName: files, volumeName: one}
      dashboards: {default: {one: {json: "{}"}}}
      autoscaling: {enabled: true}
      service: {targetPort: 10250}
      sidecar: {resources: {requests: {cpu: 100m}}, alerts: &on {enabled: true}, dashboards: *on, datasources: *on, notifiers: *on, plugins: *on}
    - persistence: {enabled: true, type: sts}
      sidecar:
        alerts: {enabled: true, initAlerts: true}
        dashboards: {enabled: true, initDashboards: true}
        datasources: {enabled: true, initDatasources: true}
        notifiers: {enabled: true, initNotifiers: true}
prometheus:
  prefixes: [configmapReload.prometheus]
  cases:
    - forceNamespace: other
      commonMetaLabels: {extra: a}
      server: {statefulSet: {enabled: true}, persistentVolume: {storageClass: files}, hostPort: 9090}
      alertmanager: &off {enabled: false}
      kube-state-metrics: *off
      prometheus-pushgateway: *off
      prometheus-node-exporter: {tolerations: []}
    - server: {daemonSet: {enabled: true}, persistentVolume: *off, fullnameOverride: own}
      prometheus-node-exporter: *off
kube-prometheus-stack:
  prefixes: [prometheusOperator.admissionWebhooks.createSecretJob]
  cases:
    - commonLabels: {extra: a}
      cleanPrometheusOperatorObjectNames: true
      prometheusOperator: {tls: {internalPort: 10260}, fullnameOverride: own, admissionWebhooks: {certManager: {enabled: true}}}
      prometheus: {agentMode: true, prometheusSpec: {shards: 2, storageSpec: {volumeClaimTemplate: {spec: {storageClassName: files}}}}}
      alertmanager: {namespaceOverride: alerts, alertmanagerSpec: {podMetadata: {labels: {own: a}}, storage: {emptyDir: {medium: Memory}}}}
      grafana: *off
      kubeStateMetrics: *off
      nodeExporter: *off
secrets-store-csi-driver:
  prefixes: [linux.crds]
  cases:
    - {commonLabels: {extra: a}, linux: {crds: *off, tolerations: []}}
secrets-store-csi-driver-provider-aws:
  cases:
    - {commonLabels: {extra: a}, tolerations: [{operator: Exists}], rbac: {serviceAccountName: own}, secrets-store-csi-driver: {install: false}}
aws-for-fluent-bit:
  cases:
    - {global: {namespaceOverride: other}, annotations: {linkerd.io/inject: enabled}, tolerations: [{operator: Exists}]}
fluent-bit:
  prefixes: [hotReload]
  every: {kind: Deployment}
  cases:
    - {tolerations: [{operator: Exists}], nodeSelector: {pool: a}}
    - {kind: Deployment, autoscaling: {enabled: true}, metricsPort: 10250}
amazon-cloudwatch-observability:
  always: {clusterName: prod, region: eu-west-1}
  cases:
    - {tolerations: [], agent: {name: own}, manager: {ports: {containerPort: 10250}}, containerLogs: *off}
    - {manager: {tolerations: []}, agent: {affinity: null}, containerLogs: {fluentBit: {affinity: null}}}
