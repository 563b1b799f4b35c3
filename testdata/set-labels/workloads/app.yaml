# The front of the shop.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: web
  labels:
    app: 'old' # stays quoted

spec:
  volumeClaimTemplates:
  - metadata: {name: data}
  template:
    metadata:
      labels: {app: old}
    spec:
      affinity:
        podAntiAffinity:
          preferredDuringSchedulingIgnoredDuringExecution:
          - podAffinityTerm:
              labelSelector:
                matchLabels: {app: old}
      topologySpreadConstraints:
      - labelSelector:
          matchLabels: {other: kept}
---
apiVersion: batch/v1
kind: CronJob
metadata:
  name: sweep
  labels:
spec:
  jobTemplate:
    spec:
      selector:
        matchLabels: {app: old}
