apiVersion: blueprints.cloud.google.com/v1alpha1
kind: ProjectServiceSet
metadata:
  name: harbour
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  projectID: harbour-prod
  services:
  - compute.googleapis.com
  - redis.googleapis.com
