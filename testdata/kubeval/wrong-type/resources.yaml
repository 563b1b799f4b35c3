apiVersion: v1
kind: ReplicationController
metadata: {name: main}
spec: {replicas: many, templates: {}}
