#> pod: label app.kubernetes.io/name=prometheus
#> pod: label prometheus=main
#> pod: label team=a
#> pod: replicas 6
#> pod: needs 1010m 2098Mi
#> pod: volume prometheus-main-db persistentVolumeClaim at volumeClaimTemplate: {spec: {storageClassName: gp3}}
#> pod: edit spec.podMetadata.labels
apiVersion: monitoring.coreos.com/v1
kind: Prometheus
metadata: {name: main}
spec:
  replicas: 2
  shards: 3
  podMetadata: {labels: {team: a, app.kubernetes.io/name: mine}}
  resources: {requests: {cpu: 500m, memory: 2Gi}}
  containers: [{name: prometheus, resources: {requests: {cpu: 1}}}]
  storage:
    volumeClaimTemplate: {spec: {storageClassName: gp3}}
---
#> pod: daemon
apiVersion: monitoring.coreos.com/v1alpha1
kind: PrometheusAgent
metadata: {name: main}
spec: {mode: DaemonSet}
---
#> pod: label alertmanager=main
#> pod: needs 10m 250Mi
#> pod: no volume
apiVersion: monitoring.coreos.com/v1
kind: Alertmanager
metadata: {name: main}
spec: {storage: {emptyDir: {}}}
---
#> pod: label thanos-ruler=main
apiVersion: monitoring.coreos.com/v1
kind: ThanosRuler
metadata: {name: main}
spec: {}
