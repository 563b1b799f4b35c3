apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
metadata:
  name: wire-the-database
  annotations:
    config.kubernetes.io/local-config: "true"
replacements:
- source: {kind: Service, fieldPath: "spec.ports.[name=sql].port"}
  targets:
  - select: {kind: Pod}
    fieldPaths: ["spec.containers.*.env.[name=DB].value"]
    options: {delimiter: ":", index: 1}
