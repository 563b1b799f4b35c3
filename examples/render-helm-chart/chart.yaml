apiVersion: fn.kpt.dev/v1alpha1
kind: RenderHelmChart
metadata:
  name: tides
  annotations:
    config.kubernetes.io/local-config: "true"
ownOutput: true
helmGlobals:
  chartHome: charts
helmCharts:
- chartArgs:
    name: tides
  templateOptions:
    releaseName: north
    values:
      valuesInline:
        level: high
