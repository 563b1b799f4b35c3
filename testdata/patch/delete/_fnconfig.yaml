apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata: {name: config}
patches:
- target: {name: web}
  patch: {$patch: delete}
- {target: {name: absent}, optional: true, patch: {a: b}}
