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
---
apiVersion: v1
kind: Secret
metadata:
  name: pin
stringData: {pin: 4711}
---
metadata:
  name: nothing
