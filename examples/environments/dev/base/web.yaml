apiVersion: apps/v1
kind: Deployment
# krm-copied: text=d6d12b comments=587d23 from=../base
# krm-generated: data=oQKdo9kaovt8vttzVxRs72HL2t73170DBPy1 from=ab5af5-b64915 by=include@d4e5ec
metadata:
  name: web
  annotations:
    fn.kpt.dev/generated-by: include:base/Deployment.apps//web
  labels:
    team: tides
  namespace: dev
spec:
  replicas: 1 # enough to try it out
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: web
        image: registry.example/web:1.4.0
        envFrom:
        - configMapRef: {name: web-t7gmm8cdg4}
---
apiVersion: v1
kind: Service
# krm-copied: text=143ab4 comments=000000 from=../base
# krm-generated: data=vIONIZ7_S4GkQLQK1-nZW7-_U03iPQhdJJp6 from=9bdc10-b64915 by=include@d4e5ec
metadata:
  name: web
  annotations:
    fn.kpt.dev/generated-by: include:base/Service//web
  labels:
    team: tides
  namespace: dev
spec:
  selector: {app: web}
  ports:
  - {name: http, port: 80, targetPort: 8080}
