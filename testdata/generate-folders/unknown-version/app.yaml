apiVersion: blueprints.cloud.google.com/v1alpha1
kind: ResourceHierarchy
metadata: {name: harbour}
spec: {config: [Shared]}
