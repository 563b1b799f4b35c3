apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata: {name: config}
patches:
- target: {name: web}
  patch: [{op: test, path: /spec/replicas, value: 5}, {op: replace, path: /spec/replicas, value: 2}]
