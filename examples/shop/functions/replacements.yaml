apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
metadata:
  name: follow-the-port
  annotations:
    config.kubernetes.io/local-config: "true"
replacements:
- source:
    kind: Deployment
    fieldPath: spec.template.spec.containers.[name=web].ports.0.containerPort
  targets:
  - select: {kind: Service}
    fieldPaths: ["spec.ports.[name=http].targetPort"]
