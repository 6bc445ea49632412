#> pod: needs 1500m 0Mi
#> pod: privileged step-build at securityContext: {privileged: true}
#> pod: label tekton.dev/task=image
#> pod: more labels
apiVersion: tekton.dev/v1
kind: Task
metadata: {name: image}
spec:
  stepTemplate: {computeResources: {requests: {cpu: 500m}}}
  steps:
    - name: build
      computeResources: {requests: {cpu: 1}}
      securityContext: {privileged: true}
    - image: app
---
#> pod: needs 2000m 0Mi
#> pod: label tekton.dev/taskRun=once
#> pod: annotation eks.amazonaws.com/compute-type=ec2
#> pod: no more labels
apiVersion: tekton.dev/v1
kind: TaskRun
metadata: {name: once, annotations: {eks.amazonaws.com/compute-type: ec2}}
spec:
  computeResources: {requests: {cpu: 2}}
  taskSpec: {steps: [{name: a}, {name: b}]}
---
#> task image: size unknown
#> task image: no edit
#> task tell: label tekton.dev/pipeline=ci
#> task tell: edit spec.finally.0.taskSpec.metadata.labels
apiVersion: tekton.dev/v1
kind: Pipeline
metadata: {name: ci}
spec:
  tasks:
    - {name: image, taskRef: {name: image}}
    - {name: approve, taskRef: {apiVersion: example.com/v1, kind: Approval}}
  finally: [{name: tell, taskSpec: {steps: [{name: a}]}}]
---
#> task a: volume source persistentVolumeClaim at volumeClaimTemplate: {spec: {storageClassName: gp3}}
#> task a: no hostNetwork
#> task b: no volume
#> task b: hostNetwork at podTemplate: {hostNetwork: true}
apiVersion: tekton.dev/v1
kind: PipelineRun
metadata: {name: run}
spec:
  workspaces:
    - name: source
      volumeClaimTemplate: {spec: {storageClassName: gp3}}
  taskRunSpecs:
    - pipelineTaskName: b
      podTemplate: {hostNetwork: true}
  pipelineSpec:
    tasks:
      - {name: a, workspaces: [{name: code, workspace: source}], taskSpec: {steps: [{name: a}]}}
      - {name: b, taskSpec: {steps: [{name: a}]}}
---
#> pod: label tekton.dev/pipeline=ci
#> pod: size unknown
apiVersion: tekton.dev/v1
kind: PipelineRun
metadata: {name: run}
spec:
  pipelineRef: {name: ci}
