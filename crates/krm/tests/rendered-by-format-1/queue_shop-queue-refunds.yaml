apiVersion: mq.example.org/v1
kind: Queue
metadata:
  name: shop-queue-refunds
  annotations:
    hcl.fn.crossplane.io/collection-base-name: queue
    fn.kpt.dev/generated-by: render-hcl:queues/queue-refunds
spec:
  host: mq.internal
  topic: refunds
