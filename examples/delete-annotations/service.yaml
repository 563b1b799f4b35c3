apiVersion: v1
kind: Service
metadata:
  name: web
  annotations:
    draft: "true"
    owner: tides
spec:
  ports:
  - port: 80
