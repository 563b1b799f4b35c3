apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata: {name: config}
patches:
- target: {name: web}
  patch: {spec: {template: {spec: {volumes: [{name: tmp, emptyDir: {}}]}}}}
- target: {name: settings}
  options: {allowNameChange: true}
  patch: {metadata: {name: options}}
