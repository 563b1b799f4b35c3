# Written by scripts/generate. Do not edit.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: FunctionConfig
metadata:
  name: set-labels
  namespace: porch-fn-system
spec:
  image: set-labels
  prefixes:
  - ''
  - ghcr.io/kptdev/krm-functions-catalog
  - gcr.io/kpt-fn
  binaryExecutor:
    tags:
    - latest
    - unstable
    - v0.2
    - v0.2.0
    - v0.2.1
    - v0.2.2
    - v0.2.3
    - v0.2.4
    - v0.2.5
    path: krm/set-labels
