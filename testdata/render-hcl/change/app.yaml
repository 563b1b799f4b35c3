# The busiest queue.
apiVersion: v1
kind: Queue
metadata:
  name: orders
  annotations:
    fn.kpt.dev/generated-by: render-hcl:gen/orders
spec:
  size: 1   # grows in December
  old: true # goes
  mode: 'fifo'
