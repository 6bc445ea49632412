replicas: 1
requests:
  cpu: 250m
  memory: 256Mi
