apiVersion: storage.cnrm.cloud.google.com/v1beta1
kind: StorageBucket
metadata:
  name: charts
---
apiVersion: cloud.google.com/v1
kind: BackendConfig
metadata: {name: main}
---
apiVersion: batch/v1beta1
kind: CronJob
metadata: {name: main}
---
apiVersion: example.org/v1
kind: Kiln
metadata: {name: main}
---
apiVersion: apps/v1beta1
kind: Deployment
metadata: {name: main}
