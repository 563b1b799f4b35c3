apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: web
    image: nginx:1.27
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: notes
  annotations:
    config.kubernetes.io/local-config: "true"
