apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      app: {{ .Release.Name }}
  template:
    metadata:
      labels:
        app: {{ .Release.Name }}
    spec:
      containers:
        - name: main
          image: example.com/{{ .Release.Name }}:1.0.0
          resources:
            requests: {{ toJson .Values.requests }}
            limits: {{ toJson .Values.requests }}
