apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
replacements:
- sourceValue: <new>
  targets:
  - select: {}
    fieldPaths: ['data.app\.json.db.host', "data.[app.yaml].inner.a", data.script.a, data.indented.a]
