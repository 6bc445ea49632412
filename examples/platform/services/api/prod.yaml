replicas: 3
requests:
  cpu: "1"
  memory: 1792Mi
