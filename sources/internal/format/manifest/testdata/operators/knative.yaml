#> pod: label serving.knative.dev/service=hello
#> pod: label app=hello-(unknown)
#> pod: needs 1025m 0Mi
#> pod: replicas 2 to 7
apiVersion: serving.knative.dev/v1
kind: Service
metadata: {name: hello}
spec:
  template:
    metadata: {annotations: {autoscaling.knative.dev/min-scale: "2", autoscaling.knative.dev/max-scale: "7"}}
    spec: {containers: [{resources: {requests: {cpu: 1}}}]}
---
#> pod: label app=mine
#> pod: no label serving.knative.dev/service
#> pod: replicas 0 to -1
apiVersion: serving.knative.dev/v1
kind: Configuration
metadata: {name: hello}
spec:
  template: {metadata: {labels: {app: mine}}, spec: {containers: [{image: app}]}}
