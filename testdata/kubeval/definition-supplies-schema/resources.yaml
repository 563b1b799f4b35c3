apiVersion: storage.cnrm.cloud.google.com/v1beta1
kind: StorageBucket
metadata:
  name: charts
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: storagebuckets.storage.cnrm.cloud.google.com}
spec:
  group: storage.cnrm.cloud.google.com
  names: {kind: StorageBucket, plural: storagebuckets}
  scope: Namespaced
  versions:
  - {name: v1beta1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
