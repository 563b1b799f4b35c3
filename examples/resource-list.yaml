apiVersion: config.kubernetes.io/v1
kind: ResourceList
items:
- # The front of the shop.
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
functionConfig:
  apiVersion: v1
  kind: ConfigMap
  data:
    tier: front
