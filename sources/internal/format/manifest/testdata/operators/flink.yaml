#> jobmanager: needs 500m 2048Mi
#> jobmanager: label component=jobmanager
#> jobmanager: label type=flink-native-kubernetes
#> jobmanager: no privileged
#> jobmanager: edit spec.jobManager.podTemplate.metadata.labels
#> taskmanager: needs 2000m 4096Mi
#> taskmanager: replicas 3
#> taskmanager: label tier=stream
#> taskmanager: label pool=spot
#> taskmanager: privileged flink-main-container at - securityContext: {privileged: true}
#> taskmanager: no completes
apiVersion: flink.apache.org/v1beta1
kind: FlinkDeployment
metadata: {name: clicks}
spec:
  flinkConfiguration:
    taskmanager: {numberOfTaskSlots: "2"}
    kubernetes.taskmanager.labels: pool:spot,a:b
  job: {parallelism: 5}
  podTemplate:
    metadata: {labels: {tier: stream}}
    spec: {containers: [{name: flink-main-container}]}
  jobManager:
    resources: {requests: {cpu: 500m, memory: 2048m}}
  taskManager:
    resource: {memory: 4Gi}
    podTemplate:
      spec:
        containers:
          - securityContext: {privileged: true}
