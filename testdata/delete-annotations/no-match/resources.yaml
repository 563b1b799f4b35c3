apiVersion: v1
kind: Service
metadata:
  name: web
  annotations:
    draft: "true"
