apiVersion: blueprints.cloud.google.com/v1alpha1
kind: ProjectServiceSet
metadata: {name: harbour}
spec: {services: [redis.googleapis.com], projectId: harbour-prod}
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ProjectServiceSet
metadata: {name: dock}
spec: {services: [redis.googleapis.com]}
