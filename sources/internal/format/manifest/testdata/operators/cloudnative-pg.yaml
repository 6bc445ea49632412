#> pod: label cnpg.io/cluster=db
#> pod: label team=a
#> pod: replicas 3
#> pod: volume pgdata persistentVolumeClaim at storage: {size: 1Gi}
#> pod: volume pg-wal persistentVolumeClaim at walStorage: {size: 1Gi, storageClass: gp3}
#> pod: node pool at affinity: {nodeSelector: {pool: db}}
apiVersion: postgresql.cnpg.io/v1
kind: Cluster
metadata: {name: db}
spec:
  instances: 3
  inheritedMetadata: {labels: {team: a}}
  affinity: {nodeSelector: {pool: db}}
  storage: {size: 1Gi}
  walStorage: {size: 1Gi, storageClass: gp3}
---
# Another project's Cluster is not this one.
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: {name: db}
spec: {}
