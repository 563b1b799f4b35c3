# Written by scripts/generate. Do not edit.
apiVersion: config.porch.kpt.dev/v1alpha1
kind: FunctionConfig
metadata:
  name: kubeconform
  namespace: porch-fn-system
spec:
  image: kubeconform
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
    - v0.1.2
    path: krm/kubeconform
