apiVersion: example.org/v1
kind: Kiln
metadata: {name: main}
---
apiVersion: apps/v1beta1
kind: Deployment
metadata: {name: main}
