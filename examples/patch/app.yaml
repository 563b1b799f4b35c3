apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1 # one for each zone
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: nginx:1.27
        args: [--port=80]
