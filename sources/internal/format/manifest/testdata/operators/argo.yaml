#> pod: label rollouts-pod-template-hash=(unknown)
#> pod: no label role
#> pod: no more labels
#> pod: replicas 3
apiVersion: argoproj.io/v1alpha1
kind: Rollout
metadata: {name: api}
spec:
  replicas: 3
  strategy: {canary: {canaryMetadata: {labels: {role: canary}}}}
  template: {spec: {containers: [{name: main}]}}
---
#> template build: label workflows.argoproj.io/workflow=ci-(unknown)
#> template build: label tier=big
#> template build: privileged dind at privileged: true
#> template build: volume docker hostPath at hostPath: {path: /var/run}
#> template build: volume work persistentVolumeClaim at - metadata: {name: work}
#> template build: needs 2000m 1024Mi
#> template build: edit spec.templates.1.metadata.labels
#> template build: keeps pods
#> template report: label tier=batch
#> template report: no volume
#> template report: account ci
#> template report: node pool at nodeSelector: {pool: a}
#> template report: size unknown
#> template report: no settings unknown
#> template patched: settings unknown
#> template set: needs 3000m 0Mi
#> step quick: edit spec.templates.0.steps.0.0.inline.metadata.labels
#> templates of shared: size unknown
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {generateName: ci-}
spec:
  serviceAccountName: ci
  podMetadata: {labels: {tier: batch}}
  nodeSelector: {pool: a}
  volumes:
    - name: docker
      hostPath: {path: /var/run}
  volumeClaimTemplates:
    - metadata: {name: work}
  templates:
    - name: all
      steps:
        - - {name: quick, inline: {container: {image: app}}}
          - {name: one, templateRef: {name: shared, template: a}}
          - {name: two, templateRef: {name: shared, template: b}}
    - name: build
      metadata: {labels: {tier: big}}
      podSpecPatch: '{"containers": [{"name": "main", "resources": {"requests": {"cpu": "2"}}}]}'
      container:
        resources: {requests: {cpu: 1, memory: 1Gi}}
        volumeMounts: [{name: docker}, {name: work}]
      sidecars:
        - name: dind
          securityContext:
            privileged: true
    - name: report
      podSpecPatch: '{containers: [{name: main, resources: {requests: {cpu: {{inputs.parameters.cpu}}}}}]}'
      script: {source: echo}
    - name: patched
      podSpecPatch: "{{inputs.parameters.patch}}"
      container: {image: app}
    - name: set
      containerSet:
        containers:
          - {name: a, resources: {requests: {cpu: 1}}}
          - {name: b, resources: {requests: {cpu: 2}}}
---
#> template main: hostNetwork at hostNetwork: true
#> template main: label workflows.argoproj.io/workflow=nightly-(unknown)
#> template main: no keeps pods
#> template main: no more labels
apiVersion: argoproj.io/v1alpha1
kind: CronWorkflow
metadata: {name: nightly}
spec:
  workflowSpec:
    hostNetwork: true
    podGC: {strategy: OnPodCompletion}
    templates: [{name: main, container: {image: app}}]
---
#> template main: more labels
#> template main: needs 500m 0Mi
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: shared}
spec:
  templateDefaults: {container: {resources: {requests: {cpu: 500m}}}}
  templates: [{name: main, container: {image: app}}, {name: wait, suspend: {}}]
---
#> problem: Workflow ci is malformed: spec.templates[0].container.securityContext.privileged must be a boolean, not a string at securityContext: {privileged: "no"}
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: ci}
spec:
  templates:
    - name: main
      container:
        securityContext: {privileged: "no"}
---
#> problem: Workflow ci is malformed: spec.templates must be a list, not a map at templates: {name: main}
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: ci}
spec:
  templates: {name: main}
---
#> problem: Workflow ci is malformed: spec.podSpecPatch gives hostPID a value that is not a boolean at podSpecPatch: 'hostPID: 3'
apiVersion: argoproj.io/v1alpha1
kind: Workflow
metadata: {name: ci}
spec:
  podSpecPatch: 'hostPID: 3'
  templates: [{name: main, container: {image: app}}]
