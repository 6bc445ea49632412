//go:build linux

package main

import (
	"fmt"
	"path/filepath"
	"strings"
)

// An estate is an ordinary large repository of one shape.

const serviceText = `apiVersion: apps/v1
kind: Deployment
metadata: {name: %[1]s, namespace: %[2]s}
spec:
  replicas: 2
  selector:
    matchLabels: {app: %[1]s}
  template:
    metadata:
      labels: {app: %[1]s}
    spec:
      containers:
        - name: main
          image: registry.example.com/%[1]s:%[3]d
          resources:
            requests: {cpu: 250m, memory: 256Mi}
          env:
%[4]s---
apiVersion: v1
kind: Service
metadata: {name: %[1]s, namespace: %[2]s}
spec: {selector: {app: %[1]s}, ports: [{port: 80}]}
`

var chartFiles = map[string]string{
	"Chart.yaml":            "{apiVersion: v2, name: service, version: 1.0.0}\n",
	"values.yaml":           "tag: latest\nenv: {}\nresources:\n  requests: {cpu: 250m, memory: 256Mi}\n",
	"templates/_labels.tpl": `{{ define "labels" }}{app: {{ .Chart.Name }}, release: {{ .Release.Name }}}{{ end }}`,
	"templates/settings.yaml": `apiVersion: v1
kind: ConfigMap
metadata: {name: {{ .Release.Name }}}
data: {{ toYaml .Values.env | nindent 2 }}
`,
	"templates/service.yaml": `apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }}}
spec: {selector: {{ include "labels" . }}, ports: [{port: 80}]}
`,
	"templates/deployment.yaml": `apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }}}
spec:
  replicas: 2
  selector:
    matchLabels: {{ include "labels" . }}
  template:
    metadata:
      labels: {{ include "labels" . }}
      annotations:
        checksum: {{ include (print .Template.BasePath "/settings.yaml") . | sha256sum | quote }}
    spec:
      containers:
        - name: main
          image: registry.example.com/service:{{ .Values.tag }}
          resources: {{ toYaml .Values.resources | nindent 12 }}
          env:
          {{- range $name, $value := .Values.env }}
            - {name: {{ $name }}, value: {{ quote $value }}}
          {{- end }}
`,
}

const applicationText = `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: app-%[1]d, namespace: argocd}
spec:
  destination: {name: prod, namespace: team-%[2]d}
  source: {path: chart, helm: {valueFiles: [../values/app-%[1]d.yaml]}}
`

const helmReleaseText = `apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: app-%[1]d, namespace: team-%[2]d}
spec:
  chart:
    spec: {chart: ./chart, sourceRef: {kind: GitRepository, name: flux-system}}
  values:
    tag: ${TAG}
    env: {REGION: "${REGION}", CLUSTER: "${CLUSTER}", HOST: "app-%[1]d.${DOMAIN}"}
`

const fluxText = `apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: releases, namespace: flux-system}
spec:
  path: ./releases
  sourceRef: {kind: GitRepository, name: flux-system}
  postBuild: {substituteFrom: [{kind: ConfigMap, name: settings}]}
`

const tenantText = `resources: [../../base]
namespace: team-%[1]d
replicas: [{name: api, count: 3}]
configMapGenerator: [{name: settings, literals: [TENANT=t%[1]d]}]
`

const teams = 40

// lines repeats a line that has one verb, with the numbers from 0.
func lines(count int, line string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, line, i)
	}
	return text.String()
}

func writeService(dir, name, namespace string, version int) {
	env := lines(12, "            - name: SETTING_%[1]d\n              value: v%[1]d\n")
	writeText(filepath.Join(dir, name+".yaml"), fmt.Sprintf(serviceText, name, namespace, version, env))
}

func writeServices(dir string, count int) {
	for i := range count {
		writeService(filepath.Join(dir, "k8s"), fmt.Sprint("app-", i), fmt.Sprintf("team-%d-prod", i%12), 1)
	}
}

func writeTeamProfile(dir string) {
	writeText(filepath.Join(dir, "infra/main.tf"), fmt.Sprintf(profileText, "teams", "team-*", ""))
}

func writeChart(dir string) {
	writeTeamProfile(dir)
	for name, text := range chartFiles {
		writeText(filepath.Join(dir, "chart", name), text)
	}
}

func writeArgoApplications(dir string, count int) {
	writeChart(dir)
	for i := range count {
		name := fmt.Sprintf("app-%d.yaml", i)
		writeText(filepath.Join(dir, "values", name), fmt.Sprintf("tag: v%d\nenv:\n", i)+lines(20, "  SETTING_%[1]d: v%[1]d\n"))
		writeText(filepath.Join(dir, "argocd", name), fmt.Sprintf(applicationText, i, i%teams))
	}
}

func writeFluxReleases(dir string, count int) {
	writeChart(dir)
	writeText(filepath.Join(dir, "clusters/prod/releases.yaml"), fluxText)
	for i := range count {
		writeText(filepath.Join(dir, "releases", fmt.Sprintf("app-%d.yaml", i)), fmt.Sprintf(helmReleaseText, i, i%teams))
	}
}

func writeTenants(dir string, count int) {
	writeTeamProfile(dir)
	for _, name := range []string{"api", "web", "worker"} {
		writeService(filepath.Join(dir, "base"), name, "default", 1)
	}
	writeText(filepath.Join(dir, "base/kustomization.yaml"), "resources: [api.yaml, web.yaml, worker.yaml]\n")
	for i := range count {
		writeText(filepath.Join(dir, "tenants", fmt.Sprint(i), "kustomization.yaml"), fmt.Sprintf(tenantText, i))
	}
}

func writeRootsAndServices(dir string, roots int) {
	writeRoots(dir, roots)
	writeServices(dir, 200)
}

// writeUnrelated writes the source of some programs, of which a fifth is JSON or YAML.
func writeUnrelated(dir string, files int) {
	writeTeamProfile(dir)
	writeServices(dir, 50)
	extensions := []string{"ts", "ts", "ts", "go", "go", "py", "md", "css", "json", "yaml"}
	for i := range files {
		extension, text := extensions[i%len(extensions)], lines(20, "// line %d\n")
		switch extension {
		case "json":
			text = "{\n" + lines(100, " \"key%d\": \"some text\",\n") + fmt.Sprintf(" \"id\": %d\n}\n", i)
		case "yaml":
			text = lines(100, "key%d: some text\n") + fmt.Sprintf("id: %d\n", i)
		}
		writeText(filepath.Join(dir, fmt.Sprintf("src/%d/%d/%d.%s", i/500, i/20, i, extension)), text)
	}
}
