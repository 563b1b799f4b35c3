apiVersion: fn.kpt.dev/v1alpha1
kind: ApplyReplacements
replacements:
- sourceValue: x
  targets: [{select: {}, fieldPaths: ["spec.containers.[name=web].imgae"]}]
