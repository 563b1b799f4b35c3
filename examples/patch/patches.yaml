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
          - name: app
          - {name: proxy, image: "envoy:1.32"}
- target: {kind: Deployment, name: web}
  patch:
  - {op: add, path: "/spec/template/spec/containers/[name=app]/args/-", value: --verbose}
