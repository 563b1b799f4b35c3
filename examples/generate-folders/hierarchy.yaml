apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: harbour
  namespace: hierarchy
  annotations:
    config.kubernetes.io/local-config: "true"
spec:
  parentRef:
    external: "123456789012"
  config:
  - Shared
  - Freight: {$subtree: stages}
  subtrees:
    stages: [Dev, Prod]
