apiVersion: apps/v1
kind: Deployment
# krm-copied: text=d6d12b comments=587d23 from=../base
# krm-generated: data=PoaB8ughuBXzbiX8V8iXHKcCiUH-y-RFz-md from=ab5af5-748b2f by=include@d4e5ec
metadata:
  name: web
  annotations:
    fn.kpt.dev/generated-by: include:base/Deployment.apps//web
  labels:
    team: tides
  namespace: prod
spec:
  replicas: 3 # enough to try it out
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: proxy
        image: registry.example/proxy:2.1.0
      - name: web
        image: registry.example/web:1.4.0
        envFrom:
        - configMapRef: {name: web-t7gmm8cdg4}
---
apiVersion: v1
kind: Service
# krm-copied: text=143ab4 comments=000000 from=../base
# krm-generated: data=11Irt_PkRM3KDFkoZbg_PJcCyPytWl1QeqQK from=9bdc10-748b2f by=include@d4e5ec
metadata:
  name: web
  annotations:
    fn.kpt.dev/generated-by: include:base/Service//web
  labels:
    team: tides
  namespace: prod
spec:
  selector: {app: web}
  ports:
  - {name: http, port: 80, targetPort: 8080}
