apiVersion: v1
kind: Service
metadata:
  name: db
spec:
  ports:
  - {name: sql, port: 5433}
---
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: web
    image: nginx:1.27
    env:
    - name: DB
      value: db:5432 # follows the Service
