#> pod: label app.kubernetes.io/component=runner
#> pod: label actions.github.com/scale-set-namespace=ci
#> pod: label team=a
#> pod: replicas 1 to 5
apiVersion: actions.github.com/v1alpha1
kind: AutoscalingRunnerSet
metadata: {name: builders, namespace: ci, labels: {team: a, app.kubernetes.io/component: autoscaling-runner-set}}
spec:
  minRunners: 1
  maxRunners: 5
  template: {spec: {containers: [{name: runner}]}}
---
#> pod: privileged docker at spec:
#> pod: needs 3000m 0Mi
#> pod: label runner-deployment-name=builders
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerDeployment
metadata: {name: builders}
spec:
  template:
    spec:
      resources: {requests: {cpu: 1}}
      dockerdContainerResources: {requests: {cpu: 2}}
---
#> pod: no privileged
#> pod: no settings unknown
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerDeployment
metadata: {name: builders}
spec: {template: {spec: {dockerEnabled: false}}}
---
#> pod: no privileged
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerDeployment
metadata: {name: builders}
spec: {template: {spec: {containerMode: kubernetes}}}
---
#> pod: no privileged
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerDeployment
metadata: {name: builders}
spec: {template: {spec: {securityContext: {seLinuxOptions: {level: s0}}}}}
---
#> pod: no privileged
#> pod: settings unknown
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerDeployment
metadata: {name: builders}
spec: {template: {spec: {dockerEnabled: "${DOCKER}"}}}
---
#> doubt: RunnerDeployment builders has no pod template, as if it were a patch
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerDeployment
metadata: {name: builders}
spec: {replicas: 3}
---
#> pod: privileged runner at dockerdWithinRunnerContainer: true
#> pod: no privileged docker
apiVersion: actions.summerwind.dev/v1alpha1
kind: RunnerSet
metadata: {name: builders}
spec:
  dockerdWithinRunnerContainer: true
  template: {metadata: {labels: {app: a}}}
