#> head: label ray.io/node-type=head
#> head: label ray.io/cluster=train
#> head: needs 1500m 512Mi
#> workers gpu: label ray.io/group=gpu
#> workers gpu: label app.kubernetes.io/name=mine
#> workers gpu: replicas 2 to 8
#> workers gpu: edit spec.workerGroupSpecs.0.template.metadata.labels
apiVersion: ray.io/v1
kind: RayCluster
metadata: {name: train}
spec:
  enableInTreeAutoscaling: true
  headGroupSpec:
    template: {spec: {containers: [{name: head, resources: {limits: {cpu: 1}}}]}}
  workerGroupSpecs:
    - groupName: gpu
      minReplicas: 1
      maxReplicas: 4
      numOfHosts: 2
      template:
        metadata: {labels: {ray.io/group: other, app.kubernetes.io/name: mine}}
        spec: {containers: [{name: worker}]}
---
#> head: completes
#> head: label ray.io/cluster=once-(unknown)
#> submitter: needs 500m 200Mi
#> submitter: no label ray.io
#> submitter: no edit
apiVersion: ray.io/v1
kind: RayJob
metadata: {name: once}
spec:
  shutdownAfterJobFinishes: true
  rayClusterSpec: {headGroupSpec: {template: {spec: {containers: [{name: head}]}}}}
---
#> head: no completes
#> head: edit spec.rayClusterConfig.headGroupSpec.template.metadata.labels
apiVersion: ray.io/v1
kind: RayService
metadata: {name: serve}
spec:
  rayClusterConfig: {headGroupSpec: {template: {spec: {containers: [{name: head}]}}}}
