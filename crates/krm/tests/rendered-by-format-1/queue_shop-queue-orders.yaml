apiVersion: mq.example.org/v1
kind: Queue
metadata:
  name: shop-queue-orders
  annotations:
    hcl.fn.crossplane.io/collection-base-name: queue
    fn.kpt.dev/generated-by: render-hcl:queues/queue-orders
spec:
  host: mq.internal
  topic: orders
