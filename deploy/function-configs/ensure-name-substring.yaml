# Written by scripts/generate. Do not edit.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: FunctionConfig
metadata:
  name: ensure-name-substring
  namespace: porch-fn-system
spec:
  image: ensure-name-substring
  prefixes:
  - ''
  - ghcr.io/kptdev/krm-functions-catalog
  - gcr.io/kpt-fn
  binaryExecutor:
    tags:
    - latest
    - unstable
    - v0.1
    - v0.1.0
    - v0.1.1
    - v0.2
    - v0.2.0
    - v0.2.1
    - v0.3
    - v0.3.0
    path: krm/ensure-name-substring
