apiVersion: v1
kind: Service
metadata:
  name: web
  lables: {}
spec:
  ports: [{port: 80, target: 80, nmae: http}]
