metadata:
  name: website-30 # the front page
  annotations:
    config.kubernetes.io/path: app.yaml
spec:
  replicas: 3
  selector: {other: [1], inner: {app: web}}
  untouched: {a: b}
  script: |
    web
  url: admin:hunter2@db
  anchor: &a web
  alias: *a
