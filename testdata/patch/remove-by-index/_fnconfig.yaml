apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata: {name: config}
patches:
- target: {name: web}
  patch: [{op: remove, path: /spec/template/spec/initContainers/0}]
