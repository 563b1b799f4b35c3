apiVersion: fn.kpt.dev/v1alpha1
kind: GenerateConfigMap
metadata: {name: gen}
configMapGenerator:
- {name: tides, literals: [LEVEL=high, A=on], files: [./port.ini]}
- {name: manual, behavior: merge, literals: [b=2]}
contents: {port.ini: "depth = 12\n"}
nameReferences: [{kind: Kiln, path: settings}]
