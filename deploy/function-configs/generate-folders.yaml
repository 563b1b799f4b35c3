# Written by scripts/generate. Do not edit.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: FunctionConfig
metadata:
  name: generate-folders
  namespace: porch-fn-system
spec:
  image: generate-folders
  prefixes:
  - ''
  - ghcr.io/kptdev/krm-functions-catalog
  - gcr.io/kpt-fn
  binaryExecutor:
    tags:
    - latest
    - v0.1
    - v0.1.0
    - v0.1.1
    path: krm/generate-folders
