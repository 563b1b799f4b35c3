apiVersion: v1
kind: Service
metadata:
  name: web # the front
---
apiVersion: v1
kind: Service
metadata:
  name: db
  labels: {owner: nobody}
