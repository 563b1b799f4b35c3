apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata:
  name: staging
  annotations:
    config.kubernetes.io/local-config: "true"
patches:
- target: {kind: Deployment, name: web}
  patch:
    spec:
      replicas: 2
