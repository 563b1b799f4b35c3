apiVersion: v1
kind: ConfigMap
metadata:
  name: config
data:
  skip_kinds: deployment, apps/v1/Deployment , Pod
