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
          - list:
              elements:
                - service: api
                - service: web
  template:
    metadata:
      name: "{{ .service }}-{{ .name }}"
    spec:
      project: default
      destination:
        server: "{{ .server }}"
        namespace: shop
      source:
        repoURL: https://example.com/fargatelint.git
        path: charts/service
        helm:
          releaseName: "{{ .service }}"
          valueFiles:
            - "../../services/{{ .service }}/{{ .metadata.labels.env }}.yaml"
