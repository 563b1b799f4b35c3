apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
replacements:
- source: {kind: Kiln, fieldPath: size}
  targets:
  - {select: {kind: Kiln}, fieldPaths: ["env.[name=A].value", "env.[name=B].value"]}
  - {select: {kind: "K.*"}}
