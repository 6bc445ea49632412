publishers: [https://kubernetes-sigs.github.io/metrics-server]
versions: [3.8.0, 3.13.1]
addon:
  namespace: kube-system
  fixed: {nameOverride: "", fullnameOverride: metrics-server, containerPort: 10251}
values:
  replicas: 1
  serviceAccount: {create: true}
  containerPort: {if: version >=3.10.0, then: 10250, else: 4443}
  resources: {if: version >=3.11.0, then: {requests: {cpu: 100m, memory: 200Mi}}}
  addonResizer:
    resources: {requests: {cpu: 40m, memory: 25Mi}, limits: {cpu: 40m, memory: 25Mi}}
only:
  addonResizer.enabled: ">=3.9.0"
  addonResizer.securityContext: ">=3.12.0"
  tmpVolume: ">=3.12.0"
  topologySpreadConstraints: ">=3.8.3"
workloads:
  - name: $(Fullname)
    replicas: $(replicas)
    labels:
      merge: [{app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release)}, $(podLabels)]
    objectLabels: $(commonLabels)
    annotations: $(podAnnotations)
    serviceAccountName:
      first: [$(serviceAccount.name), {if: serviceAccount.create, then: $(Fullname), else: default}]
    hostNetwork: {if: hostNetwork.enabled, then: true}
    nodeSelector: $(nodeSelector)
    affinity: $(affinity)
    tolerations: $(tolerations)
    topologySpreadConstraints: $(topologySpreadConstraints)
    priorityClassName: $(priorityClassName)
    volumes: [{if: tmpVolume, then: {merge: [{name: tmp}, $(tmpVolume)]}}, $(extraVolumes)]
    containers:
      - name: metrics-server
        ports:
          - containerPort:
              if: containerPort = 10250 and args has secure-port
              then: {unknown: args may move it from containerPort}
              else:
                if: containerPort = 10250 and defaultArgs has secure-port
                then: {unknown: defaultArgs may move it from containerPort}
                else: $(containerPort)
        resources: $(resources)
        securityContext: $(securityContext)
      - if: addonResizer.enabled
        then: {name: metrics-server-nanny, resources: $(addonResizer.resources), securityContext: $(addonResizer.securityContext)}
    service:
      metadata: {annotations: $(service.annotations)}
      spec: {type: $(service.type), selector: {app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Release)}}
