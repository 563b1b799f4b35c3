# Written by scripts/generate. Do not edit.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: FunctionConfig
metadata:
  name: remove-local-config-resources
  namespace: porch-fn-system
spec:
  image: remove-local-config-resources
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
    path: krm/remove-local-config-resources
