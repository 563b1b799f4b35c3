apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
replacements:
- sourceValue: "10"
  targets:
  - select: {kind: Kiln}
    fieldPaths: [spec.text, spec.int, spec.float, spec.bool, spec.none, spec.new, "spec.env.[name=N].value", metadata.labels.n, spec.args.0]
    options: {create: true}
- sourceValue: "1.10"
  targets: [{select: {kind: Kiln}, fieldPaths: [spec.version], options: {create: true}}]
- source: {kind: Kiln, fieldPath: spec.env.-}
  targets: [{select: {kind: Kiln}, fieldPaths: [spec.map]}]
