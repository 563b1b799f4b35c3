apiVersion: example.org/v1
kind: Shop
metadata:
  name: shop
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  queues: [orders, refunds]
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: broker
data:
  host: mq.internal
