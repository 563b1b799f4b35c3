apiVersion: blueprints.cloud.google.com/v1alpha1
kind: ProjectServiceSet
metadata:
  name: harbour
  namespace: north
spec: {services: [dns.googleapis.com]}
---
apiVersion: blueprints.cloud.google.com/v1alpha1
kind: ProjectServiceSet
metadata:
  name: harbour
  namespace: south
spec: {services: [dns.googleapis.com]}
