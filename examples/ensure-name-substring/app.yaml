apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  serviceAccountName: web
  containers:
  - name: web
    image: nginx:1.27
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: web
