#> pod: label app.kubernetes.io/instance=obs.traces
#> pod: label app.kubernetes.io/name=traces-collector
#> pod: account traces-collector
#> pod: replicas 1 to 4
#> pod: uses 4317 at - {name: otlp, port: 4317, hostPort: 4317}
#> pod: no edit
#> target allocator: label app.kubernetes.io/component=opentelemetry-targetallocator
apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata: {name: traces, namespace: obs}
spec:
  autoscaler: {maxReplicas: 4}
  targetAllocator: {enabled: true}
  ports:
    - {name: otlp, port: 4317, hostPort: 4317}
---
#> pod: daemon
apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata: {name: logs}
spec: {mode: daemonset}
---
# A sidecar is no pod.
apiVersion: opentelemetry.io/v1beta1
kind: OpenTelemetryCollector
metadata: {name: side}
spec: {mode: sidecar}
