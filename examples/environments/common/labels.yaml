apiVersion: fn.kpt.dev/v1alpha1
kind: SetLabels
metadata:
  name: team
  annotations:
    config.kubernetes.io/local-config: "true"
labels: {team: tides}
includeTemplates: false
