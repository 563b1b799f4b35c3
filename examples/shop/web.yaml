# The front of the shop.
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 2   # one for each zone

  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
        - name: web
          image: 'nginx:1.27'
          ports:
            - containerPort: 8080
          envFrom:
            - configMapRef:
                name: web-settings # gains a hash, so that a change rolls out
---
apiVersion: v1
kind: Service
metadata:
  name: web
spec:
  selector:
    app: web
  ports:
    - name: http
      port: 80
      targetPort: 80 # follows the container
