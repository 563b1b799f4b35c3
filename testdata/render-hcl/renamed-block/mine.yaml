apiVersion: v1
kind: Queue
metadata:
  name: orders # stays
  annotations:
    fn.kpt.dev/generated-by: render-hcl:gen/old
mode: on
