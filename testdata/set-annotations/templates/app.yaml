{apiVersion: batch/v1, kind: CronJob}
---
kind: Kiln
metadata:
  annotations:
    b: old # stays
shelves: [{}]
