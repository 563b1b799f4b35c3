apiVersion: fn.kpt.dev/v1alpha1
kind: GenerateConfigMap
metadata:
  name: gen
  annotations:
    config.kubernetes.io/local-config: "true"
configMapGenerator:
- name: tides
  literals: [LEVEL=low]
