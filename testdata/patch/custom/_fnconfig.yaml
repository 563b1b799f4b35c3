apiVersion: fn.kpt.dev/v1alpha1
kind: Patch
metadata: {name: config}
patches:
- target: {kind: Kiln}
  patch: {spec: {shelves: [{name: low, heat: 5}], cones: [{id: 2, heat: 5}], glazes: [{name: red}]}}
mergeKeys:
- {kind: Kiln, path: spec/shelves, keys: [name]}
