#> pod: label scaledjob.keda.sh/name=thumbs
#> pod: label job-name=thumbs-(unknown)
#> pod: no label team
#> pod: replicas 0 to 20
#> pod: completes
#> pod: keeps pods
#> pod: edit spec.jobTargetRef.template.metadata.labels
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: thumbs, labels: {team: a}}
spec:
  maxReplicaCount: 10
  jobTargetRef:
    parallelism: 2
    template: {spec: {containers: [{name: worker}]}}
---
#> doubt: ScaledJob thumbs has no pod template, as if it were a patch
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: thumbs}
spec: {maxReplicaCount: 10}
---
#> pod: replicas -1 to -1
apiVersion: keda.sh/v1alpha1
kind: ScaledJob
metadata: {name: thumbs}
spec:
  maxReplicaCount: MOST_JOBS
  jobTargetRef: {template: {spec: {containers: [{name: worker}]}}}
