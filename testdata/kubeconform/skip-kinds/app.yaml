apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app.example/version: 1.10}
spec:
  replicas: "3"
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: null
    ports: [{containerPort: 80.5}, {}]
