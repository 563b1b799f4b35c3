apiVersion: blueprints.cloud.google.com/v1alpha1
kind: ProjectServiceSet
metadata:
  name: harbour
  namespace: projects
  annotations:
    tier: 1 # kpt-set: ${tier}
    config.kubernetes.io/local-config: "false"
    internal.kpt.dev/upstream-identifier: a|b|c|d
spec: {projectID: 0123, services: [redis.googleapis.com, dns.googleapis.com, dns.googleapis.com]}
