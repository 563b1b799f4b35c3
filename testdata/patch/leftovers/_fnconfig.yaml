apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata: {name: config}
patches:
- target: {name: web}
  patch: {spec: {template: {spec: {containers: [{name: ap, args: [x]}, {name: app, env: [{name: MODE, valueFrom: {fieldRef: {fieldPath: a}}}]}], volumes: [{name: data, emptyDir: {}}]}}}}
