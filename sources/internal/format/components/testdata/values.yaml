# Values with which each description is held against its chart, besides those that charts_test.go makes for
# every workload. "always" is what the chart requires.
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
    - controller: {healthProbe: {port: 10250}}
metrics-server:
  prefixes: [addonResizer]
  cases:
    - {containerPort: 10251, hostNetwork: {enabled: true}, commonLabels: {extra: a}, addonResizer: {enabled: true}}
    - {containerPort: 10250, resources: {requests: null, limits: {cpu: 1}}}
external-dns:
  cases:
    - {commonLabels: {extra: a}}
    - provider: {name: webhook, webhook: {image: {repository: a, tag: b}, resources: {requests: {cpu: 1}}, securityContext: {privileged: true}}}
cert-manager:
  cases:
    - {global: {commonLabels: {extra: a}, nodeSelector: {pool: b, kubernetes.io/os: windows}}, namespace: other, webhook: {securePort: 10260}}
    - webhook: {config: {apiVersion: webhook.config.cert-manager.io/v1alpha1, kind: WebhookConfiguration, securePort: 10260}}
      cainjector: {enabled: false}
      startupapicheck: {enabled: false}
external-secrets:
  always: {installCRDs: false}
  cases:
    - {commonLabels: {extra: a}, global: {podLabels: {global: b}}, webhook: {port: 9443, podLabels: {own: c}}}
    - {webhook: {create: false}, createOperator: false}
    - {webhook: {certManager: {enabled: true}}, securityContext: {enabled: false, privileged: true}}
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
