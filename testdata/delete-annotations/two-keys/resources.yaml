apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  annotations:
    draft: "true"
    owner: tides # stays
    example.org/reviewer: ops
spec:
  template:
    metadata:
      annotations: {draft: "true"}
---
apiVersion: v1
kind: Service
metadata:
  name: web
  annotations:
    draft: "true"
