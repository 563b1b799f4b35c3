apiVersion: v1
kind: ConfigMap
metadata:
  name: config
data:
  schema_location: https://schemas.example/k8s
