apiVersion: fn.kpt.dev/v1alpha1
kind: SetLabels
metadata: {name: release}
labels: {release: r7}
options: {setSelectorLabels: false}
additionalLabelFields:
- {kind: Kiln, path: "spec/shelves[]/labels", create: true}
- {kind: Kiln, path: spec/absent}
