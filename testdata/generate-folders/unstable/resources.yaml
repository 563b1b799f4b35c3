apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: harbour
  namespace: hierarchy
spec:
  parentRef: {external: "42"}
  config: [{Dev: [Web]}]
