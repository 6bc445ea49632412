apiVersion: v1
kind: Secret
metadata:
  name: prod
  namespace: argocd
  labels:
    argocd.argoproj.io/secret-type: cluster
    env: prod
stringData:
  name: prod
  server: https://EXAMPLE.gr7.eu-west-1.eks.amazonaws.com
  config: '{"awsAuthConfig": {"clusterName": "prod"}}'
