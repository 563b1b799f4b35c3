apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
onMissingTarget: warn
replacements:
- source: {name: first, options: {delimiter: r, index: 1}}
  targets:
  - select: {kind: "Kiln|Oven", namespace: default, labelSelector: "heat > 5, !cold"}
    reject: [{name: "sp.*"}, {annotationSelector: config.kubernetes.io/path=other.yaml}]
    fieldPaths: ["hosts.[=HOST]", "hosts.[=^B]", host]
    fieldPath: misspelt
