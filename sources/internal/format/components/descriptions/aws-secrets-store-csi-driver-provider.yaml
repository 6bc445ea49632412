addon:
  chart: secrets-store-csi-driver-provider-aws
  numberedAsChart: true
  namespace: aws-secrets-manager
  # An add-on runs no Helm hook.
  fixed:
    fullnameOverride: aws-secrets-store-csi-driver-provider
    secrets-store-csi-driver: {fullnameOverride: secrets-store-csi-driver, linux: {crds: {enabled: false}}}
