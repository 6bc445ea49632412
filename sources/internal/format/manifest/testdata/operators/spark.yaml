# The overhead is 10% of the heap, and at least 384 MiB.
#> driver: needs 1000m 896Mi
#> driver: label spark-role=driver
#> driver: label team=etl
#> driver: no label kueue
#> driver: no volume
#> driver: keeps pods
#> executor: needs 1500m 11264Mi
#> executor: replicas 4
#> executor: label pool=spot
#> executor: account spark
#> executor: uses nvidia.com/gpu at quantity: 1
#> executor: volume scratch hostPath at hostPath: {path: /mnt}
#> executor: volume local persistentVolumeClaim at spark.kubernetes.executor.volumes.persistentVolumeClaim.local.options.claimName: OnDemand
#> executor: edit spec.executor.labels
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: daily, labels: {team: etl, kueue.x-k8s.io/queue-name: a}}
spec:
  type: Scala
  sparkConf:
    spark.kubernetes.executor.label.pool: spot
    spark.kubernetes.executor.volumes.persistentVolumeClaim.local.options.claimName: OnDemand
  volumes:
    - name: scratch
      hostPath: {path: /mnt}
  driver: {memory: 512m, serviceAccount: spark}
  executor:
    instances: 4
    cores: 2
    coreRequest: 1500m
    memory: 10g
    volumeMounts: [{name: scratch}]
    gpu:
      name: nvidia.com/gpu
      quantity: 1
---
# Off the JVM it is 40%.
#> driver: needs 1000m 1433Mi
#> driver: label sparkoperator.k8s.io/scheduled-app-name=hourly
#> driver: settings unknown
#> executor: needs 1000m 3584Mi
#> executor: replicas 2 to 9
#> executor: no settings unknown
apiVersion: sparkoperator.k8s.io/v1beta2
kind: ScheduledSparkApplication
metadata: {name: hourly}
spec:
  template:
    type: Python
    sparkConf: {spark.executor.pyspark.memory: "512"}
    dynamicAllocation: {enabled: true, minExecutors: 2, maxExecutors: 9}
    driver: {hostNetwork: "${HOST}"}
    executor: {memory: 2g, memoryOverhead: "1024"}
---
#> driver: size unknown
#> driver: settings unknown
#> driver: more labels
#> executor: needs 1000m 1408Mi
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: daily}
spec:
  sparkConf: {spark.kubernetes.driver.podTemplateFile: /driver.yaml}
---
#> problem: SparkApplication daily is malformed: spec.driver.memory must be an amount of memory such as 512m or 2g, not a string at driver: {memory: lots}
apiVersion: sparkoperator.k8s.io/v1beta2
kind: SparkApplication
metadata: {name: daily}
spec:
  driver: {memory: lots}
