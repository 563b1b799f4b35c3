apiVersion: fn.kpt.dev/v1alpha1
kind: GenerateConfigMap
metadata:
  name: settings
  annotations:
    config.kubernetes.io/local-config: "true"
configMapGenerator:
- name: web
  envs: [web.env]
