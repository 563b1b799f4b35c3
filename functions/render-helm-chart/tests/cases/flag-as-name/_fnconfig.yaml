apiVersion: v1
kind: ConfigMap
metadata: {name: charts}
data: {name: web, releaseName: --debug}
