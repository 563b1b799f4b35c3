# Written by scripts/generate. Do not edit.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: FunctionConfig
metadata:
  name: apply-replacements
  namespace: porch-fn-system
spec:
  image: apply-replacements
  prefixes:
  - ''
  - ghcr.io/kptdev/krm-functions-catalog
  - gcr.io/kpt-fn
  binaryExecutor:
    tags:
    - latest
    - unstable
    - v0.1
    - v0.1.2
    - v0.1.3
    - v0.1.4
    - v0.1.5
    path: krm/apply-replacements
