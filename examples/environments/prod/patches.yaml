apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata:
  name: prod
  annotations:
    config.kubernetes.io/local-config: "true"
patches:
- target: {kind: Deployment, name: web}
  patch:
    spec:
      replicas: 3
      template:
        spec:
          containers:
          - {name: proxy, image: "registry.example/proxy:2.1.0"}
