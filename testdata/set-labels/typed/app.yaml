apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: &labels
    app: web
spec:
  selector:
    matchLabels: *labels
  template:
    metadata:
      labels: *labels
---
apiVersion: clay.example/v1
kind: Kiln
metadata: {name: k}
spec:
  shelves:
  - height: 2
