publishers: [https://aws.github.io/eks-charts]
versions: [0.1.18, 0.2.0]
except: "0.1.20" # Helm does not render it
workloads:
  - kind: DaemonSet
    name: $(Fullname)
    namespace: $(global.namespaceOverride)
    labels: {app.kubernetes.io/name: $(Name), app.kubernetes.io/instance: $(Fullname)}
    annotations: $(annotations)
    serviceAccountName: {first: [$(serviceAccount.name), $(Fullname)]}
    nodeSelector: $(nodeSelector)
    affinity: $(affinity)
    tolerations: $(tolerations)
    containers: [{name: $(Chart)}]
