apiVersion: batch/v1beta1
kind: CronJob
metadata:
  name: sweep
---
apiVersion: kpt.dev/v1
kind: Kptfile
metadata:
  name: package
