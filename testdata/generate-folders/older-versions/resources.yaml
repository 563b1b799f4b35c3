apiVersion: cft.dev/v1alpha1
kind: ResourceHierarchy
metadata:
  name: layered
  annotations: {owner: tides}
spec:
  organization: 42
  layers: [stages, teams]
  config: {teams: [Web], stages: [Dev, Prod]}
---
apiVersion: cft.dev/v1alpha2
kind: ResourceHierarchy
metadata:
  name: nested
  annotations: {owner: tides}
spec:
  parentRef: {kind: Folder, external: "7"}
  config: [{Shared: [Logs]}]
