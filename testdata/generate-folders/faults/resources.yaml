apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: no-parent
spec:
  config: [A]
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: project
spec:
  parentRef: {kind: Project, external: a}
  config: [A]
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: no-config
spec:
  parentRef: {external: "42"}
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: unknown-subtree
spec:
  parentRef: {external: "42"}
  config: [{A: {$subtree: b}}]
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: cycle
spec:
  parentRef: {external: "42"}
  config: []
  subtrees: {a: [{A: {$subtree: b}}], b: [{B: {$subtree: a}}]}
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: two-keys
spec:
  parentRef: {external: "42"}
  config: [{A: [], B: []}]
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: text-below
spec:
  parentRef: {external: "42"}
  config: [{A: B}]
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: nested-list
spec:
  parentRef: {external: "42"}
  config: [[A]]
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: one-name
spec:
  parentRef: {external: "42"}
  config: [A, a]
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: no-name
spec:
  parentRef: {external: "42"}
  config: ["?"]
---
apiVersion: cft.dev/v1alpha1
kind: ResourceHierarchy
metadata:
  name: no-layer
spec:
  organization: 42
  layers: [teams]
  config: {}
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: good
spec:
  parentRef: {external: "42"}
  config: [Good]
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: agrees
spec:
  parentRef: {external: "42"}
  config: [Good]
---
apiVersion: blueprints.cloud.google.com/v1alpha3
kind: ResourceHierarchy
metadata:
  name: disagrees
spec:
  parentRef: {external: "42"}
  config: [GOOD]
