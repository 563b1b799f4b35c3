apiVersion: apps/v1
kind: Deployment
metadata:
  name: web # the front
  namespace: shop
spec:
  replicas: 1 # one for each zone
  template:
    spec:
      initContainers:
      - {name: first, image: a}
      - {name: second, image: b}
      containers:
      - name: app
        image: app:1
        args: [-v, a]
        ports:
        - containerPort: 80
        env:
        # Read at the start.
        - {name: MODE, value: slow}
        - {name: TWICE, value: ""}
        - {name: TWICE, value: b}
      volumes:
      - name: data
        configMap: {name: settings}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: settings
  namespace: shop
data: {level: low}
