# Written by scripts/generate. Do not edit.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: FunctionConfig
metadata:
  name: annotate-apply-time-mutations
  namespace: porch-fn-system
spec:
  image: annotate-apply-time-mutations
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
    path: krm/annotate-apply-time-mutations
