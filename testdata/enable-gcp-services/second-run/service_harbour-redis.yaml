apiVersion: serviceusage.cnrm.cloud.google.com/v1beta1
kind: Service
metadata:
  name: harbour-redis
  annotations:
    blueprints.cloud.google.com/ownerReference: blueprints.cloud.google.com/ProjectServiceSet/harbour
spec:
  resourceID: redis.googleapis.com # the tills need it
  added: by-hand
