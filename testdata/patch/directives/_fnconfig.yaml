apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata: {name: config}
patches:
- target: {name: web}
  patch: {spec: {template: {spec: {initContainers: [{name: first, $patch: delete}], containers: [{name: app, image: "app:2", $patch: replace}], volumes: [{$patch: replace}, {name: tmp, emptyDir: {}}]}}}}
- target: {name: settings}
  patch: {$patch: replace, binaryData: {a: YQ==}}
