# Written by scripts/generate. Do not edit.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: FunctionConfig
metadata:
  name: starlark
  namespace: porch-fn-system
spec:
  image: starlark
  prefixes:
  - ''
  - ghcr.io/kptdev/krm-functions-catalog
  - gcr.io/kpt-fn
  binaryExecutor:
    tags:
    - latest
    - unstable
    - v0.3
    - v0.3.0
    - v0.4
    - v0.4.0
    - v0.4.1
    - v0.4.2
    - v0.4.3
    - v0.5
    - v0.5.0
    - v0.5.1
    - v0.5.2
    - v0.5.3
    - v0.5.4
    - v0.5.5
    - v0.5.6
    path: krm/starlark
