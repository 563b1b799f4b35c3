apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: harbour
spec:
  parentRef: {external: "42"}
  config: [Dev, Prod]
---
# Ask the harbour master before you change this.
apiVersion: resourcemanager.cnrm.cloud.google.com/v1beta1
kind: Folder
metadata:
  name: dev
  labels: {added: by-hand}
  annotations:
    internal.kpt.dev/upstream-identifier: resourcemanager.cnrm.cloud.google.com|Folder|default|dev
spec:
  displayName: Old # shown in the console
---
apiVersion: resourcemanager.cnrm.cloud.google.com/v1beta1
kind: Folder
metadata: {name: left-the-tree}
