apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHelmChart
metadata:
  name: cache
  annotations:
    config.kubernetes.io/local-config: "true"
helmGlobals:
  chartHome: ../charts
helmCharts:
- chartArgs: {name: cache}
  templateOptions:
    releaseName: cache
    values:
      valuesInline: {megabytes: 64}
