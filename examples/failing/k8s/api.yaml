apiVersion: apps/v1
kind: Deployment
metadata:
  name: api
  namespace: shop
spec:
  selector:
    matchLabels:
      app: api
  template:
    metadata:
      labels:
        app: api
        compute: fargate
        tier: web
    spec:
      containers:
        - name: api
          image: example.com/shop/api:1.8.2
          resources:
            requests: {cpu: 250m, memory: 256Mi}
