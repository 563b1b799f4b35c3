apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
  annotations:
    config.kubernetes.io/target-path: app.yaml
