apiVersion: storage.cnrm.cloud.google.com/v1beta1
kind: StorageBucket
metadata:
  name: harbour-charts # kpt-set: ${project-id}-charts
