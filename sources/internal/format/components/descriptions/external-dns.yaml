publishers: [https://kubernetes-sigs.github.io/external-dns]
versions: [1.7.0, 1.21.1]
addon:
  namespace: external-dns
  serviceAccount: serviceAccount
  fixed: {serviceAccount: {name: external-dns}}
values: {serviceAccount: {create: true}}
only:
  namespaceOverride: ">=1.21.0"
  initContainers: ">=1.13.1"
  extraContainers: ">=1.14.5"
  provider.name: ">=1.14.0"
  provider.webhook.resources: ">=1.15.0"
  affinity: "!=1.15.1"
  topologySpreadConstraints: ">=1.8.0"
workloads:
  - name: $(Fullname)
    namespace: $(namespaceOverride)
    labels:
      merge: [{app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release)}, $(podLabels)]
    objectLabels: $(commonLabels)
    annotations: $(podAnnotations)
    serviceAccountName:
      first: [$(serviceAccount.name), {if: serviceAccount.create, then: $(Fullname), else: default}]
    nodeSelector: $(nodeSelector)
    affinity: $(affinity)
    tolerations: $(tolerations)
    topologySpreadConstraints: $(topologySpreadConstraints)
    priorityClassName: $(priorityClassName)
    volumes: $(extraVolumes)
    initContainers: $(initContainers)
    containers:
      - $(extraContainers)
      - {name: external-dns, ports: [{containerPort: 7979}], resources: $(resources), securityContext: $(securityContext)}
      - if: provider.name = webhook
        then: {name: webhook, resources: $(provider.webhook.resources), securityContext: $(provider.webhook.securityContext)}
