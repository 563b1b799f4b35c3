# Written by scripts/generate. Do not edit.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: FunctionConfig
metadata:
  name: set-namespace
  namespace: porch-fn-system
spec:
  image: set-namespace
  prefixes:
  - ''
  - ghcr.io/kptdev/krm-functions-catalog
  - gcr.io/kpt-fn
  binaryExecutor:
    tags:
    - latest
    - unstable
    - v0.4
    - v0.4.0
    - v0.4.1
    - v0.4.2
    - v0.4.3
    - v0.4.4
    - v0.4.5
    - v0.4.6
    path: krm/set-namespace
