# One application for each service and each cluster.
apiVersion: argoproj.io/v1alpha1
kind: ApplicationSet
metadata:
  name: services
  namespace: argocd
spec:
  goTemplate: true
  generators:
    - matrix:
        generators:
          - clusters:
              selector:
                matchLabels:
                  argocd.argoproj.io/secret-type: cluster
          - git:
              repoURL: https://example.com/fargatelint.git
              revision: HEAD
              files:
                - path: "**/services/*/prod.yaml"
  template:
    metadata:
      name: "{{ .path.basename }}-{{ .name }}"
    spec:
      project: default
      destination:
        server: "{{ .server }}"
        namespace: shop
      source:
        repoURL: https://example.com/fargatelint.git
        path: "{{ .path.path }}/../../charts/service"
        helm:
          releaseName: "{{ .path.basename }}"
          valueFiles:
            - "../../services/{{ .path.basename }}/{{ .metadata.labels.env }}.yaml"
