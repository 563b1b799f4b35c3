apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: harbour
  namespace: hierarchy # kpt-set: ${namespace}
  annotations:
    config.kubernetes.io/local-config: "true"
    internal.kpt.dev/upstream-identifier: a|b|c|d
    owner: tides
spec:
  parentRef: {kind: Folder, external: 0123}
  config:
  - Team "One": {$subtree: sites}
  -
  - 2030
  - No_Children:
  subtrees:
    sites: [{North: {$subtree: stages}}]
    stages: [Dev]
